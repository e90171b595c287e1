/// @file
/// Reads a shared object's symbols without loading it.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace warpwise {

/// The dynamic symbols of a program or a shared object, or those of an object file.
struct Symbols {
  std::vector<std::string> defined;    ///< What it offers.
  std::vector<std::string> undefined;  ///< What it asks for, weak symbols included.
};

/// Reads a 64-bit ELF file. Throws UserError if it is not one.
Symbols read_symbols(const Path& library);

/// Whether a compiled exercise has any global or static variable that can change, on the host or
/// on the device. Those that nvcc and the C++ runtime add do not count.
bool has_own_variables(const Path& library);

}  // namespace warpwise
