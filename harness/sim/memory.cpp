#include "sim/memory.hpp"

#include <algorithm>

namespace warpwise::sim {
namespace {

// No 32-bit index into an array of floats gets this far.
constexpr std::uint64_t kReach = 1ULL << 34;

}  // namespace

Allocation::Allocation(Kind made_as, std::uint64_t bytes, std::uint64_t device_address,
                       std::size_t spare)
    : kind(made_as),
      size(bytes),
      address(device_address),
      contents_(kind == Kind::kRegistered ? 0 : bytes, is_on_host() ? kNearMiss : spare),
      // NOLINTNEXTLINE(performance-no-int-to-ptr): that address is a pointer of the program's.
      start_(kind == Kind::kRegistered ? reinterpret_cast<std::byte*>(address) : contents_.data()) {
  if (is_on_host()) address = reinterpret_cast<std::uintptr_t>(start_);
  // Variables start as zero, and what the host writes directly cannot be seen.
  if (kind == Kind::kDevice) written_ = std::make_unique<Mapping>(bytes);
}

void Allocation::mark_written(std::uint64_t at, std::uint64_t bytes) {
  lose_uniformity();
  if (bytes == size) written_.reset();
  if (written_) written_->fill(at - address, bytes, std::byte{1});
}

void Allocation::fill(std::uint64_t at, std::uint64_t bytes, std::byte value) {
  if (is_uniform_ && pattern_.front() == value) return;
  if (is_on_host()) {
    std::fill_n(data(at), bytes, value);
  } else {
    contents_.fill(at - address, bytes, value);
  }
  mark_written(at, bytes);
  pattern_.fill(value);
  is_uniform_ = bytes == size && !is_on_host();
}

void Allocation::release() {
  is_freed = true;
  contents_.retire();
  written_.reset();
}

Allocation& Memory::allocate(Allocation::Kind kind, std::uint64_t size, std::size_t spare) {
  auto allocation = std::make_unique<Allocation>(kind, size, next_address_, spare);
  next_address_ += (size / kReach + 3) * kReach;
  return add(std::move(allocation));
}

Allocation* Memory::adopt(void* start, std::uint64_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const bool overlaps = std::ranges::any_of(live_, [&](const Allocation* other) {
    return other->address < address + size && address < other->address + other->size;
  });
  if (overlaps) return nullptr;
  return &add(std::make_unique<Allocation>(Allocation::Kind::kRegistered, size, address, 0));
}

Allocation& Memory::add(std::unique_ptr<Allocation> allocation) {
  const std::uint64_t address = allocation->address;
  used_bytes_ += allocation->size;
  live_.insert(std::ranges::upper_bound(live_, address, {}, &Allocation::address),
               allocation.get());
  by_region_[region_of(address)] = allocation.get();
  return *(by_address_[address] = std::move(allocation));
}

Allocation* Memory::search(std::uint64_t address) const {
  const auto reach = [](const Allocation& allocation) {
    if (allocation.kind == Allocation::Kind::kRegistered) return std::uint64_t{0};
    return allocation.is_on_host() ? kNearMiss : kReach;
  };
  const auto above = by_address_.upper_bound(address);
  if (above != by_address_.begin()) {
    Allocation& below = *std::prev(above)->second;
    if (address - below.address < below.size + reach(below)) return &below;
  }
  const bool is_just_before =
      above != by_address_.end() && above->first - address <= reach(*above->second);
  return is_just_before ? above->second.get() : nullptr;
}

Allocation* Memory::find(std::uint64_t address, std::uint64_t bytes) const {
  Allocation* allocation = nearest(address);
  return allocation != nullptr && !allocation->is_freed && allocation->holds(address, bytes)
             ? allocation
             : nullptr;
}

void Memory::release(Allocation& allocation) {
  used_bytes_ -= allocation.size;
  allocation.release();
  std::erase(live_, &allocation);
  if (Allocation*& likely = by_region_[region_of(allocation.address)]; likely == &allocation)
    likely = nullptr;
  if (allocation.kind == Allocation::Kind::kRegistered)
    given_back_.push_back(std::move(by_address_.extract(allocation.address).mapped()));
}

void Memory::mark_all_written() {
  for (Allocation* allocation : live_) {
    if (allocation->written(allocation->address) != nullptr)
      allocation->mark_written(allocation->address, allocation->size);
  }
}

}  // namespace warpwise::sim
