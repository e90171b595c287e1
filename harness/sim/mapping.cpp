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

// A file in memory that holds `bytes`, or -1.
int file_of(std::span<const std::byte> bytes) {
  const int file = ::memfd_create("tile", MFD_CLOEXEC);
  if (::write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size())) return file;
  ::close(file);
  return -1;
}

// One that is full of `value`. It stays open for the life of the process.
int tile_of(std::byte value) {
  static std::map<std::byte, int> tiles;
  const auto [tile, is_new] = tiles.emplace(value, -1);
  if (is_new) tile->second = file_of(std::vector(kTileBytes, value));
  return tile->second;
}

// Maps a private view of the tile, so that only the pages that get written are ever copied.
bool map_tile(std::byte* where, std::byte value) {
  const bool is_zero = value == std::byte{0};
  const int file = is_zero ? -1 : tile_of(value);
  return (is_zero || file >= 0) &&
         ::mmap(where, kTileBytes, kReadWrite, kLazy | MAP_FIXED | (is_zero ? MAP_ANONYMOUS : 0),
                file, 0) != MAP_FAILED;
}

}  // namespace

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
    if (!is_large || piece != kTileBytes || !map_tile(data() + offset, value)) {
      std::memset(data() + offset, static_cast<int>(value), piece);
    }
    offset += piece;
  }
}

void Mapping::repeat(std::span<const std::byte> tile) {
  const int file = file_of(tile);
  if (file < 0) {
    throw std::runtime_error(
        "it cannot keep the inputs in a file. Look at `ulimit -f` and `ulimit -n`");
  }
  bool is_mapped = true;
  for (std::size_t offset = 0; offset < total_ && is_mapped; offset += tile.size()) {
    is_mapped = ::mmap(start_ + offset, std::min(tile.size(), total_ - offset), kReadWrite,
                       kLazy | MAP_FIXED, file, 0) != MAP_FAILED;
  }
  ::close(file);
  if (!is_mapped) throw std::bad_alloc();
}

}  // namespace warpwise::sim
