#include "device/schedule.hpp"

#include <algorithm>

#include "timing/host_costs.hpp"

namespace warpwise::device {

void Mark::join(const Mark& other) {
  time = std::max(time, other.time);
  counts.resize(std::max(counts.size(), other.counts.size()));
  for (std::size_t i = 0; i < other.counts.size(); ++i)
    counts[i] = std::max(counts[i], other.counts[i]);
}

bool Mark::covers(const Mark& other) const {
  for (std::size_t stream = 0; stream < other.counts.size(); ++stream) {
    if (count(stream) < other.counts[stream]) return false;
  }
  return true;
}

Stream& Schedule::add_stream(bool is_blocking) {
  // Numbers are used again, so that a stream for each frame does not make every Mark longer.
  const auto spare = std::ranges::find_if(streams_, [&](const Stream& old) {
    return old.is_destroyed && host_.count(old.number) >= old.end.count(old.number);
  });
  Stream& stream = spare != streams_.end()
                       ? *spare
                       : streams_.emplace_back(Stream{static_cast<std::uint32_t>(streams_.size())});
  stream = {.number = stream.number, .is_blocking = is_blocking};
  return stream;
}

Stream* Schedule::find(const void* address) {
  const auto found = std::ranges::find_if(
      streams_, [&](const Stream& stream) { return &stream == address && !stream.is_destroyed; });
  return found == streams_.end() ? nullptr : &*found;
}

void Schedule::wait_for(const Mark& mark) {
  const double ready = std::max(now() + timing::kSmallCall, mark.time + timing::kWakeUp);
  host_.join(mark);
  host_.time = ready;
}

Mark& Schedule::end_of(Stream& stream) {
  stream.end.join(host_);
  if (stream.number != 0) {
    if (stream.is_blocking) stream.end.join(default_stream().end);
    return stream.end;
  }
  for (const Stream& other : streams_) {
    if (other.is_blocking) stream.end.join(other.end);
  }
  return stream.end;
}

Mark Schedule::end_of_all() const {
  Mark all;
  for (const Stream& stream : streams_) all.join(stream.end);
  return all;
}

double Schedule::add(Stream& stream, const Demand& demand) {
  Mark& end = end_of(stream);
  double& engine_free = engines_free_.at(static_cast<std::size_t>(demand.engine));
  const double ready = std::max(end.time, now() + timing::kHandOver) + demand.gap;
  const double start = std::max(ready, engine_free);
  double duration = demand.duration;
  if (demand.engine != Engine::kCompute) {
    const Engine other = demand.engine == Engine::kToCard ? Engine::kToHost : Engine::kToCard;
    double& other_free = engines_free_.at(static_cast<std::size_t>(other));
    const double delay = (timing::kBothWays - 1) * std::clamp(other_free - start, 0., duration);
    duration += delay;
    other_free += delay;  // it is held up as much, whichever was queued first
  }
  // Work that fills only a part of the card does not hold up what other streams have.
  engine_free = (demand.share < 1 ? std::max(engine_free, now()) : start) + duration * demand.share;
  end.time = start + duration;
  end.counts.resize(std::max<std::size_t>(end.counts.size(), stream.number + 1));
  ++end.counts[stream.number];
  return start;
}

}  // namespace warpwise::device
