/// @file
/// Leaves out of a preprocessed CUDA file the toolkit's declarations that it cannot be using.
/// Reading those is most of nvcc's work on an exercise. `warpwise-prune` is a program round this.
#pragma once

#include <string>
#include <string_view>

namespace warpwise::prune {

/// `before` is the headers that nvcc puts before every file, and `own` the rest, both preprocessed.
/// Returns the two joined, with every line in its place. What may go is a declaration
/// from `before`, or from a header beside its `cuda_runtime.h`, whose name no remaining text has.
/// `later` counts as such text: it is the code that nvcc will add.
std::string prune(std::string_view before, std::string_view own, std::string_view later);

/// Whether `own` has the word `std`, other than in the system's headers and the toolkit's `cuda_*`.
/// If not, no function of the standard library's can take the place of one that it calls.
bool names_standard_library(std::string_view own);

}  // namespace warpwise::prune
