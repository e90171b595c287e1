#include "sampling/endless_loop.hpp"

#include <algorithm>
#include <cstring>

#include "sampling/global_accesses.hpp"
#include "sampling/slice.hpp"
#include "support/text.hpp"

namespace warpwise::sampling {
namespace {

constexpr std::uint64_t kMostWork = 1'000'000;

// Brent's method: compare each trip with one that was saved, and save anew after 1, 2, 4... trips.
class RepeatFinder final : public sim::Observer {
 public:
  explicit RepeatFinder(std::optional<sim::Fault>& found) : found_(found) {}

  void on_instruction(const sim::Event& event) override {
    if (event.op.flow != sim::Flow::kBranch || event.op.target > event.pc || event.executed == 0)
      return;
    const std::span registers(
        event.warp.registers().row<const std::byte>({}),
        static_cast<std::size_t>(event.warp.block().launch().program.stored_bytes));
    const Place place{&event.warp, event.pc, event.executed};
    if (place == saved_place_ &&
        std::memcmp(registers.data(), saved_registers_.data(), registers.size()) == 0) {
      found_ = {.kind = FindingKind::kWorkLimit,
                .line = event.op.line,
                .message = "Here " + event.warp.describe(sim::first_lane(event.executed)) +
                           " is in a loop that never ends: its counters come back to values that "
                           "they have had before.",
                .advice = "Does the index advance? Can its type hold the loop's bound?",
                .stop = sim::Stop::kEndless};
      throw sim::SeenEnough();
    }
    if (!std::has_single_bit(++trips_)) return;
    saved_place_ = place;
    saved_registers_.assign(registers.begin(), registers.end());
  }

 private:
  using Place = std::tuple<const sim::Warp*, std::uint32_t, sim::Mask>;

  std::optional<sim::Fault>& found_;
  std::uint64_t trips_ = 0;
  Place saved_place_;
  std::vector<std::byte> saved_registers_;
};

}  // namespace

std::optional<sim::Fault> find_endless_loop(const sim::Launch& launch, std::uint64_t block) {
  const std::optional<sim::Program> slice = slice_loops(launch.program);
  std::optional<sim::Fault> found;
  // A loop that watches a clock can end though its registers have been the same before.
  const auto reads_a_clock = [](const sim::Op& op) {
    return op.origin != nullptr &&
           (contains(op.origin->text, "%clock") || contains(op.origin->text, "%globaltimer"));
  };
  if (!slice || std::ranges::any_of(slice->ops, reads_a_clock)) return found;
  sim::Launch counters = launch.with_program(*slice);
  counters.limits.block = kMostWork;
  ObserverPerCluster factory([&] { return std::make_unique<RepeatFinder>(found); });
  sim::run_chosen(counters, factory, {{launch.cluster_of(block)}, 1});
  return found;
}

}  // namespace warpwise::sampling
