/// @file
/// What the runtime API tells a program about the device.
#pragma once

#include "device/errors.hpp"

namespace warpwise::device {

inline constexpr int kTextureAlignment = 512;      ///< Of a texture's memory.
inline constexpr int kTexturePitchAlignment = 32;  ///< Of its rows.

/// Throws an ApiError for the number of any device but the one that there is.
inline void require_device_0(int device) {
  if (device != 0) throw ApiError{cudaErrorInvalidDevice, "the simulator has one GPU, number 0"};
}

}  // namespace warpwise::device
