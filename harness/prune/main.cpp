// warpwise-prune LATER BEFORE OWN: prints the last two files as `cat` would, less what prune()
// leaves out. It is a program of its own so that it can run between nvcc's steps, in their sandbox.
#include <fstream>
#include <iostream>
#include <sstream>

#include "prune/prune.hpp"

namespace {

std::string contents_of(const char* file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return std::move(text).str();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  std::cout << warpwise::prune::prune(contents_of(argv[2]), contents_of(argv[3]),
                                      contents_of(argv[1]))
            << std::flush;
  return std::cout ? 0 : 1;
}
