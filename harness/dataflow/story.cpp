// Who stored the cell or why nobody did, and the stories in which the right elements reach it.
// story_elements.cpp has those in which they do not.
#include "dataflow/story.hpp"

#include <fmt/format.h>

#include <set>

#include <cmath>

#include "dataflow/control.hpp"
#include "dataflow/names.hpp"
#include "support/text.hpp"

namespace warpwise::dataflow {
namespace {

// Where the infinity or NaN at the end of a trail came from. An infinity that the code spells out
// is most likely a mask, so it is blamed only if no arithmetic is.
std::optional<Id> first_spoiled(const Graph& graph, const Trail& trail) {
  const auto is_spoiled = [&](Id id) {
    return id > kUnknown && !std::isfinite(graph.nodes[id].value());
  };
  if (!is_spoiled(trail.root())) return {};
  std::set<Id> causes = {trail.root()};
  for (std::vector<Id> next = {trail.root()}; !next.empty();) {
    const Node& node = graph.nodes[next.back()];
    next.pop_back();
    for (const Id parent : node.parents) {
      if (is_spoiled(parent) && causes.insert(parent).second) next.push_back(parent);
    }
  }
  const auto made = std::ranges::find_if(causes, [&](Id id) {
    const Node& node = graph.nodes[id];
    return node.kind > Node::Kind::kCopy &&
           (std::isnan(node.value()) || std::ranges::none_of(node.parents, is_spoiled));
  });
  return made != causes.end() ? *made : *causes.begin();
}

// Whether the next thing that is done with a value, but for moving it, is to multiply it.
bool becomes_a_factor(const Graph& graph, const Trail& trail, Id id) {
  for (; id > kUnknown && id != trail.root(); id = trail.next(id)) {
    const Node& user = graph.nodes[trail.next(id)];
    if (user.kind == Node::Kind::kCopy || user.kind == Node::Kind::kPacked) continue;
    return user.kind == Node::Kind::kProduct ||
           (user.kind == Node::Kind::kMultiplyAdd && user.parents[2] != id);
  }
  return false;
}

}  // namespace

void Story::say(const std::string& sentence) {
  std::string text = sentence;
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  trace_.story += (trace_.story.empty() ? "" : " ") + text;
}

int Story::mention(const Visit& visit) {
  const auto is_same = [&](const Location& known) { return known.line == visit.line.line; };
  if (visit.line.line > 0 && std::ranges::none_of(trace_.related, is_same))
    trace_.related.push_back(location_of(graph_, visit));
  return visit.line.line;
}

void Story::blame(const Visit& visit, std::string advice) {
  if (visit.line.line > 0) trace_.where = location_of(graph_, visit);
  trace_.advice = std::move(advice);
}

bool Story::tell_collision(const Collision& collision, const char* deed) {
  const std::optional<Meeting> meeting = where_indices_meet(graph_, collision);
  if (!meeting) return false;
  const Visit cause{collision.first.thread, meeting->line};
  const std::string both =
      fmt::format("{} and {} both {} {} on line {}", name_of(graph_, collision.first.thread),
                  name_of(graph_, collision.second.thread), deed,
                  name_of(graph_, collision.element), mention(collision.second));
  if (meeting->bits_kept == 0) {
    say(fmt::format("{}: as compiled, from line {} on they have the same index.", both,
                    mention(cause)));
    blame(cause,
          fmt::format(
              "Work out the index on line {} for both threads. Each needs elements of its own.",
              collision.second.line.line));
    return true;
  }
  say(fmt::format(
      "{}. As compiled, line {} gives them {} and {}, but only {} bits of that are kept, so they "
      "have the same "
      "index.",
      both, mention(cause), meeting->values[0], meeting->values[1], meeting->bits_kept));
  blame(cause, "Look for a type that is too narrow, or a `%` or `&` that cuts this value.");
  return true;
}

void Story::tell_obstacle(const Obstacle& obstacle, const std::string& deed) {
  const Thread& thread = obstacle.visit.thread;
  if (obstacle.test) {
    // The compiler joins a loop's first test with others, and gives it their line.
    const Visit switched{thread, *obstacle.test};
    const Visit test =
        obstacle.compared ? switched : loop_around(graph_, obstacle.visit).value_or(switched);
    const auto [first, second] = obstacle.compared.value_or(std::array<std::int64_t, 2>{});
    say(fmt::format("{} would {} on line {}, but the test on line {} stops it{}.",
                    name_of(graph_, thread), deed, mention(obstacle.visit), mention(test),
                    obstacle.compared ? fmt::format(", comparing {} with {}", first, second) : ""));
    return blame(test, "Check both sides of that test: the index, and the size that bounds it.");
  }
  const unsigned blocks = graph_.launches[thread.launch].grid[obstacle.axis];
  say(fmt::format("The grid has {} along {}, and it takes one more to {} on line {}.",
                  counted(blocks, "block"), "xyz"[obstacle.axis], deed, mention(obstacle.visit)));
  if (!request_.can_add_blocks)
    return blame(obstacle.visit,
                 "This chapter allows no larger grid, so each thread needs a loop.");
  trace_.launch_to_blame = static_cast<int>(thread.launch);
  const sim::Dim3& grid = graph_.launches[thread.launch].grid;
  blame(obstacle.visit,
        std::string(
            "The grid must reach the last element, or else each thread needs a loop that does.") +
            (sim::volume(grid) > blocks ? " If the grid is right, the kernel takes this index from "
                                          "the wrong side of `blockIdx`."
                                        : ""));
}

void Story::tell_unwritten() {
  if (graph_.launches.empty()) return;
  if (const std::optional<Obstacle> obstacle = rehearsals_.obstacle(graph_.cell, {}))
    return tell_obstacle(*obstacle, "store it");
  const auto& [other, collision, last_test] = rehearsals_.survey();
  if (collision && tell_collision(*collision, "store")) return;
  const char* advice =
      "Work out which thread should store it, and what index that thread has on this line.";
  if (other) {
    say(fmt::format("Line {} stores other cells, but never this one.", mention(*other)));
    blame(*other, advice);
  } else if (last_test) {
    say(fmt::format("No thread stores anything in `{}`. The last test that {} makes is on line {}.",
                    graph_.arrays[graph_.cell.array].operand.name,
                    name_of(graph_, last_test->thread), mention(*last_test)));
    blame(*last_test, advice);
  }
}

void Story::tell_stores() {
  if (graph_.stores.empty()) return;
  const Visit& last = graph_.stores.back();
  const std::string where =
      fmt::format("{} on line {}", name_of(graph_, last.thread), mention(last));
  say(graph_.stores.size() == 1 ? fmt::format("It was stored by {}.", where)
                                : fmt::format("It was written {} times, last by {}.",
                                              with_commas(graph_.stores.size()), where));
  if (!trace_.is_right) blame(last, "");
}

void Story::tell_trail(const Trail& trail, const Needs& needs, double expected) {
  if (!trail.intruders.empty()) return tell_intruders(trail);
  if (!trail.missing.empty()) return tell_missing(trail);
  if (!trail.repeated.empty()) return tell_repeats(trail);
  if (!trace_.is_right && !tell_constant(trail, expected) && !tell_cancellation(trail) &&
      !tell_narrowing(trail))
    tell_arithmetic(trail, needs);
}

void Story::tell_repeats(const Trail& trail) {
  const ElementAt element = trail.repeated.front();
  double times = 0;
  for (const Term& term : trail.terms())
    times += std::ranges::count(term.factors, element) > 0 ? term.times : 0;
  const std::string counted_so =
      fmt::format("{} is counted {}", name_of(graph_, element),
                  times == 2 ? "twice" : fmt::format("{:g} times", times));
  std::vector<Visit> loads;
  for (const Id id : trail.nodes()) {
    if (graph_.nodes[id].kind == Node::Kind::kInput && trail.element_of(id) == element)
      loads.push_back(graph_.visit_of(id));
  }
  say(counted_so + ".");
  // Loads in another file than the sum are most likely a header's, which was only told what to do.
  if (loads.size() > 1 && loads[0].thread != loads[1].thread &&
      loads[0].line.file == graph_.visit_of(trail.root()).line.file &&
      loads[0].thread.launch == loads[1].thread.launch &&
      tell_collision({element, loads[0], loads[1]}, "load"))
    return;
  const Id sum = trail.doubling();
  const Node& node = graph_.nodes[sum];
  const bool is_atomic = node.use == Node::Use::kStore;
  say(fmt::format("{} adds it on line {} to a sum that already has it.",
                  name_of(graph_, graph_.visit_of(sum).thread), mention(sum)));
  blame(sum, is_atomic
                 ? "Each element must be in just one of the values that are added here. Check "
                   "which threads add, and which elements each has taken."
                 : "Each element must come to this sum by just one way. Check which elements "
                   "each thread takes, and whose sums are added here.");
}

// Terms that come from no input explain the cell if they are just what it has too much.
bool Story::tell_constant(const Trail& trail, double expected) {
  std::vector<bool> has_input(std::size_t{trail.root()} + 1);
  for (const Id id : trail.nodes()) {
    const Node& node = graph_.nodes[id];
    has_input[id] = node.kind == Node::Kind::kInput ||
                    std::ranges::any_of(node.parents, [&](Id parent) { return has_input[parent]; });
  }
  double total = 0;
  Id first = kPlain;
  for (const Term& term : trail.terms()) {
    const Node& node = graph_.nodes[term.node];
    const auto [left, right, rest] = node.parents;
    const bool is_product = node.kind == Node::Kind::kMultiplyAdd;
    if (is_product ? has_input[left] || has_input[right] : has_input[term.node]) continue;
    total += term.times *
             (is_product ? graph_.nodes[left].value() * graph_.nodes[right].value() : node.value());
    const Id constant = trail.original(is_product ? left : term.node);
    if (first == kPlain || trail.next(constant) < trail.next(first)) first = constant;
  }
  const double surplus = graph_.nodes[trail.root()].value() - expected;
  if (first == kPlain || !(std::abs(total - surplus) <= std::abs(surplus) / 64)) return false;
  // The compiler gives a move of a constant whatever line is at hand, so its first use is named.
  const sim::Op* op = graph_.steps[graph_.nodes[first].step].op;
  const Id origin = op != nullptr && !op->is("mov") ? first : trail.next(first);
  say(
      fmt::format("It has the right elements, and {:g} more. That is from no input, but from a {} "
                  "that comes in on line {}.",
                  total, graph_.nodes[first].text(), mention(origin)));
  blame(origin, "A sum starts from 0, and so does whatever stands in for an element past an edge.");
  return true;
}

// A large square, taken from a number that is nearly the same, leaves little but their roundings.
bool Story::tell_cancellation(const Trail& trail) {
  constexpr double kLarge = 1024;
  constexpr double kLittleLeft = 0x1p-16;
  const auto square_in = [&](const Node& node) {
    const double left = graph_.nodes[node.parents[0]].value();
    const double right = graph_.nodes[node.parents[1]].value();
    const bool multiplies =
        node.kind == Node::Kind::kProduct || node.kind == Node::Kind::kMultiplyAdd;
    return multiplies && std::abs(left) == std::abs(right) ? left * left : 0;
  };
  for (const Id id : trail.nodes()) {
    const Node& node = graph_.nodes[id];
    const sim::Op* op = graph_.steps[node.step].op;
    if (op == nullptr || node.element != Element{} ||
        !(op->is("sub") || op->is("add") || op->is("fma")))
      continue;
    const double square = op->is("fma") ? square_in(node)
                                        : std::max(square_in(graph_.nodes[node.parents[0]]),
                                                   square_in(graph_.nodes[node.parents[1]]));
    if (square < kLarge || !(std::abs(node.value()) < square * kLittleLeft)) continue;
    say(
        fmt::format("It has the right elements, but line {} subtracts two numbers near {:.7g}, and "
                    "is left with {}. Their own roundings are about {:.1g}.",
                    mention(id), square, node.text(), square * 0x1p-24));
    blame(id,
          "A float has about 7 digits, and here the leading ones cancel. Subtract first, and "
          "square what is left.");
    return true;
  }
  return false;
}

// A function such as expf() rounds its argument on purpose. It shows by the constants on its line.
bool Story::is_in_math_function(const Trail& trail, Id id) const {
  constexpr std::size_t kLeastConstants = 4;
  std::set<std::uint64_t> constants;
  for (const Id other : trail.nodes()) {
    if (graph_.nodes[other].kind == Node::Kind::kConstant &&
        graph_.visit_of(other).line == graph_.visit_of(id).line)
      constants.insert(graph_.nodes[other].bits);
  }
  return constants.size() >= kLeastConstants;
}

// Looks for the first place where a value loses digits that the output has room for.
bool Story::tell_narrowing(const Trail& trail) {
  const Element output = graph_.arrays[graph_.cell.array].operand.element;
  std::set<ptx::SourceLine> harmless;
  for (const Id id : trail.nodes()) {
    const Node& node = graph_.nodes[id];
    const sim::Op* op = graph_.steps[node.step].op;
    const Id source = std::max(node.parents[0], node.parents[1]);
    const Node& before = graph_.nodes[source];
    if (op == nullptr || source <= kUnknown || !(op->is("cvt") || op->is("and")) ||
        is_integer(before.element) || !std::isfinite(before.value()))
      continue;
    const bool is_last_rounding = trail.next(id) == trail.root() && node.element == output;
    const double lost = std::abs(node.value() - before.value());
    if (is_last_rounding || lost <= std::abs(before.value()) * (output.bytes == 8 ? 0 : 0x1p-23))
      continue;
    // The tensor cores take their factors in 16 bits, and such an output's bound allows for that.
    if (output.bytes == 2 && !is_integer(node.element) && becomes_a_factor(graph_, trail, id))
      continue;
    if (harmless.contains(op->line) || is_in_math_function(trail, id)) {
      harmless.insert(op->line);
      continue;
    }
    say(fmt::format("It has the right elements, but on the way line {} turns {} into {}.",
                    mention(id), before.text(), node.text()));
    blame(id, is_integer(node.element)
                  ? "An integer has no fraction. Check the type of the variable that this line "
                    "assigns to."
                  : "");
    return true;
  }
  return false;
}

void Story::tell_arithmetic(const Trail& trail, const Needs& needs) {
  const auto is_arithmetic = [&](Id id) {
    const Node::Kind kind = graph_.nodes[id].kind;
    return kind > Node::Kind::kCopy && kind != Node::Kind::kPacked;
  };
  if (const std::optional<Id> spoiled = first_spoiled(graph_, trail)) {
    say(fmt::format("It stops being finite on line {}, which makes {}.", mention(*spoiled),
                    graph_.nodes[*spoiled].text()));
    return blame(*spoiled, "");
  }
  const auto first = std::ranges::find_if(trail.nodes(), is_arithmetic);
  const bool is_certain = needs.is_whole && graph_.conditions.empty();
  if (first == trail.nodes().end() || !is_certain) return;
  const std::string whole = formula_of(graph_, trail, trail.root());
  const std::string start = formula_of(graph_, trail, *first);
  say(!whole.empty() ? fmt::format("It has the right elements, as `{}`.", whole)
      : !start.empty()
          ? fmt::format("It has the right elements, which line {} starts to combine as `{}`.",
                        mention(*first), start)
          : fmt::format("It has the right elements, which line {} starts to combine.",
                        mention(*first)));
  blame(*first, "");
}

}  // namespace warpwise::dataflow
