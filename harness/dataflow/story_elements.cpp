// The stories in which a cell is made from the wrong elements, or lacks some.
#include <fmt/format.h>

#include <ranges>

#include "dataflow/control.hpp"
#include "dataflow/names.hpp"
#include "dataflow/story.hpp"
#include "sim/element_names.hpp"

namespace warpwise::dataflow {
namespace {

constexpr Id kNodesNearby = 4096;
constexpr std::size_t kMostFollowed = 4;  // missing elements: each takes a pass over the graph

std::vector<ElementAt> those_in(std::size_t array, const std::vector<ElementAt>& elements) {
  std::vector<ElementAt> chosen;
  std::ranges::copy_if(elements, std::back_inserter(chosen),
                       [&](ElementAt element) { return element.array == array; });
  return chosen;
}

// To tell two arrays apart.
std::uint64_t start_of_array(const sim::Launch& launch, ptx::Space space, std::uint64_t address) {
  return space == ptx::Space::kLocal ? 0 : sim::array_at(launch, space, address).begin;
}

// Whether a load could have read what a store left, had its index been another.
bool could_read(const Graph& graph, Id load, Id store) {
  const Node& read = graph.nodes[load];
  const Node& written = graph.nodes[store];
  const Thread reader = graph.visit_of(load).thread;
  const Thread writer = graph.visit_of(store).thread;
  if (read.use != Node::Use::kLoad || written.use != Node::Use::kStore ||
      read.space != written.space)
    return false;
  const sim::Launch& launch = graph.launches[reader.launch];
  return (read.space == ptx::Space::kGlobal ||
          (read.space == ptx::Space::kShared ? reader.shares_block(writer) : reader == writer)) &&
         start_of_array(launch, read.space, read.address) ==
             start_of_array(launch, written.space, written.address);
}

// The first instruction that loads from the array at `address`, in `launch` or a later one.
std::optional<Visit> reader_of(const Graph& graph, std::uint32_t launch, ptx::Space space,
                               std::uint64_t address) {
  for (const auto& [who, first] : graph.loaders) {
    const sim::Launch& running = graph.launches[who.first];
    const bool is_in_reach =
        space == ptx::Space::kGlobal ? who.first >= launch : who.first == launch;
    if (is_in_reach && first.first == space &&
        start_of_array(running, space, first.second) == start_of_array(running, space, address))
      return Visit{{who.first}, running.program.ops[who.second].line};
  }
  return {};
}

// With `=` for `+=`, the compiler leaves out all the trips of a loop but its last.
std::string unless_a_sum(const Graph& graph, const Trail& trail, const Visit& blamed,
                         const char* advice) {
  const bool adds = std::ranges::any_of(
      graph.launches[blamed.thread.launch].program.ops,
      [&](const sim::Op& op) { return op.line == blamed.line && op.is("fma"); });
  return std::string(advice) +
         (!adds && trail.terms().size() <= 1 && trail.needs().required.size() > 1
              ? " If it should add to a sum, does it say `+=`?"
              : "");
}

}  // namespace

void Story::tell_intruders(const Trail& trail) {
  const auto has_stand_in = [&](Id id) {
    return std::ranges::count(trail.missing, trail.element_of(id).array, &ElementAt::array) > 0;
  };
  // Looking at one intruder of each array is enough.
  std::set<std::size_t> tried;
  const auto chosen = std::ranges::find_if(trail.intruders, [&](Id id) {
    return tried.insert(trail.element_of(id).array).second && has_stand_in(id);
  });
  const Id intruder = chosen != trail.intruders.end() ? *chosen : trail.intruders.front();
  const std::size_t array = trail.element_of(intruder).array;
  const bool is_repeat = std::ranges::count(trail.extra, trail.element_of(intruder)) == 0;
  const std::string used =
      name_of(graph_, those_in(array, is_repeat ? trail.repeated : trail.extra));
  const std::vector<ElementAt> wanted =
      chosen != trail.intruders.end() ? those_in(array, trail.missing) : trail.missing;

  const int line = mention(intruder);
  say(fmt::format("It used {}{}, {}, {}.", used, is_repeat ? " a second time" : "",
                  line > 0 ? fmt::format("loaded on line {}", line) : "from a copy",
                  wanted.empty() ? "which the answer does not need"
                                 : "where the answer needs " + name_of(graph_, wanted)));
  blame(intruder, wanted.empty()
                      ? "Check this line's index, and the test or the loop that lets a "
                        "thread get here."
                      : "Check this line's index, and the variables that it is made from.");
  if (wanted.empty()) return;
  const std::vector<Id> strays = trail.strays(wanted.front());
  if (!tell_misplaced(trail, strays, true) &&
      !tell_wrong_operand(trail, intruder, wanted.front(), strays) &&
      !tell_wrong_read(trail, intruder, wanted.front(), strays))
    tell_misplaced(trail, strays, false);
}

// The right value may have been made, and stored in another cell.
bool Story::tell_misplaced(const Trail& trail, const std::vector<Id>& strays, bool by_same_thread) {
  const auto misplaced = std::ranges::find_if(strays, [&](Id id) {
    const Node& node = graph_.nodes[id];
    const std::optional<ElementAt> place = graph_.element_at(node.address);
    return node.use == Node::Use::kStore && node.space == ptx::Space::kGlobal && place &&
           place->array == graph_.cell.array && place != graph_.cell &&
           (!by_same_thread || graph_.visit_of(id).thread == graph_.visit_of(trail.root()).thread);
  });
  if (misplaced == strays.end()) return false;
  const std::set<ElementAt> its = trail.elements_in(*misplaced);
  if (!std::ranges::all_of(trail.needs().required,
                           [&](ElementAt element) { return its.contains(element); }))
    return false;
  say(fmt::format("What it needs goes to {} instead.", place_of(graph_, *misplaced)));
  blame(*misplaced,
        "This line puts a value in another value's cell. Check the indices on both of its sides.");
  return true;
}

// A load may be right for other cells. Then the mistake is on the line that takes its value.
bool Story::tell_wrong_operand(const Trail& trail, Id intruder, ElementAt wanted,
                               const std::vector<Id>& strays) {
  Id load = intruder;
  Id use = intruder;
  for (; use != trail.root() && graph_.nodes[use].kind <= Node::Kind::kCopy;
       use = trail.next(use)) {
    if (graph_.nodes[use].use == Node::Use::kLoad) load = use;
  }
  // A product that several sums share has no line of its own, and has taken that of a load.
  const Node& product = graph_.nodes[use];
  if (product.kind == Node::Kind::kProduct &&
      graph_.nodes[trail.next(use)].kind == Node::Kind::kSum &&
      graph_.visit_of(std::max(product.parents[0], product.parents[1])).line ==
          graph_.visit_of(use).line &&
      graph_.nodes[load].space == ptx::Space::kShared)
    use = trail.next(use);
  const Visit loaded = graph_.visit_of(load);
  if (graph_.nodes[use].kind <= Node::Kind::kCopy || graph_.visit_of(use).line == loaded.line)
    return false;
  const auto is_beside = [&](Id id) {
    const Visit visit = graph_.visit_of(id);
    return visit.thread == loaded.thread && visit.line == loaded.line;
  };
  const auto loads_wanted = [&](Id id) {
    return graph_.nodes[id].use == Node::Use::kLoad &&
           graph_.nodes[id].space == graph_.nodes[load].space && is_beside(id);
  };
  // The compiler makes one load of two that are the same, and gives it the first one's line.
  const auto has_own_use = [&](Id id) {
    return std::ranges::count(graph_.nodes[id].parents, load) > 0 && is_beside(id);
  };
  if (std::ranges::any_of(strays, loads_wanted)) {
    say(fmt::format("Line {} gives that thread {} too, but line {} takes the other.",
                    mention(loaded), name_of(graph_, wanted), mention(use)));
  } else if (std::ranges::any_of(
                 std::views::iota(
                     load, std::min(use + kNodesNearby, static_cast<Id>(graph_.nodes.size()))),
                 has_own_use)) {
    say(fmt::format("That load serves line {} too, which is where this cell gets it.",
                    mention(use)));
  } else {
    return false;
  }
  blame(use, "Check the indices on this line, and where they come from.");
  return true;
}

// The element that is wanted may have been in the very array that the wrong one was read from.
bool Story::tell_wrong_read(const Trail& trail, Id intruder, ElementAt wanted,
                            const std::vector<Id>& strays) {
  for (Id load = intruder; load != trail.root(); load = trail.next(load)) {
    if (load == intruder || graph_.nodes[load].use != Node::Use::kLoad) continue;
    const auto stored = std::ranges::find_if(
        strays, [&](Id store) { return store < load && could_read(graph_, load, store); });
    if (stored == strays.end()) continue;
    say(fmt::format("Line {} puts {} in {}, but line {} reads {}.", mention(*stored),
                    name_of(graph_, wanted), place_of(graph_, *stored), mention(load),
                    place_of(graph_, load)));
    blame(load,
          "The line that writes this array and the line that reads it disagree on what is where. "
          "Check the index of each.");
    return true;
  }
  return false;
}

void Story::tell_missing(const Trail& trail) {
  // A product is lost if either factor is. The one that got less far is the cause.
  ElementAt element = trail.missing.front();
  Id end = kPlain;
  std::set<std::size_t> tried;
  for (const ElementAt candidate : trail.missing) {
    if (tried.size() == kMostFollowed || !tried.insert(candidate.array).second) continue;
    const Id its_end = trail.dead_end(trail.strays(candidate));
    // Never loaded, left in memory, or left in a register.
    const auto progress = [&](Id id) {
      return id == kPlain ? 0 : graph_.nodes[id].use == Node::Use::kStore ? 1 : 2;
    };
    if (tried.size() > 1 && progress(its_end) >= progress(end)) continue;
    std::tie(element, end) = std::pair(candidate, its_end);
  }
  const std::vector<ElementAt> lost = those_in(element.array, trail.missing);
  say(fmt::format("{} never {} the result.", name_of(graph_, lost),
                  lost.size() == 1 ? "reaches" : "reach"));
  if (end == kPlain) return tell_never_loaded(trail, element, lost.size() > 1);
  if (graph_.nodes[end].use == Node::Use::kStore) return tell_left_in_memory(trail, end);
  tell_left_in_register(trail, end);
}

void Story::tell_never_loaded(const Trail& trail, ElementAt element, bool is_one_of_many) {
  const std::string it = is_one_of_many ? name_of(graph_, element) : "it";
  if (const std::optional<Obstacle> obstacle = rehearsals_.obstacle(element, graph_.stores))
    return tell_obstacle(*obstacle, "load " + it);
  const std::string& array = graph_.arrays[element.array].operand.name;
  std::optional<Visit> load = reader_of(graph_, 0, ptx::Space::kGlobal, graph_.address_of(element));
  if (load) {
    say(fmt::format("As compiled, line {} loads from `{}`, but never {} for this cell.",
                    mention(*load), array, name_of(graph_, element)));
  } else {
    if (!graph_.stores.empty()) load = skipped_load(graph_, graph_.stores.back().thread);
    if (!load) return;
    say(fmt::format("Nothing is loaded from `{}`, and {} never gets to the load on line {}.", array,
                    name_of(graph_, load->thread), mention(*load)));
  }
  blame_loop_or_load(trail, *load);
}

void Story::blame_loop_or_load(const Trail& trail, const Visit& load) {
  if (const std::optional<Visit> loop = loop_around(graph_, load)) {
    if (loop->line != load.line)
      say(fmt::format("That is in the loop on line {}.", mention(*loop)));
    return blame(
        *loop,
        "Check where this loop starts, how it steps and where it ends, and then the load's index.");
  }
  const bool is_one_product = trail.terms().size() == 1 && trail.terms().front().factors.size() > 1;
  if (is_one_product && graph_.visit_of(trail.terms().front().node).line != load.line) {
    say(fmt::format("The cell is just one product, from line {}.",
                    mention(trail.terms().front().node)));
    const Visit product = graph_.visit_of(trail.terms().front().node);
    return blame(product, unless_a_sum(graph_, trail, product, "Check the loop around this line."));
  }
  blame(load, unless_a_sum(graph_, trail, load,
                           "Check this line's index, and the tests and loops around it."));
}

void Story::tell_left_in_memory(const Trail& trail, Id end) {
  const Node& node = graph_.nodes[end];
  const std::string what = terms_in(trail, end);
  if (const auto later = graph_.overwritten_by.find(end); later != graph_.overwritten_by.end()) {
    say(fmt::format("Line {} puts {} in {}, and line {} overwrites that.", mention(end), what,
                    place_of(graph_, end), mention(later->second)));
    return blame(later->second, "If the two are parts of one sum, add the second to the first.");
  }
  const Visit store = graph_.visit_of(end);
  const std::string puts =
      fmt::format("Line {} puts {} in {}", mention(end), what, place_of(graph_, end));
  const std::optional<Visit> reader =
      reader_of(graph_, store.thread.launch, node.space, node.address);
  const bool is_for_later_launch =
      !reader && !graph_.stores.empty() && graph_.stores.back().thread.launch > store.thread.launch;
  if (const auto skipped =
          is_for_later_launch ? skipped_load(graph_, graph_.stores.back().thread) : std::nullopt) {
    say(fmt::format("{}, but the later launch never gets to its load on line {}.", puts,
                    mention(*skipped)));
    return blame_loop_or_load(trail, *skipped);
  }
  if (!reader) {
    say(puts + ", and nothing reads it there.");
    return blame(end, "Check this line's index, and what should take the value on from there.");
  }
  say(reader->line == store.line
          ? puts + ", and it gets no further."
          : fmt::format("{}, but as compiled, line {} never reads it there for this cell.", puts,
                        mention(*reader)));
  blame(*reader, unless_a_sum(graph_, trail, *reader,
                              "Check this line's index, and the tests and loops around it."));
}

// Another value that was made on the same line does reach the cell, and shows what should have
// become of this one.
void Story::tell_left_in_register(const Trail& trail, Id end) {
  const Visit made = graph_.visit_of(end);
  Id twin = kPlain;
  for (const Id id : trail.nodes()) {
    const Visit visit = graph_.visit_of(id);
    if (visit.line == made.line && visit.thread.launch == made.thread.launch) twin = id;
  }
  const std::string what = terms_in(trail, end);
  if (twin > end && graph_.visit_of(twin).thread == made.thread) {
    say(fmt::format("{} had {} on line {}, but that was overwritten on a later trip.",
                    name_of(graph_, made.thread), what, mention(twin)));
    return blame(twin,
                 "A sum must be set to 0 once, before its loop, and each term added with `+=`.");
  }
  const std::string got_to =
      fmt::format("{} has {} on line {}", name_of(graph_, made.thread), what, mention(end));
  if (twin == kPlain) {
    say(got_to + ", but that goes no further.");
    return blame(end, "Check what should take the value on from here, and the tests around that.");
  }
  const Id onward = trail.next(twin);
  say(fmt::format("{}, but that goes no further. Line {} passes on the value of {}.", got_to,
                  mention(onward), name_of(graph_, graph_.visit_of(twin).thread)));
  const Thread other = graph_.visit_of(twin).thread;
  if (other.shares_block(made.thread) &&
      other.index / sim::kLanes == made.thread.index / sim::kLanes)
    return blame(onward,
                 "Both are in one warp. Check the distances of any shuffles that should bring "
                 "their values together, and which threads pass theirs on here.");
  blame(onward,
        "Every part of a sum needs a way into the result. Check which threads pass theirs on "
        "here, and whether those have gathered all the others'.");
}

// "the terms for k = 0 to 31", if its elements of one array run along one extent.
std::string Story::terms_in(const Trail& trail, Id id) const {
  const std::set<ElementAt> all = trail.elements_in(id);
  const std::vector<ElementAt> elements = those_in(all.begin()->array, {all.begin(), all.end()});
  if (all.size() == 1) return name_of(graph_, elements);
  const Operand& array = graph_.arrays[elements.front().array].operand;
  const std::vector<std::int64_t> first = indices_of(array, elements.front().index);
  const std::vector<std::int64_t> last = indices_of(array, elements.back().index);
  for (std::size_t axis = 0; axis < first.size() && first.size() > 1; ++axis) {
    std::vector<std::int64_t> along = first;
    along[axis] += std::ssize(elements) - 1;
    if (along == last && elements.size() > 1) {
      return fmt::format("the terms for {} = {} to {}",
                         request_.axes.at(elements.front().array).at(axis), first[axis],
                         last[axis]);
    }
  }
  return fmt::format("the term{} with {}", elements.size() > 1 ? "s" : "",
                     name_of(graph_, elements));
}

}  // namespace warpwise::dataflow
