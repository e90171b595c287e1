// The functions that the driver provides: device printf, assert, malloc and free.
#include <fmt/format.h>

#include <cstdio>
#include <cstring>

#include "sim/addressing.hpp"
#include "sim/block.hpp"
#include "sim/instructions/table.hpp"
#include "sim/program_builder.hpp"

namespace warpwise::sim {
namespace {

constexpr std::size_t kLongestString = 1 << 16;

// One thread's view of a call to a built-in function.
class Caller {
 public:
  Caller(const Op& op, Warp& warp, unsigned lane)
      : op_(op), warp_(warp), lane_(lane), site_(warp.block().launch().program.calls[op.target]) {}

  [[nodiscard]] U64 argument(std::size_t index) const {
    U64 value = 0;
    std::memcpy(&value, warp_.in_frame(site_.arguments[index], lane_),
                std::min(site_.arguments[index].size, 8U));
    return value;
  }

  void set_result(U32 value) const {
    for (const Extent result : site_.results)
      std::memcpy(warp_.in_frame(result, lane_), &value, std::min(result.size, 4U));
  }

  template <typename T>
  [[nodiscard]] T read(U64 address) const {
    const std::byte* bytes = peek(warp_, lane_, address, sizeof(T));
    if (bytes == nullptr) {
      throw Fault{FindingKind::kInvalidPointer, op_.line,
                  "The printf of " + warp_.describe(lane_) + " reads memory that is not the GPU's.",
                  "Check that the arguments match the format.", Stop::kIllegalAddress};
    }
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
    return value;
  }

  [[nodiscard]] std::string string_at(U64 address) const {
    if (address == 0) return "(null)";
    std::string text;
    while (text.size() < kLongestString && read<char>(address + text.size()) != '\0')
      text += read<char>(address + text.size());
    return text;
  }

 private:
  const Op& op_;
  Warp& warp_;
  unsigned lane_;
  const CallSite& site_;
};

template <typename T>
std::string host_format(const std::string& specification, T value) {
  std::array<char, 4096> text;  // a longer piece is cut short
  const int length = std::snprintf(text.data(), text.size(), specification.c_str(), value);
  return length < 0 ? "" : text.data();
}

// The arguments are packed in one buffer, each aligned to its size.
class Printer {
 public:
  explicit Printer(const Caller& caller) : caller_(caller), next_(caller.argument(1)) {}

  std::string format() {
    const std::string format = caller_.string_at(caller_.argument(0));
    std::string text;
    for (std::size_t at = 0; at < format.size(); ++at) {
      const std::size_t end = format[at] == '%'
                                  ? format.find_first_not_of("-+ #0123456789.*hlzjt", at + 1)
                                  : format.npos;
      if (end == format.npos) {
        text += format[at];
      } else {
        text += convert(format.substr(at, end - at), format[end]);
        at = end;
      }
    }
    return text;
  }

  [[nodiscard]] U32 arguments_used() const { return used_; }

 private:
  template <typename T>
  T take() {
    ++used_;
    next_ = (next_ + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    return caller_.read<T>(next_ - sizeof(T));
  }

  std::string convert(const std::string& written, char letter) {
    std::string start;  // without the length, and with each * filled in
    for (const char c : written) {
      if (c == '*') start += std::to_string(take<S32>());
      if (c != '*' && std::isalpha(c) == 0) start += c;
    }
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(letter) != letters.npos;
    };
    if (is_one_of("diouxX") && written.find_first_of("lzjt") != written.npos)
      return host_format(start + "ll" + letter, take<long long>());
    if (is_one_of("diouxXc"))
      return host_format(start + (written.ends_with('h') ? "h" : "") + letter, take<S32>());
    if (is_one_of("aAeEfFgG")) return host_format(start + letter, take<double>());
    if (letter == 's') return host_format(start + letter, caller_.string_at(take<U64>()).c_str());
    if (letter == 'p') return host_format(start + letter, take<const void*>());
    return letter == '%' ? "%" : written + letter;
  }

  const Caller& caller_;
  U64 next_;
  U32 used_ = 0;
};

void print(const Op& op, Warp& warp, Mask mask) {
  for_lanes(mask, [&](unsigned lane) {
    const Caller caller(op, warp, lane);
    Printer printer(caller);
    warp.block().print(printer.format());
    caller.set_result(printer.arguments_used());
  });
}

void fail_assertion(const Op& op, Warp& warp, Mask mask) {
  const Caller caller(op, warp, first_lane(mask));
  throw Fault{FindingKind::kCrash, op.line,
              fmt::format("The assertion `{}` fails in {}.", caller.string_at(caller.argument(0)),
                          warp.describe(first_lane(mask))),
              "Work out what that thread's values are.", Stop::kAssertion};
}

Fault lacking(const Op& op, const std::string& what) {
  return {FindingKind::kUnsupported, op.line, "The simulator lacks " + what + ".",
          "docs/simulator.md lists what it models. This code needs a real GPU.",
          Stop::kUnsupported};
}

Heap& heap_for(const Op& op, const Warp& warp) {
  std::optional<Heap>& heap = warp.block().launch().memory.heap;
  if (!heap) throw lacking(op, "`malloc` and `free` in an exercise's kernels");
  return *heap;
}

// A launch that changes the heap must not be taken for a repeat of an earlier one. So that counts
// as an atomic on the heap's first word.
void note_heap_change(Warp& warp, const Heap& heap, Mask mask) {
  if (heap.allocation() == nullptr || heap.allocation()->is_freed) return;
  Access access{.space = ptx::Space::kGlobal, .kind = Access::Kind::kAtomic, .bytes = 4};
  access.addresses.fill(heap.allocation()->address);
  track_global(warp, *heap.allocation(), access, mask);
}

void call_malloc(const Op& op, Warp& warp, Mask mask) {
  Heap& heap = heap_for(op, warp);
  for_lanes(mask, [&](unsigned lane) {
    const std::optional<U64> address =
        heap.take(warp.block().launch().memory, Caller(op, warp, lane).argument(0));
    if (!address) throw lacking(op, "room for so many calls of `malloc` in kernels");
    warp.registers().set(op.results[0], lane, *address);
  });
  note_heap_change(warp, heap, mask);
}

void call_free(const Op& op, Warp& warp, Mask mask) {
  Heap& heap = heap_for(op, warp);
  note_heap_change(warp, heap, mask);
  for_lanes(mask, [&](unsigned lane) {
    const U64 address = Caller(op, warp, lane).argument(0);
    if (address == 0 || heap.give_back(address)) return;
    throw Fault{FindingKind::kInvalidPointer, op.line,
                "Here " + warp.describe(lane) +
                    " frees memory that no kernel has allocated, or that has been freed.",
                "Let one thread free each piece, once. Memory from cudaMalloc is for cudaFree.",
                Stop::kTrap};
  });
}

void decode_heap_call(Decoder& d, bool allocates, const CallSite& site) {
  require(site.arguments.size() == 1 && site.results.size() == (allocates ? 1 : 0));
  Program& program = d.builder().program();
  program.blocks_communicate = program.needs_order = true;
  const Slot address = allocates ? d.temporary(ptx::kU64) : Slot{};
  d.emit({.run = allocates ? call_malloc : call_free,
          .results = {address},
          .target = static_cast<U32>(program.calls.size())});
  program.calls.push_back(site);
  if (!allocates) return;
  // The result gets to the caller's frame by a store, so that observers know that it is set.
  d.emit({.run = run_store,
          .sources = {program.frame, address},
          .offset = site.results.front().offset,
          .type = ptx::kU64,
          .space = ptx::Space::kLocal,
          .stores = true});
}

}  // namespace

void decode_builtin(Decoder& d, const std::string& name, const CallSite& site) {
  if (name == "malloc" || name == "free") return decode_heap_call(d, name == "malloc", site);
  if (name != "vprintf" && name != "__assertfail")
    throw Unsupported{"the device function `" + source_name(name) + "`"};
  require(site.arguments.size() >= 2);
  std::vector<CallSite>& calls = d.builder().program().calls;
  d.emit({.run = name == "vprintf" ? print : fail_assertion,
          .target = static_cast<U32>(calls.size())});
  calls.push_back(site);
}

}  // namespace warpwise::sim
