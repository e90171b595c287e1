#include "runner/simulated/host_call.hpp"

#include <algorithm>

#include "runner/exercise_library.hpp"
#include "runner/filled_arrays.hpp"
#include "runner/host_arrays.hpp"
#include "runner/launch_log.hpp"

namespace warpwise::simulated {
namespace {

// Pins the arrays that the problem says are pinned, for as long as it lasts.
class PinnedArrays {
 public:
  PinnedArrays(sim::Memory& memory, const Instance& instance, Buffers pointers) : memory_(memory) {
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      const Operand& array = instance.arrays[i];
      if (!array.is_pinned) continue;
      sim::Allocation* pinned =
          memory.adopt(pointers[i], static_cast<std::uint64_t>(array.bytes()));
      if (pinned == nullptr) continue;  // an earlier call has left it pinned, and is told so
      pinned->name = array.name;
      all.push_back(pinned);
    }
  }
  PinnedArrays(const PinnedArrays&) = delete;
  PinnedArrays& operator=(const PinnedArrays&) = delete;
  ~PinnedArrays() {
    for (sim::Allocation* array : all) {
      if (!array->is_freed) memory_.release(*array);
    }
  }

  std::vector<sim::Allocation*> all;

 private:
  sim::Memory& memory_;
};

// What is new since `before`, less what has gone: a buffer may be swapped for one of the same size.
void find_leak(device::Card& card, const std::vector<sim::Allocation*>& before, bool may_grow,
               CallReport& report) {
  using enum sim::Allocation::Kind;
  std::uint64_t freed = 0;
  for (const sim::Allocation* array : before) freed += array->is_freed ? array->size : 0;
  for (const sim::Allocation* array : card.memory.live()) {
    if (array->kind == kVariable || array->kind == kConstant ||
        std::ranges::count(before, array) > 0 || (may_grow && array->kind != kRegistered))
      continue;
    report.leaked_bytes += array->size;
    if (report.leak_offsets.empty()) report.leak_offsets = card.origin_of(*array);
  }
  report.leaked_bytes -= std::min(freed, report.leaked_bytes);
}

}  // namespace

CallReport call_on_host(device::Card& card, const Call& call, bool is_repeat) {
  CallReport report;
  if (call.request.traced) return report;  // a value cannot be followed through the host's memory
  const Instance& instance = call.request.instance;
  const HostArrays arrays(instance);
  fill_arrays(call.request, arrays.pointers);
  const PinnedArrays pinned(card.memory, instance, arrays.pointers);
  const std::vector<sim::Allocation*> before = card.memory.live();
  card.begin_host_call();
  {
    const LaunchLog log(report);
    invoke_exercise(call, {instance, arrays.pointers});
  }
  double bytes = 0;
  for (const Operand& array : instance.arrays) bytes += static_cast<double>(array.bytes());
  device::Card::query("", [&](device::Card&) { card.end_host_call(pinned.all, bytes, report); });
  cudaDeviceSynchronize();
  call.finished();
  find_leak(card, before, instance.may_keep_scratch && !is_repeat, report);

  report.is_accounted_for = card.results_are_valid();
  if (!card.results_are_valid()) return report;
  verify_arrays(call, arrays.pointers, report);
  report.mismatch.compared_cells = 0;
  for (const Operand& array : instance.arrays)
    report.mismatch.compared_cells +=
        array.is_output ? static_cast<std::uint64_t>(array.size()) : 0;
  return report;
}

}  // namespace warpwise::simulated
