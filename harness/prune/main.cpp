// warpwise-prune LATER LEAN WHOLE OWN [--macros]: prints one of the two sets of headers, and then
// OWN, less what prune() leaves out. It is a program of its own so that it can run in nvcc's
// sandbox.
// --macros says that the compiler was given some on its command line.
#include <fstream>
#include <iostream>
#include <sstream>

#include "prune/prune.hpp"

namespace {

std::string contents_of(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::move(text).str();
}

}  // namespace

int main(int argc, char** argv) {
  using namespace warpwise::prune;
  if (argc < 5) return 2;
  const std::string own = contents_of(argv[4]);
  const std::string before = contents_of(argv[names_standard_library(own) ? 3 : 2]);
  std::cout << prune(before, own, contents_of(argv[1]),
                     argc > 5 || has_early_macro(own, contents_of))
            << std::flush;
  return std::cout ? 0 : 1;
}
