/// @file
/// Leaves out of a preprocessed CUDA file the toolkit's declarations that it cannot be using.
/// Reading those is most of nvcc's work on an exercise. `warpwise-prune` is a program round this.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace warpwise::prune {

/// `before` is the headers that nvcc puts before every file, and `own` the rest, both preprocessed.
/// Returns the two joined, with every line in its place. What may go is a declaration
/// from `before`, from a header beside its `cuda_runtime.h` or from the C++ library's, whose name
/// no remaining text has. `later` counts as such text: it is the code that nvcc will add. If
/// `is_own_whole`, only `before` loses anything.
std::string prune(std::string_view before, std::string_view own, std::string_view later,
                  bool is_own_whole = false);

/// Whether `own` has the word `std`, other than in the system's headers and the toolkit's C
/// headers. If not, no function of the standard library's can take the place of one that it calls.
bool names_standard_library(std::string_view own);

/// Whether one of the user's macros may have changed a toolkit's header in `own`. Then leaving out
/// a part of that could hide an error. `read` gives the text of a file that `own` was made from.
bool has_early_macro(std::string_view own,
                     const std::function<std::string(const std::string&)>& read);

}  // namespace warpwise::prune
