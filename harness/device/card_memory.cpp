// Allocating, copying and setting memory.
#include <fmt/format.h>

#include <cstring>

#include "device/card.hpp"
#include "sim/model.hpp"
#include "timing/host_costs.hpp"

namespace warpwise::device {
namespace {

using sim::Allocation;

// The driver takes a pageable source that is no longer than this along with the call.
constexpr std::size_t kInlineBytes = 64 * 1024;

std::uint64_t number(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// The allocation that a range is in, or null for the host's ordinary memory.
Allocation* owner(const sim::Memory& memory, const void* pointer, size_t size, bool must_be_device,
                  const char* role) {
  Allocation* allocation = memory.nearest(number(pointer));
  const auto fail = [&](const std::string& reason) {
    return ApiError{cudaErrorInvalidValue, fmt::format("the {} {}", role, reason)};
  };
  if (pointer == nullptr) throw fail("is a null pointer");
  if (allocation == nullptr && must_be_device) throw fail("is not the GPU's memory");
  if (allocation != nullptr && allocation->is_freed) throw fail("has been freed");
  if (allocation != nullptr && !allocation->holds(number(pointer), size)) {
    throw fail(fmt::format("has {} bytes, and the call covers {} from byte {}", allocation->size,
                           size, static_cast<std::int64_t>(number(pointer) - allocation->address)));
  }
  return allocation;
}

// Pages that would not change are left alone, so a huge array of zeros costs no memory.
void move_bytes(std::byte* to, const std::byte* from, size_t size) {
  constexpr size_t kPiece = 1 << 16;
  const bool overlaps = number(to) - number(from) < size || number(from) - number(to) < size;
  if (size < 256 * kPiece || overlaps) {
    std::memmove(to, from, size);
    return;
  }
  for (size_t done = 0; done < size; done += kPiece) {
    const size_t piece = std::min(kPiece, size - done);
    if (std::memcmp(to + done, from + done, piece) != 0) std::memcpy(to + done, from + done, piece);
  }
}

std::size_t extent_of(std::size_t width, std::size_t rows, std::size_t pitch) {
  return (rows - 1) * pitch + width;
}

sim::Ranges rows_at(const void* first, std::size_t width, std::size_t rows, std::size_t pitch) {
  sim::Ranges bytes;
  for (std::size_t row = 0; row < rows; ++row)
    bytes.append({number(first) + row * pitch, number(first) + row * pitch + width});
  return bytes;
}

// The destination and the source.
std::pair<Allocation*, Allocation*> ends_of(const sim::Memory& memory, const Copy& copy) {
  const bool is_within = copy.kind == cudaMemcpyDeviceToDevice;
  Allocation* target = owner(memory, copy.to, extent_of(copy.width, copy.rows, copy.to_pitch),
                             is_within || copy.kind == cudaMemcpyHostToDevice, "destination");
  return {target, owner(memory, copy.from, extent_of(copy.width, copy.rows, copy.from_pitch),
                        is_within || copy.kind == cudaMemcpyDeviceToHost, "source")};
}

bool is_on_card(const Allocation* array) { return array != nullptr && !array->is_page_locked(); }

Demand on_card(std::uint64_t bytes, bool reads) {
  const CardModel& card = sim::model::card;
  return {.duration = microseconds(timing::copy_cycles(card, static_cast<double>(bytes), reads)),
          .gap = microseconds(card.next_launch)};
}

}  // namespace

void Card::note_allocation(Span::Kind kind, const Allocation& allocation, bool in_order) {
  const auto is_small = [&](const Allocation* one) {
    return one->kind == allocation.kind && 2 * one->size <= timing::kPieceBytes;
  };
  const bool shares_a_piece =
      is_small(&allocation) && std::ranges::any_of(memory.live(), [&](const Allocation* other) {
        return other != &allocation && is_small(other);
      });
  schedule.spend(in_order ? timing::kQueueing
                          : timing::allocation_time(allocation.kind, allocation.size,
                                                    kind == Span::Kind::kFree, shares_a_piece));
  if (program_ && program_->kinds_so_far.insert(kind).second) schedule.spend(timing::kFirstTime);
  if (!program_ && kind == Span::Kind::kAllocate) allocated_at_[allocation.address] = site();
  add_span({.kind = kind,
            .is_async = in_order,
            .address = allocation.address,
            .bytes = allocation.size});
}

Allocation& Card::allocate(Allocation::Kind kind, std::uint64_t bytes, bool in_order) {
  if (!in_order) forbid_during_capture();
  if (bytes > sim::model::memory_bytes() - memory.used_bytes()) {
    throw ApiError{cudaErrorMemoryAllocation,
                   fmt::format("the card has {} GiB", (sim::model::card.memory_mib + 1023) / 1024)};
  }
  Allocation& allocation = memory.allocate(kind, bytes);
  note_allocation(Span::Kind::kAllocate, allocation, in_order);
  return allocation;
}

std::vector<std::uint64_t> Card::origin_of(const Allocation& allocation) {
  const auto found = allocated_at_.find(allocation.address);
  if (found == allocated_at_.end()) return {};
  return client.offsets_of(sites_, found->second);
}

Allocation* Card::pin(void* start, std::uint64_t bytes) {
  Allocation* allocation = memory.adopt(start, bytes);
  if (allocation != nullptr) note_allocation(Span::Kind::kAllocate, *allocation, false);
  return allocation;
}

void Card::release(Allocation& allocation, std::optional<cudaStream_t> handle) {
  lift_guard();
  if (handle) {
    Stream& in = stream(*handle);
    if (in.capture != nullptr) return;  // the graph keeps it, for each of its launches
    auto footprint = std::make_shared<sim::Footprint>();
    footprint->add_write(allocation, {allocation.address, allocation.size});
    start_work(in, Span::Kind::kFree, {.share = 0}, "cudaFreeAsync", footprint);
  }
  note_allocation(Span::Kind::kFree, allocation, handle.has_value());
  note_overwrite(allocation, allocation.size, nullptr);
  if (program_) program_->garbage.follow_copy(allocation.address, 0, allocation.size);
  memory.release(allocation);
}

void Card::note_overwrite(Allocation& array, std::uint64_t bytes, const Allocation* source) {
  if (!program_) return;
  program_->repeats.note_change(array);
  if (program_->spoiled.contains(source)) {
    program_->spoiled.insert(&array);
  } else if (bytes == array.size) {
    program_->spoiled.erase(&array);
  }
}

// What the host gets to see is a program's output.
void Card::show_to_host(std::uint64_t address, std::uint64_t bytes) {
  if (program_) {
    for (const UnseenGarbage::Held& held : program_->garbage.show({address, bytes}))
      report(held.finding, held.at);
    if (program_->spoiled.contains(memory.find(address, bytes))) show_spoiled();
  }
  if (memsets_ && results_are_valid_) memsets_->note_read_by_host(memory, address, bytes);
  if (!numbers) return;
  if (const std::optional<Finding> origin = numbers->nan_origin_in(address, bytes)) report(*origin);
}

void Card::copy_row(void* to, const void* from, std::size_t bytes) {
  Allocation* target = memory.find(number(to), bytes);
  const Allocation* source = memory.find(number(from), bytes);
  move_bytes(target != nullptr ? target->data(number(to)) : static_cast<std::byte*>(to),
             source != nullptr ? source->data(number(from)) : static_cast<const std::byte*>(from),
             bytes);
  if (shadow) shadow->note_copy(number(to), number(from), bytes);
  if (tracer) tracer->note_copy(target, number(to), source, number(from), bytes);
  if (!is_on_card(target)) show_to_host(number(from), bytes);
  if (target == nullptr) return;
  target->mark_written(number(to), bytes);
  if (numbers) numbers->note_copy(number(to), number(from), bytes);
  if (program_) program_->garbage.follow_copy(number(to), number(from), bytes);
}

void Card::copy(const Copy& copy, std::optional<cudaStream_t> handle) {
  if (!handle) show_errors();
  if (copy.width > std::min(copy.to_pitch, copy.from_pitch))
    throw ApiError{cudaErrorInvalidPitchValue, "a row is wider than the pitch"};
  if (copy.width == 0 || copy.rows == 0) return;
  if (static_cast<unsigned>(copy.kind) > cudaMemcpyDefault)
    throw ApiError{cudaErrorInvalidMemcpyDirection, "it cannot copy in that direction"};
  ends_of(memory, copy);
  queue(handle.value_or(nullptr),
        [copy, waits = !handle](Card& card, Stream& in) { card.run_copy(in, copy, waits); });
}

void Card::run_copy(Stream& stream, const Copy& copy, bool waits) {
  const auto [target, source] = ends_of(memory, copy);
  const std::size_t bytes = copy.width * copy.rows;
  const Span::Kind kind = !is_on_card(target)   ? Span::Kind::kCopyToHost
                          : !is_on_card(source) ? Span::Kind::kCopyToCard
                                                : Span::Kind::kCopyOnCard;
  const bool is_pageable = target == nullptr || source == nullptr;
  const bool is_plain = program_ && copy.rows == 1;
  std::optional<Site> earlier;
  if (is_plain && kind == Span::Kind::kCopyToCard) {
    earlier = program_->round_trips.note_upload({static_cast<const std::byte*>(copy.from), bytes},
                                                target->data(number(copy.to)), site());
  }
  for (std::size_t row = 0; row < copy.rows; ++row) {
    copy_row(static_cast<char*>(copy.to) + row * copy.to_pitch,
             static_cast<const char*>(copy.from) + row * copy.from_pitch, copy.width);
  }
  if (is_plain && kind == Span::Kind::kCopyToHost && is_on_card(source))
    program_->round_trips.note_download({static_cast<const std::byte*>(copy.to), bytes}, site());
  ++queued_;
  predicted_cycles_ += timing::copy_cycles(sim::model::card, static_cast<double>(bytes), true);

  auto footprint = std::make_shared<sim::Footprint>();
  if (source != nullptr)
    footprint->add_read(*source, rows_at(copy.from, copy.width, copy.rows, copy.from_pitch));
  if (target != nullptr) {
    footprint->add_write(*target, rows_at(copy.to, copy.width, copy.rows, copy.to_pitch));
    note_overwrite(*target, bytes, source);
  }
  if (program_) {
    program_->allowance.charge_bytes(bytes);
    if (target != nullptr) program_->allowance.charge_pages(*target, bytes);
  }
  // An exercise's own pinned buffer is not the caller's array, so its host code copies between
  // them.
  const Allocation* on_host = kind == Span::Kind::kCopyToCard ? source : target;
  if (host_call_ && on_host != nullptr && on_host->kind == Allocation::Kind::kPinned)
    schedule.spend(static_cast<double>(bytes) / timing::kHostCopyRate);
  const Demand crossing{
      kind == Span::Kind::kCopyToCard ? Engine::kToCard : Engine::kToHost,
      timing::crossing_time(bytes, kind == Span::Kind::kCopyToCard, !is_pageable)};
  Span span =
      start_work(stream, kind, kind == Span::Kind::kCopyOnCard ? on_card(bytes, true) : crossing,
                 "the copy", footprint);
  span.is_pageable = is_pageable;
  span.is_async = !waits;
  span.is_redundant = earlier.has_value();
  span.related = earlier.value_or(0);
  span.bytes = bytes;

  // The card cannot reach pageable memory, so the host moves it through a pinned buffer itself.
  const bool host_helps = is_pageable && !call_.is_in_graph;
  if (span.crosses() && (waits || (host_helps && kind == Span::Kind::kCopyToHost))) {
    schedule.wait_for(stream.end);
    if (races_) races_->hazards.forget(schedule.host());
  } else if (host_helps && bytes > kInlineBytes) {
    schedule.spend(span.end - schedule.now());
  }
  add_span(span);
}

void Card::fill(const Fill& fill, cudaStream_t handle) {
  require(fill.width <= fill.pitch || fill.rows <= 1, "a row is wider than the pitch");
  if (fill.width == 0 || fill.rows == 0) return;
  owner(memory, fill.to, extent_of(fill.width, fill.rows, fill.pitch), true, "destination");
  queue(handle, [fill](Card& card, Stream& in) { card.run_fill(in, fill); });
}

void Card::run_fill(Stream& stream, const Fill& fill) {
  const std::size_t extent = extent_of(fill.width, fill.rows, fill.pitch);
  Allocation& target = *owner(memory, fill.to, extent, true, "destination");
  const bool is_of_bytes = fill.value_bytes == 1 || fill.value == 0;
  const sim::Ranges rows = rows_at(fill.to, fill.width, fill.rows, fill.pitch);
  // Setting bytes is some four times as quick as copying them, and doing it again is free.
  if (program_ && target.uniform() == nullptr)
    program_->allowance.charge_bytes(fill.width * fill.rows / 4);
  for (const auto [begin, end] : rows.all()) {
    if (is_of_bytes) {
      target.fill(begin, end - begin, static_cast<std::byte>(fill.value));
    } else {
      for (std::uint64_t at = begin; at < end; at += fill.value_bytes)
        std::memcpy(target.data(at), &fill.value, fill.value_bytes);
      target.mark_written(begin, end - begin);
    }
    if (shadow) shadow->note_copy(begin, 0, end - begin);
    if (tracer) tracer->note_fill(begin, end - begin);
    if (program_) program_->garbage.follow_copy(begin, 0, end - begin);
  }
  if (memsets_)
    memsets_->note_memset(number(fill.to), extent, is_of_bytes ? fill.value : 0,
                          [&] { return site(); });
  if (numbers) numbers->note_copy(number(fill.to), 0, extent);
  const std::size_t bytes = fill.width * fill.rows;
  note_overwrite(target, bytes, nullptr);
  if (program_ && is_of_bytes && bytes == target.size)
    program_->repeats.note_fill(target, fill.value);
  ++queued_;
  predicted_cycles_ += timing::copy_cycles(sim::model::card, static_cast<double>(bytes), false);

  auto footprint = std::make_shared<sim::Footprint>();
  footprint->add_write(target, rows);
  Span span = start_work(stream, Span::Kind::kFill, on_card(bytes, false), "the memset", footprint);
  span.bytes = bytes;
  if (target.is_on_host()) call_back(stream, [] {});  // CUDA waits for a memset of such memory
  add_span(span);
}

}  // namespace warpwise::device
