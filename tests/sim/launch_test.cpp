// Holds the simulator's short cuts to the plain way of running a kernel, on kernels in PTX.
#include "sim/launch.hpp"

#include <fmt/format.h>

#include <cstring>
#include <random>

#include "helpers.hpp"
#include "sim/hoisting.hpp"

namespace warpwise::sim {
namespace {

constexpr unsigned kBlocks = 600;
constexpr unsigned kThreads = 128;

// %i is the thread's number in the grid, %x its input, and %to points to its own output.
constexpr std::string_view kStart = R"(.entry k(.param .u64 in, .param .u64 out) {
  .reg .b32 %i, %x, %r<200>; .reg .b64 %in, %out, %to, %d<200>; .reg .pred %p<200>;
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %tid.x; mad.lo.s32 %i, %r0, 128, %r1;
  mad.wide.u32 %to, %i, 4, %in; ld.global.u32 %x, [%to]; mad.wide.u32 %to, %i, 4, %out;
)";

class Nobody final : public ObserverFactory {
 public:
  void restart(bool /*in_order*/) override {}
  std::vector<Observer*> new_observers(unsigned /*rank*/) override { return {}; }
};

struct Way {
  unsigned threads = 1;
  bool defers_atomics = false;
  bool shares_places = true;
  unsigned blocks = kBlocks;
  bool is_guarded = true;
  bool hoists = false;
};

struct Ran {
  std::vector<std::uint32_t> output;
  bool needs_order;
};

void give_each_register_its_own_place(Program& program) {
  const auto move_home = [](Slot& slot) { slot.place = slot.offset; };
  for (Op& op : program.ops) {
    move_home(op.guard);
    std::ranges::for_each(op.sources, move_home);
    std::ranges::for_each(op.results, move_home);
  }
  program.stored_bytes = program.register_bytes;
}

// The inputs are floats of many sizes, so that their sum depends on its order.
Ran run_kernel(const std::string& body, Way way) {
  const std::size_t cells = std::size_t{way.blocks} * kThreads;
  Memory memory;
  Allocation& in = memory.allocate(Allocation::Kind::kDevice, 4 * cells);
  Allocation& out = memory.allocate(Allocation::Kind::kDevice, 4 * cells);
  std::mt19937 random(1);
  std::generate_n(reinterpret_cast<float*>(in.data(in.address)), cells,
                  [&] { return std::lognormal_distribution<float>(0, 4)(random); });
  in.mark_written(in.address, in.size);
  out.fill(out.address, out.size, std::byte{0});

  const Image image(ptx::parse(std::string(kStart) + body + "}"), memory);
  Program program = decode(image, image.module().functions.front());
  if (!way.shares_places) give_each_register_its_own_place(program);
  if (way.hoists) hoist_invariants(program);
  Launch launch{program,
                memory,
                {way.blocks, 1, 1},
                {kThreads, 1, 1},
                0,
                std::vector<std::byte>(16),
                {.whole = 100'000'000, .block = 1'000'000, .threads = way.threads}};
  launch.may_defer_atomics = way.defers_atomics;
  std::memcpy(launch.parameters.data(), &in.address, 8);
  std::memcpy(launch.parameters.data() + 8, &out.address, 8);
  Nobody nobody;
  const Outcome outcome =
      way.is_guarded ? run(launch, nobody) : run_unwatched(launch, {.work = 1'000'000});
  EXPECT_THAT(outcome.faults, IsEmpty()) << body;
  const auto* words = reinterpret_cast<const std::uint32_t*>(out.data(out.address));
  return {{words, words + cells}, outcome.needs_order};
}

// Enough instructions that the blocks are worth the host's threads.
constexpr const char* kIdles =
    "mov.u32 %r9, 0; IDLE: add.s32 %r9, %r9, 1; setp.lt.s32 %p9, %r9, 20; @%p9 bra IDLE;";

void expect_the_same_as_in_order(const std::string& body, bool needs_order) {
  const Ran in_order = run_kernel(kIdles + body, {});
  ASSERT_TRUE(in_order.needs_order);
  for (const unsigned threads : {1U, 5U}) {
    const Ran deferred = run_kernel(kIdles + body, {threads, true});
    EXPECT_TRUE(deferred.output == in_order.output) << body;
    EXPECT_EQ(deferred.needs_order, needs_order) << body;
  }
}

TEST(DeferredAtomics, GiveTheBitsThatBlocksInOrderWould) {
  for (const char* body :
       {"atom.global.add.f32 %r2, [%out], %x;", "atom.global.exch.b32 %r2, [%out], %i;",
        "and.b32 %r2, %x, 255; mad.wide.u32 %to, %r2, 4, %out; red.global.add.u32 [%to], 1;",
        "atom.global.add.u32 %r2, [%out], %i; atom.global.xor.b32 %r3, [%out], %x;",
        "cvt.u64.u32 %d0, %x; atom.add.u64 %d1, [%out], %d0;"})
    expect_the_same_as_in_order(body, false);
}

// Those that commute are combined first, which must not let one pass another that does not.
TEST(DeferredAtomics, OfRandomKindsOnAFewWordsGiveWhatBlocksInOrderWould) {
  constexpr std::array kKinds = {"add.u32", "min.s32", "max.u32", "xor.b32", "or.b32",  "inc.u32",
                                 "add.f32", "add.u64", "min.s64", "and.b64", "max.s32", "add.s32"};
  std::mt19937 random(5);
  for (int trial = 0; trial < 20; ++trial) {
    // Words that are 8,192 bytes apart compete for one partial result.
    std::string body = "mul.lo.s32 %r2, %x, 77777; mul.wide.s32 %d0, %r2, 99999;";
    for (int i = 0; i < 4; ++i) {
      const std::string_view kind = kKinds[random() % kKinds.size()];
      const bool is_wide = kind.ends_with("64");
      body += fmt::format(
          "and.b32 %r3, %x, {}; mad.wide.u32 %to, %r3, 1, %out; red.global.{} [%to], {};",
          is_wide ? 0x2008 : 0x200C, kind, is_wide ? "%d0" : "%r2");
    }
    const Way way{.threads = 3, .defers_atomics = true, .blocks = 90};
    ASSERT_TRUE(run_kernel(kIdles + body, way).output == run_kernel(body, {.blocks = 90}).output)
        << body;
  }
}

TEST(DeferredAtomics, AreDoneInTimeWhenABlockHasMoreThanCanWait) {
  const std::string body = R"(mov.u32 %r3, 0; AGAIN: red.global.add.f32 [%out], %x;
    add.s32 %r3, %r3, 1; setp.lt.s32 %p0, %r3, 2500; @%p0 bra AGAIN;)";
  EXPECT_TRUE(run_kernel(body, {.threads = 3, .defers_atomics = true, .blocks = 6}).output ==
              run_kernel(body, {.blocks = 6}).output);
}

TEST(DeferredAtomics, AreSeenByTheirOwnBlockWhereNothingGuardsIt) {
  const std::string body = R"(mad.wide.u32 %d0, %r0, 512, %out; red.global.add.u32 [%d0], %i;
    bar.sync 0; ld.global.u32 %r2, [%d0]; bar.sync 0; add.s32 %r2, %r2, 1; st.global.u32 [%to], %r2;)";
  EXPECT_TRUE(
      run_kernel(body, {.threads = 5, .defers_atomics = true, .is_guarded = false}).output ==
      run_kernel(body, {}).output);
}

TEST(DeferredAtomics, GiveWayToOrderWhereItCouldShow) {
  const std::string counts = "red.global.add.u32 [%out], 1; setp.eq.s32 %p0, %i, 70000;";
  expect_the_same_as_in_order(
      counts + "@%p0 ld.global.u32 %r2, [%out]; @%p0 st.global.u32 [%to], %r2;", true);
  expect_the_same_as_in_order(counts + "@%p0 st.global.u32 [%out], 7;", true);
  expect_the_same_as_in_order("atom.global.add.u32 %r2, [%out], 1; st.global.u32 [%to], %r2;",
                              true);
  expect_the_same_as_in_order("red.global.cta.add.u32 [%out], 1;", true);
  // This sum overflows after block 0.
  expect_the_same_as_in_order("red.global.add.f32 [%out], 0f7A000000;", true);
}

// Arithmetic on earlier values, with guards, shuffles, and branches that part a warp's lanes.
std::string random_body(std::mt19937& random) {
  std::string body = "mov.u32 %r2, %x; mov.u32 %r3, 0; AGAIN:";
  std::vector<std::pair<unsigned, unsigned>> labels;  // where each goes, and its number
  unsigned next = 4;
  for (; next < 120; ++next) {
    for (const auto& [place, label] : labels)
      body += place == next ? fmt::format("L{}:", label) : "";
    const auto earlier = [&] { return next - 1 - random() % (random() % 8 == 0 ? next : 3); };
    const auto a = earlier();
    const auto b = earlier();
    const std::string test =
        fmt::format("and.b32 %r199, %r{}, 4; setp.eq.s32 %p{}, %r199, 0; @%p{} ", a, next, next);
    switch (random() % 8) {
      case 0:
        labels.emplace_back(std::min(next + 1 + static_cast<unsigned>(random() % 9), 119U), next);
        if (next < 119) body += test + fmt::format("bra L{};", next);
        break;
      case 1:
        body += test + fmt::format("add.s32 %r{}, %r{}, %i;", next, b);
        break;
      case 2:
        body += fmt::format(
            "mul.wide.u32 %d{0}, %r{1}, 2654435761; shr.u64 %d199, %d{0}, 17;"
            "cvt.u32.u64 %r{0}, %d199;",
            next, a);
        break;
      case 3:
        body += fmt::format("activemask.b32 %r198; shfl.sync.bfly.b32 %r{}, %r{}, 1, 31, %r198;",
                            next, a);
        break;
      default:
        body += fmt::format("mad.lo.s32 %r{}, %r{}, 31, %r{};", next, a, b);
    }
    if (random() % 3 == 0) body += fmt::format("mad.lo.s32 %r2, %r2, 33, %r{};", next);
  }
  return body +
         "add.s32 %r3, %r3, 1; setp.lt.s32 %p0, %r3, 3; @%p0 bra AGAIN; st.global.u32 [%to], %r2;";
}

TEST(RegisterPlaces, ChangeNoResultOfARandomKernel) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    const std::string body = random_body(random);
    ASSERT_TRUE(run_kernel(body, {.blocks = 2}).output ==
                run_kernel(body, {.shares_places = false, .blocks = 2}).output)
        << body;
  }
}

TEST(Hoisting, ChangesNoResultOfARandomKernel) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 100; ++trial) {
    // With the thread's number in its block for its input, much is the same in every block.
    const std::string body =
        replaced(replaced(random_body(random), "%i;", "%r1;"), "%r2, %x", "%r2, %r1");
    ASSERT_TRUE(run_kernel(body, {.blocks = 3, .hoists = true}).output ==
                run_kernel(body, {.blocks = 3}).output)
        << body;
  }
}

TEST(Hoisting, TakesWhatNeedsNoBlockNumberAndNoClock) {
  Memory memory;
  const Image image(ptx::parse(std::string(kStart) + "mov.u32 %r2, %clock; add.s32 %r3, %r1, 1;}"),
                    memory);
  Program program = decode(image, image.module().functions.front());
  hoist_invariants(program);
  std::vector<std::string> opcodes;
  opcodes.reserve(program.prologue.size());
  for (const Op& op : program.prologue) opcodes.push_back(op.origin->opcode);
  EXPECT_THAT(opcodes, ElementsAre("ld", "ld", "mov", "add"));
}

std::vector<std::uint32_t> inputs_of_two_blocks() {
  return run_kernel("st.global.u32 [%to], %x;", {.blocks = 2}).output;
}

TEST(Division, OfWordsIsTheHostsOwn) {
  const std::vector<std::uint32_t> inputs = inputs_of_two_blocks();
  for (const std::uint32_t factor : {77777U, 1U << 31}) {
    for (const std::uint32_t divisor : {1U, 3U, 641U, 0x7FFFFFFFU, 1U << 31, ~0U, ~6U}) {
      const auto results = [&](const char* instruction) {
        return run_kernel(
                   fmt::format("mul.lo.s32 %r2, %x, {}; {} %r3, %r2, {}; st.global.u32 [%to], %r3;",
                               factor, instruction, divisor),
                   {.blocks = 2})
            .output;
      };
      const std::array all = {results("div.u32"), results("rem.u32"), results("div.s32"),
                              results("rem.s32")};
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const std::uint32_t a = inputs[i] * factor;
        const std::int64_t signed_a = static_cast<std::int32_t>(a);
        const std::int64_t signed_b = static_cast<std::int32_t>(divisor);
        ASSERT_THAT(
            (std::array{all[0][i], all[1][i], all[2][i], all[3][i]}),
            ElementsAre(a / divisor, a % divisor, static_cast<std::uint32_t>(signed_a / signed_b),
                        static_cast<std::uint32_t>(signed_a % signed_b)))
            << a << " by " << divisor;
      }
    }
  }
}

// Runs, repeats, rows of a tile and lanes that go backwards each have a short cut, or nearly do.
TEST(Loads, OfRandomPatternsGetTheirOwnElements) {
  const std::vector<std::uint32_t> inputs = inputs_of_two_blocks();
  std::mt19937 random(6);
  for (int trial = 0; trial < 200; ++trial) {
    const std::array numbers = {random() % 6, random() % 40, (1UL << random() % 6) - 1,
                                random() % 3, random() % 3 == 0 ? random() % 256 : 0};
    const auto [shift, pitch, within, step, flipped] = numbers;
    const std::vector<std::uint32_t> loaded =
        run_kernel(
            fmt::format("shr.u32 %r2, %i, {}; mul.lo.s32 %r2, %r2, {}; and.b32 %r3, %i, {};"
                        "mad.lo.s32 %r2, %r3, {}, %r2; xor.b32 %r2, %r2, {}; and.b32 %r2, %r2, 255;"
                        "mad.wide.u32 %d0, %r2, 4, %in; ld.global.u32 %r4, [%d0]; st.global.u32 "
                        "[%to], %r4;",
                        shift, pitch, within, step, flipped),
            {.blocks = 2})
            .output;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      ASSERT_EQ(loaded[i], inputs[(((i >> shift) * pitch + (i & within) * step) ^ flipped) % 256])
          << trial;
  }
}

TEST(RegisterPlaces, AreFewInAnUnrolledLoop) {
  std::string body;
  for (int i = 2; i < 200; ++i) body += fmt::format("mad.lo.s32 %r{}, %r{}, 3, %x;", i, i - 1);
  Memory memory;
  const Image image(ptx::parse(std::string(kStart) + body + "}"), memory);
  EXPECT_LT(decode(image, image.module().functions.front()).stored_bytes, 16 * kSlotBytes);
}

}  // namespace
}  // namespace warpwise::sim
