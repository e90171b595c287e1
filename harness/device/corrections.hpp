/// @file
/// What the replay of a few blocks cannot know about a launch's time: that other blocks do more or
/// less, and that some of its memory is the host's.
#pragma once

#include "device/kernels.hpp"
#include "timing/tracer.hpp"

namespace warpwise::device {

/// Before a launch whose blocks may differ in length. If its sample can afford only a few, it gets
/// a typical one. A sample's size goes by the work of the first block, which must not make it huge.
void fit_sample_to_grid(Kernel& kernel, sim::Launch& launch);

/// After it. Makes `trace` stand for the whole grid, if its blocks loop for different lengths.
void allow_for_uneven_work(Kernel& kernel, const sim::Launch& launch, timing::LaunchTrace& trace);

/// The microseconds in which the pinned memory that a launch uses in place crosses the bus, once
/// for each sampled block that uses it.
double time_on_bus(const sim::Launch& launch, const sim::Outcome& outcome);

}  // namespace warpwise::device
