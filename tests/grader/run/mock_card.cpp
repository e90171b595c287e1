// Stands in for warpwise-gpu-runner, on a card in exclusive-process mode. The card is a lock on the
// file that MOCK_CARD names. If that file has a line in it, every call stops with that fault.
// Each request is added to the file beside it whose name ends in .calls.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "report/protocol.hpp"

namespace warpwise {
namespace {

bool tell(const Reply& reply) {
  const std::string line = encode(reply) + '\n';
  return ::write(kRunnerChannel, line.data(), line.size()) > 0;
}

bool take_request(const std::string& card) {
  std::ofstream log(card + ".calls", std::ios::app);
  char next = 0;
  while (::read(kRunnerChannel, &next, 1) == 1 && log.put(next) && next != '\n') continue;
  return next == '\n';
}

void play_card(const char* card) {
  if (::flock(::open(card, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) != 0) {
    tell({.kind = Reply::Kind::kNoDevice, .message = kCardIsTaken});
    return;
  }
  Reply called{.kind = Reply::Kind::kCalled};
  std::getline(std::ifstream(card), called.report.device_fault);
  tell({.kind = Reply::Kind::kReady, .device = {.name = "Mock", .architecture = 86}});
  while (take_request(card)) tell(called);
}

}  // namespace
}  // namespace warpwise

int main() {
  if (const char* card = std::getenv("MOCK_CARD")) warpwise::play_card(card);
}
