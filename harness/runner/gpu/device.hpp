/// @file
/// Finds the card and its limits.
#pragma once

#include <cuda_runtime_api.h>

#include "report/measurement.hpp"

namespace warpwise::gpu {

/// Starts CUDA on the first visible card. Throws NoDevice if there is none that works.
void open_device();

/// One of the card's attributes.
int attribute(cudaDeviceAttr which);

/// The card's name, free memory and peaks.
Device describe_device();

}  // namespace warpwise::gpu
