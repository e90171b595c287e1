#include <unistd.h>

#include "cli/commands.hpp"
#include "support/error.hpp"

namespace warpwise::cli {

void run_class_program(char** arguments) {
  ::execv((program_folder() / "warpwise-class").c_str(), arguments);
  throw UserError(
      "the commands for classes are not built. Run `make`. They need libarchive, libseccomp and "
      "OpenSSL, which docs/setup.md says how to get");
}

}  // namespace warpwise::cli
