#include "analysis/values/number_watch.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "support/text.hpp"

namespace warpwise::analysis {

NumberWatch::Code::Code(const sim::Program& decoded, const ptx::Module& source)
    : program(decoded),
      module(source),
      flow(decoded),
      nan_steps(NanFollower::steps_of(decoded, flow)),
      stall_steps(StallFollower::steps_of(decoded, flow)) {}

void NumberWatch::begin_launch(const sim::Program& program, const ptx::Module& module) {
  running_ = &codes_.try_emplace(&program, program, module).first->second;
  ++nans_.launch;
  nans_.memory.checkpoint();
  stalls_.checkpoint();
}

void NumberWatch::restart(bool /*in_order*/) {
  observers_.clear();
  nans_.memory.roll_back();
  stalls_.roll_back();
}

std::vector<sim::Observer*> NumberWatch::new_observers(unsigned /*rank*/) {
  std::vector<sim::Observer*> made;
  const auto add = [&](std::unique_ptr<sim::Observer> observer) {
    made.push_back(observers_.emplace_back(std::move(observer)).get());
  };
  add(std::make_unique<NanFollower>(nans_, running_->nan_steps));
  if (!running_->stall_steps.empty() || !stalls_.is_empty())
    add(std::make_unique<StallFollower>(stalls_, running_->stall_steps, running_->flow));
  if (can_hide_a_wrap(memory_)) add(std::make_unique<OverflowCheck>());
  return made;
}

void NumberWatch::note_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
  if (from == 0) {
    nans_.memory.erase(to, bytes);
    stalls_.erase(to, bytes);
  } else {
    nans_.memory.copy(to, from, bytes);
    stalls_.copy(to, from, bytes);
  }
}

std::optional<Finding> NumberWatch::nan_origin_in(std::uint64_t address,
                                                  std::uint64_t bytes) const {
  std::optional<Finding> finding;
  nans_.memory.each(address, bytes, [&](std::uint64_t at, NanTag tag) {
    const unsigned size = tag.type().bytes();
    const sim::Allocation* array = memory_.find(at, size);
    if (array == nullptr) return true;
    std::uint64_t bits = 0;
    std::memcpy(&bits, array->data(at), size);
    const double value = sim::Format::of(tag.type()).widen(bits);
    if (std::isfinite(value)) return true;  // the host has written over it

    const NanOrigins::Origin& origin = nans_.origin(tag);
    Location where{.line = origin.op->line.line};
    for (const auto& [program, code] : codes_) {
      const auto file = code.module.files.find(origin.op->line.file);
      const bool is_here = !std::less()(origin.op, &program->ops.front()) &&
                           !std::less()(&program->ops.back(), origin.op);
      if (is_here && file != code.module.files.end()) where.file = file->second;
    }
    finding = {.kind = FindingKind::kNanOrigin,
               .where = where,
               .message = fmt::format("{} What this line makes reaches element {} of {}, as {}.",
                                      origin.deed, with_commas((at - array->address) / size),
                                      array->name.empty() ? "an array that the host gets back"
                                                          : "`" + array->name + "`",
                                      std::isnan(value) ? "NaN" : "an infinity"),
               .advice = origin.advice};
    return false;
  });
  return finding;
}

}  // namespace warpwise::analysis
