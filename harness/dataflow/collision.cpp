#include "dataflow/collision.hpp"

#include <bit>
#include <set>

#include "sampling/global_accesses.hpp"

namespace warpwise::dataflow {
namespace {

constexpr std::uint64_t kLongestComparedBlock = 1'000'000;  // warp instructions
constexpr std::size_t kNoResult = ~std::size_t{0};

// What one instruction gave one thread.
struct Computed {
  const sim::Op* op;
  std::uint64_t value;
  std::array<std::size_t, 3> from;  // the results that its sources hold
  std::array<std::uint64_t, 3> operands;
};

// One thread's arithmetic, up to its access of the element.
struct History {
  Thread thread;
  std::vector<Computed> results{};
  std::unordered_map<std::int32_t, std::size_t> in_register{};
  std::optional<std::size_t> address{};

  [[nodiscard]] std::size_t held_by(sim::Slot slot) const {
    const auto found = in_register.find(slot.offset);
    return slot && found != in_register.end() ? found->second : kNoResult;
  }
};

class HistoryObserver final : public sim::Observer {
 public:
  HistoryObserver(History& history, std::uint64_t address) : history_(history), address_(address) {}

  void on_instruction(const sim::Event& event) override {
    const sim::Op& op = event.op;
    const unsigned lane = history_.thread.index % sim::kLanes;
    if (event.warp.index() != history_.thread.index / sim::kLanes ||
        !sim::has_lane(event.executed, lane) ||
        event.warp.block().assignment().index != history_.thread.block)
      return;
    for (const sim::Access& access : event.accesses) {
      if (!sim::has_lane(access.lanes, lane) || address_ - access.addresses[lane] >= access.bytes)
        continue;
      history_.address = history_.held_by(op.sources[0]);
      throw sim::SeenEnough();
    }
    if (!op.results[0]) return;
    Computed result{&op, event.warp.registers().get(op.results[0], lane), {}, {}};
    for (std::size_t i = 0; i < result.from.size(); ++i) {
      result.from[i] = history_.held_by(op.sources[i]);
      result.operands[i] = result.from[i] != kNoResult
                               ? history_.results[result.from[i]].value
                               : event.warp.registers().get(op.sources[i], lane);
    }
    // The compiler gives a plain move whatever line is at hand, so it is looked through.
    const bool is_move = op.is("mov") && result.from[0] != kNoResult;
    history_.in_register[op.results[0].offset] = is_move ? result.from[0] : history_.results.size();
    if (!is_move) history_.results.push_back(result);
  }

 private:
  History& history_;
  std::uint64_t address_;
};

// Whether `op` reads `blockIdx`, or else `threadIdx`.
bool reads_index(const sim::Op& op, bool of_block) {
  return std::ranges::any_of(op.origin->operands, [&](const ptx::Operand& operand) {
    return operand.name.starts_with(of_block ? "%ctaid" : "%tid");
  });
}

// 8 or 16 if it cuts a number down to a `char` or a `short`, and otherwise 0.
int bits_kept_by(const Computed& result) {
  const sim::Op& op = *result.op;
  for (const int bits : {8, 16}) {
    const std::string width = std::to_string(bits);
    if (op.is("and") ? static_cast<int>(std::bit_width(result.operands[1])) == bits
                     : op.is("cvt") && (op.origin->has("s" + width) || op.origin->has("u" + width)))
      return bits;
  }
  return 0;
}

}  // namespace

std::optional<Meeting> where_indices_meet(const Graph& graph, const Collision& collision) {
  sim::Launch launch = graph.launches[collision.first.thread.launch];
  launch.detail = sim::Detail::kAddresses;
  launch.limits.block = kLongestComparedBlock;
  std::array histories = {History{collision.first.thread}, History{collision.second.thread}};
  for (History& history : histories) {
    sampling::ObserverPerCluster factory([&] {
      return std::make_unique<HistoryObserver>(history, graph.address_of(collision.element));
    });
    sim::run_chosen(launch, factory, {{launch.cluster_of(history.thread.block)}, 1, true});
  }
  const auto& [first, second] = histories;
  // If the two never differ, the index leaves out what tells them apart.
  std::optional<Meeting> takes_index;
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (std::vector open = {std::pair(first.address.value_or(kNoResult),
                                     second.address.value_or(kNoResult))};
       !open.empty();) {
    const auto [in_first, in_second] = open.back();
    open.pop_back();
    if (in_first == kNoResult || in_second == kNoResult ||
        !seen.emplace(in_first, in_second).second)
      continue;
    const Computed& one = first.results[in_first];
    const Computed& other = second.results[in_second];
    // The compiler gives a narrowing whatever line comes next, so the line before it is named.
    if (const int bits = bits_kept_by(one);
        bits > 0 && one.op == other.op && one.from[0] != kNoResult &&
        one.operands[0] != other.operands[0] &&
        (one.operands[0] ^ other.operands[0]) % (1U << bits) == 0)
      return Meeting{
          first.results[one.from[0]].op->line, bits, {one.operands[0], other.operands[0]}};
    // With different instructions, one of the two has been round a loop.
    if (one.op != other.op || one.operands != other.operands)
      return Meeting{std::max(one.op, other.op)->line};
    if (reads_index(*one.op, first.thread.block != second.thread.block))
      takes_index = Meeting{one.op->line};
    for (std::size_t i = 0; i < one.from.size(); ++i) open.emplace_back(one.from[i], other.from[i]);
  }
  return takes_index;
}

}  // namespace warpwise::dataflow
