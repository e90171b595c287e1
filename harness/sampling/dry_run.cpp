#include "sampling/dry_run.hpp"

#include <utility>

#include "sim/cluster.hpp"

namespace warpwise::sampling {
namespace {

// An instruction of a slice takes about half the time of one of the kernel's.
constexpr std::uint64_t kSliceAllowance = 2;

class DryRunObserver final : public GlobalAccessObserver {
 public:
  DryRunObserver(AllocationUses& uses, std::vector<DryRun::Part>& parts,
                 std::atomic<bool>& overlaps)
      : GlobalAccessObserver(uses, false), parts_(parts), overlaps_(overlaps) {}

  // A tile is stored an element at a time, so scattered stores are joined before they are passed
  // on. Mostly each lane's store comes straight after the same lane's last one.
  void on_instruction(const sim::Event& event) override {
    const sim::Access* store = event.accesses.size() == 1 ? event.accesses.data() : nullptr;
    if (store == nullptr || store->kind != sim::Access::Kind::kStore || store->is_one_run ||
        store->spread == 0 || store->space != ptx::Space::kGlobal || store->bytes < 2)
      return GlobalAccessObserver::on_instruction(event);
    std::uint64_t gaps = store->lanes ^ strip_.lanes;
    for (unsigned lane = 0; lane < sim::kLanes; ++lane)
      gaps |= store->addresses[lane] ^ (strip_.starts[lane] + strip_.bytes);
    if (gaps != 0) {
      end_strip();
      strip_ = {store->addresses, store->lanes, 0};
    }
    strip_.bytes += store->bytes;
  }

  // Neighbours in `parts` belong to other threads of the host, so each is written only once.
  void on_block_end() override {
    end_strip();
    for (Line* line : open_lines_) flush(*line);
    open_lines_.clear();
    if (part_.bytes > 0) parts_[cluster().number()] = std::exchange(part_, {});
  }

 private:
  static constexpr std::uint64_t kLineBytes = 128;

  struct Line {
    std::uint64_t number = 0;
    std::uint64_t pairs = 0;  // a bit for each two bytes that have been stored
  };

  // So many bytes that each lane has stored.
  struct Strip {
    sim::PerLane<std::uint64_t> starts{};
    sim::Mask lanes = 0;
    std::uint64_t bytes = 0;
  };

  // Short runs are joined in their lines, and most lines are then passed on whole.
  void end_strip() {
    std::uint64_t last = 0;
    sim::for_lanes(std::exchange(strip_.lanes, 0), [&](unsigned lane) {
      const std::uint64_t address = strip_.starts[lane];
      if (std::exchange(last, address) == address) return;
      if (address % kLineBytes + strip_.bytes > kLineBytes || strip_.bytes == kLineBytes)
        return pass_on({address, strip_.bytes}, true);
      const std::uint64_t number = address / kLineBytes;
      const std::uint64_t pairs = ((1ULL << strip_.bytes / 2) - 1) << address % kLineBytes / 2;
      Line& line = lines_[(number * 0x9E3779B97F4A7C15 >> 32) % lines_.size()];
      if (line.pairs == 0) {
        open_lines_.push_back(&line);
      } else if (line.number != number || (line.pairs & pairs) != 0) {
        flush(line);
      }
      line = {number, line.pairs | pairs};
    });
  }

  void flush(Line& line) {
    while (line.pairs != 0) {
      const auto first = static_cast<std::uint64_t>(std::countr_zero(line.pairs));
      const auto count = static_cast<std::uint64_t>(std::countr_one(line.pairs >> first));
      pass_on({line.number * kLineBytes + 2 * first, 2 * count}, true);
      line.pairs &= line.pairs + (1ULL << first);  // the carry clears the run
    }
  }

  void on_write(AllocationUse& use, ByteRange run) override {
    part_.bytes += run.bytes;
    part_.is_wanted = part_.is_wanted || use.state.wanted.overlaps(run);
    if (use.pending.add(run) && !overlaps_) overlaps_ = true;
  }

  std::vector<DryRun::Part>& parts_;
  std::atomic<bool>& overlaps_;
  DryRun::Part part_;
  Strip strip_;
  std::array<Line, 4096> lines_{};
  std::vector<Line*> open_lines_;
};

}  // namespace

DryRun dry_run(const sim::Launch& launch, const sim::Program& slice,
               std::vector<std::uint64_t> clusters, AllocationUses& uses) {
  sim::Launch sliced = launch.with_program(slice);
  sliced.detail = sim::Detail::kAddresses;
  sliced.limits.whole *= kSliceAllowance;
  sliced.limits.sample = 0;  // a part of a dry run is of no use
  const std::size_t count = clusters.size();
  DryRun found{.parts = std::vector<DryRun::Part>(launch.clusters())};
  std::atomic<bool> overlaps = false;
  ObserverPerCluster factory(
      [&] { return std::make_unique<DryRunObserver>(uses, found.parts, overlaps); });
  found.outcome = sim::run_chosen(sliced, factory, {std::move(clusters), count});
  found.overlaps = overlaps;
  // Whether a block is endless is for the kernel itself to show.
  const auto too_long = std::erase_if(found.outcome.faults, [](const sim::Fault& fault) {
    return fault.kind == FindingKind::kWorkLimit;
  });
  found.is_complete = too_long == 0 && found.outcome.stop == sim::Stop::kNone &&
                      found.outcome.blocks_run == count * sim::volume(launch.cluster);
  return found;
}

}  // namespace warpwise::sampling
