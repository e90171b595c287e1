#include "sim/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <new>
#include <stdexcept>
#include <vector>

namespace warpwise::sim {
namespace {

constexpr int kLazy = MAP_PRIVATE | MAP_NORESERVE;
constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr std::size_t kTileBytes = std::size_t{4} << 20;

// One that is full of `value`. It lasts as long as the process.
const Tile& tile_of(std::byte value) {
  static std::map<std::byte, Tile> tiles;
  if (!tiles.contains(value)) tiles.emplace(value, std::vector(kTileBytes, value));
  return tiles.at(value);
}

bool map_zeros(std::byte* where) {
  return ::mmap(where, kTileBytes, kReadWrite, kLazy | MAP_FIXED | MAP_ANONYMOUS, -1, 0) !=
         MAP_FAILED;
}

}  // namespace

Tile::Tile(std::span<const std::byte> bytes)
    : file_(::memfd_create("tile", MFD_CLOEXEC)), size_(bytes.size()) {
  if (::write(file_.get(), bytes.data(), size_) != std::ssize(bytes)) file_.close();
}

// The view is private, so only the pages that get written are ever copied.
bool Tile::show_at(std::byte* where, std::size_t bytes) const {
  return is_kept() &&
         ::mmap(where, bytes, kReadWrite, kLazy | MAP_FIXED, file_.get(), 0) != MAP_FAILED;
}

Mapping::Mapping(std::size_t size, std::size_t margin)
    : margin_(margin),
      total_(std::max<std::size_t>(size, 1) + 2 * margin),
      start_(static_cast<std::byte*>(
          ::mmap(nullptr, total_, kReadWrite, kLazy | MAP_ANONYMOUS, -1, 0))) {
  if (start_ == MAP_FAILED) throw std::bad_alloc();
  // One of these sizes is mostly used all over, and a fault for each small page would take longer
  // than the kernel does. A larger one is mostly used here and there.
  if (total_ >= kTileBytes && total_ <= 20 * kTileBytes) ::madvise(start_, total_, MADV_HUGEPAGE);
}

Mapping::~Mapping() { ::munmap(start_, total_); }

void Mapping::retire() {
  // If this fails, the pages only stay in use.
  static_cast<void>(::mmap(start_, total_, PROT_NONE, kLazy | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
                    MAP_FAILED);
}

void Mapping::fill(std::size_t offset, std::size_t size, std::byte value) {
  const bool is_large = size >= 8 * kTileBytes;
  for (const std::size_t end = offset + size; offset < end;) {
    const std::size_t piece = std::min(kTileBytes - offset % kTileBytes, end - offset);
    std::byte* where = data() + offset;
    const bool is_mapped =
        is_large && piece == kTileBytes &&
        (value == std::byte{0} ? map_zeros(where) : tile_of(value).show_at(where, piece));
    if (!is_mapped) std::memset(where, static_cast<int>(value), piece);
    offset += piece;
  }
}

void Mapping::repeat(const Tile& tile) {
  if (!tile.is_kept()) {
    throw std::runtime_error(
        "it cannot keep the inputs in a file. Look at `ulimit -f` and `ulimit -n`");
  }
  for (std::size_t offset = 0; offset < total_; offset += tile.size()) {
    if (!tile.show_at(start_ + offset, std::min(tile.size(), total_ - offset)))
      throw std::bad_alloc();
  }
}

}  // namespace warpwise::sim
