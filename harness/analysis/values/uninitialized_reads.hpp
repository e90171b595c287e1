/// @file
/// The observer that reports `uninitialized-read`, and the `inactive-lane` of a shuffle that reads
/// an absent lane. Analysis attaches it to a launch.
#pragma once

#include <memory>

#include "analysis/values/call_copies.hpp"
#include "analysis/values/unset_registers.hpp"
#include "sim/mapping.hpp"
#include "sim/observer.hpp"

namespace warpwise::analysis {

/// Good kernels often load padding that they never use, or shuffle it in from absent lanes. So
/// such a value is followed through registers, shuffles, and shared and local memory, and reported
/// only if it reaches global memory or an address. It is not followed through the tensor cores.
class UninitializedReadCheck final : public sim::Observer {
 public:
  /// `unset` must outlive this.
  explicit UninitializedReadCheck(const UnsetRegisters& unset) : unset_(unset) {}

  [[nodiscard]] sim::Need need_for(const sim::Op& op, std::uint32_t pc) const override;
  void on_block(sim::Block& block) override;
  void on_instruction(const sim::Event& event) override;
  void on_shuffle(const sim::Op& op, const sim::Warp& warp, sim::Mask lanes,
                  sim::Mask without_source) override;
  void on_transfer(const sim::Transfer& transfer) override;

 private:
  // The lanes whose value stems from garbage, and the Op that it came in by.
  struct Taint {
    sim::Mask lanes = 0;
    std::uint32_t origin = 0;

    void add(const Taint& other, sim::Mask mask) {
      if ((other.lanes & mask) == 0) return;
      lanes |= other.lanes & mask;
      origin = other.origin;
    }
  };

  struct WarpState {
    bool has_taint = false;  // until it has, nothing needs following
    std::vector<Taint> slots;
    Taint steered;  // lanes that branched on such a value, and have not met the others again
    std::uint32_t steered_until = 0;
    std::vector<sim::Mask> unset;      // for each register: the lanes that have not set it
    std::vector<std::uint32_t> local;  // as `shared_`, for each byte of each lane
    std::unique_ptr<CallCopies> calls;
  };

  [[nodiscard]] std::uint32_t* shared_word(std::uint64_t address) const;
  [[nodiscard]] static Taint taint_of(const WarpState& warp, sim::Slot slot);
  [[nodiscard]] const sim::Op& origin_of(const Taint& taint) const;
  void set_taint(WarpState& warp, sim::Slot slot, const Taint& taint, sim::Mask lanes) const;
  [[nodiscard]] Taint loaded_taint(const sim::Event& event, WarpState& warp,
                                   const sim::Access& access, unsigned element) const;
  static std::uint32_t& local_byte(WarpState& warp, std::uint64_t address, unsigned lane);
  void follow_unset(const sim::Event& event, WarpState& warp);
  static void follow_call(const sim::Event& event, WarpState& warp);
  void follow_access(const sim::Event& event, WarpState& warp, const sim::Access& access);
  [[nodiscard]] bool is_padding(const sim::Event& event, const WarpState& warp,
                                const Taint& taint) const;
  void mark_shared(std::uint64_t address, unsigned bytes, std::uint32_t state);
  void follow_skipped_stores(const sim::Event& event, const Taint& taint);
  void follow_values(const sim::Event& event, WarpState& warp);
  void report(const sim::Event& event, const Taint& taint, const char* use);

  const UnsetRegisters& unset_;
  sim::Block* block_ = nullptr;
  std::map<std::uint32_t, std::string> absences_;  // for each shuffle: a lane that it lacked
  std::vector<WarpState> warps_;
  std::size_t marked_words_ = 0;          // those of `shared_` that are not 0
  std::unique_ptr<sim::Mapping> shared_;  // for each word: 0, kNeverWritten, or a Taint::origin + 1
};

}  // namespace warpwise::analysis
