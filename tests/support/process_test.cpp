#include "support/process.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include "helpers.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

constexpr Seconds kPlenty{60};

Command shell(const std::string& script) {
  return {.arguments = {"sh", "-c", script}, .with_channel = true};
}

// A killed process whose parent has gone may stay a zombie until init collects it.
bool stops_running(const std::string& id) {
  for (const Stopwatch waited; waited.elapsed() < kPlenty;) {
    std::string status;
    std::getline(std::ifstream("/proc/" + id + "/stat"), status);
    if (status.empty() || contains(status, ") Z ")) return true;
    std::this_thread::yield();
  }
  return false;
}

TEST(Process, ReportsOutputAndStatus) {
  const Finished finished = run(shell("echo out; echo err >&2; exit 7"), kPlenty);
  EXPECT_EQ(finished.output, "out\nerr\n");
  EXPECT_EQ(finished.status.code, 7);
  EXPECT_EQ(run(shell("kill -SEGV $$"), kPlenty).status.signal, SIGSEGV);
}

TEST(Process, ArgumentsAreNeverInterpreted) {
  EXPECT_EQ(run({{"echo", "$(id); a b"}}, kPlenty).output, "$(id); a b\n");
}

TEST(Process, AMissingProgramIsNamed) {
  EXPECT_THAT(complaint([] { run({{"no-such-program"}}, kPlenty); }),
              HasSubstr("cannot run no-such-program: No such file"));
}

TEST(Process, AHangAndAFloodAreStopped) {
  EXPECT_EQ(run(shell("exec >&- 2>&- 3>&-; sleep 600"), Seconds{0.05}).event,
            Child::Event::kTimeout);
  EXPECT_EQ(run({{"yes"}}, kPlenty).event, Child::Event::kFlood);
}

TEST(Process, TheChannelIsApartFromOutput) {
  Child child(shell("read line <&3; echo printed; echo \"got $line\" >&3"));
  child.send_line("hello");
  ASSERT_EQ(child.wait(kPlenty), Child::Event::kLine);
  EXPECT_EQ(child.take_line(), "got hello");
  EXPECT_EQ(child.take_output(), "printed\n");
  EXPECT_EQ(child.wait(kPlenty), Child::Event::kEnded);
}

TEST(Process, GrandchildrenEndWithTheChild) {
  std::string grandchild;
  {
    Child child(shell("sleep 600 & echo $! >&3; wait"));
    ASSERT_EQ(child.wait(kPlenty), Child::Event::kLine);
    grandchild = child.take_line();
  }
  EXPECT_TRUE(stops_running(grandchild));
}

}  // namespace
}  // namespace warpwise
