// The parts of the simulated card that need no kernel, most of them against a plainer model.
#include <bitset>
#include <random>

#include "device/allowance.hpp"
#include "device/schedule.hpp"
#include "grader/program/nvcc_flags.hpp"
#include "helpers.hpp"
#include "ptx/linker.hpp"
#include "sim/block_plan.hpp"
#include "sim/instructions/float_rules.hpp"
#include "sim/instructions/quick_floats.hpp"
#include "support/text.hpp"
#include "timing/host_costs.hpp"

namespace warpwise {
namespace {

using device::Likeness;

constexpr std::size_t kAddresses = 9000;
using Bits = std::bitset<kAddresses>;

Bits bits_of(const sim::Ranges& ranges) {
  Bits bits;
  std::uint64_t last_end = 0;
  for (const auto [begin, end] : ranges.all()) {
    EXPECT_TRUE(begin < end && (last_end == 0 || begin > last_end));
    last_end = end;
    for (std::uint64_t at = begin; at < end; ++at) bits.set(at);
  }
  return bits;
}

TEST(Ranges, AgreeWithSetsOfBits) {
  std::mt19937 random(1);
  const auto draw = [&] {
    sim::ByteSet bytes;
    Bits bits;
    for (auto count = random() % 60; count > 0; --count) {
      const std::size_t start = random() % (kAddresses - 200);
      const auto length = static_cast<unsigned>(random() % 200);
      bytes.add(start, length);
      for (unsigned i = 0; i < length; ++i) bits.set(start + i);
    }
    return std::pair(bytes.ranges(), bits);
  };
  for (int round = 0; round < 200; ++round) {
    auto [one, one_bits] = draw();
    const auto [other, other_bits] = draw();
    ASSERT_EQ(bits_of(one), one_bits);
    EXPECT_EQ(bits_of(one.shared_with(other)), one_bits & other_bits);
    sim::Ranges both = one;
    both.add(other);
    EXPECT_EQ(bits_of(both), one_bits | other_bits);
    one.remove(other);
    EXPECT_EQ(bits_of(one), one_bits & ~other_bits);
  }
}

TEST(Batch, ThatIsFinishedHasEveryBlockOnceAndWatchesItsSample) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    const std::uint64_t blocks = 1 + random() % 500;
    const sim::Batch batch{
        .first = 7, .covers = blocks, .size = blocks, .watched = 1 + random() % blocks};
    std::uint64_t weights = 0;
    std::uint64_t watched = 0;
    for (std::uint64_t i = 0; i < blocks; ++i) {
      EXPECT_EQ(batch[i].index, 7 + i);
      weights += batch[i].weight;
      watched += batch[i].weight > 0 ? 1 : 0;
    }
    EXPECT_EQ(weights, blocks);
    EXPECT_EQ(watched, batch.watched);
  }
}

TEST(Schedule, OrdersTheDefaultStreamWithBlockingOnesOnly) {
  device::Schedule schedule;
  device::Stream& blocking = schedule.add_stream(true);
  device::Stream& apart = schedule.add_stream(false);
  schedule.add(blocking, {device::Engine::kToCard, 100});
  schedule.add(apart, {device::Engine::kToHost, 500});
  EXPECT_EQ(schedule.add(schedule.default_stream(), {.duration = 10}), blocking.end.time);
  schedule.wait_for(schedule.default_stream().end);
  EXPECT_EQ(schedule.host().count(blocking.number), 1);
  EXPECT_EQ(schedule.host().count(apart.number), 0);
  EXPECT_LT(schedule.now(), apart.end.time);
}

TEST(Schedule, LetsSmallKernelsShareTheCardAndMakesLargeOnesTakeTurns) {
  for (const auto& [share, total] : {std::pair{1., 4000.}, {0.01, 1000.}}) {
    device::Schedule schedule;
    for (int i = 0; i < 4; ++i)
      schedule.add(schedule.add_stream(true), {.duration = 1000, .share = share});
    EXPECT_NEAR(schedule.end_of_all().time, total, 50);
  }
}

TEST(Schedule, SlowsCopiesThatMeetAlikeInWhicheverOrderTheyAreQueued) {
  const auto total = [](int at_a_time) {
    device::Schedule schedule;
    device::Stream& up = schedule.add_stream(true);
    device::Stream& down = schedule.add_stream(true);
    for (int first = 0; first < 16; first += at_a_time) {
      for (int i = 0; i < at_a_time; ++i) schedule.add(up, {device::Engine::kToCard, 100});
      for (int i = 0; i < at_a_time; ++i) schedule.add(down, {device::Engine::kToHost, 100});
    }
    return schedule.end_of_all().time;
  };
  EXPECT_NEAR(total(1), 1600 * timing::kBothWays, 20);
  EXPECT_NEAR(total(16), 1600 * timing::kBothWays, 20);
}

TEST(Batch, OfBlocksThatMayWaitLeavesNoGaps) {
  const sim::Batch batch{.first = 9, .covers = 1000, .size = 7, .is_dense = true};
  std::uint64_t weight = 0;
  for (std::uint64_t i = 0; i < batch.size; ++i) {
    EXPECT_EQ(batch[i].index, 9 + i);
    weight += batch[i].weight;
  }
  EXPECT_EQ(weight, 1000U);
}

TEST(Allowance, EndsAnyLoopAndAlwaysLeavesALookAtANewKernel) {
  for (const std::uint64_t work : {10U, 100'000U, 50'000'000U}) {
    device::Allowance allowance(1);
    device::Spending spending;
    for (; !allowance.is_used_up(); ++spending.calls) {
      ASSERT_LT(spending.calls, 3'000'000);
      const Handling handling = allowance.choose(spending, work, Likeness::kOldArguments);
      if (handling != Handling::kSkipped)
        allowance.charge(spending, work, handling == Handling::kWatched ? work : 0);
      allowance.charge_call();
    }
    EXPECT_EQ(allowance.choose({}, work, Likeness::kNewArguments), Handling::kWatched);
    EXPECT_GT(allowance.limits({}, 0, Likeness::kNewArguments).sample, 0);
  }
}

// Launches the same kernel again and again, and returns how many of them ran.
int run_timing_loop(device::Allowance& allowance, int launches, std::uint64_t work,
                    bool uses_one_core = false) {
  device::Spending spending{.uses_one_core = uses_one_core};
  int ran = 0;
  for (int i = 0; i < launches; ++i, ++spending.calls) {
    const Handling handling = allowance.choose(spending, work, Likeness::kSameAgain);
    if (handling == Handling::kSkipped) {
      allowance.note_left_out(spending, work);
      continue;
    }
    allowance.charge(spending, work, handling == Handling::kWatched ? work : 0);
    ++ran;
  }
  return ran;
}

TEST(Allowance, KeepsRoomForAFirstLaunchAndKnowsWhatWouldHaveBeenEnough) {
  const auto run_benchmarks = [](device::Allowance& allowance) {
    int ran = 0;
    for (const unsigned millions : {1U, 8U, 20U, 20U})
      ran += run_timing_loop(allowance, 50, millions * 1'000'000ULL);
    return ran;
  };
  device::Allowance usual(1);
  EXPECT_EQ(usual.enough_scale(), 0);
  EXPECT_LT(run_benchmarks(usual), 200);
  EXPECT_GE(usual.limits({}, 0, Likeness::kNewArguments).finish, 400'000'000);

  device::Allowance enough(usual.enough_scale());
  EXPECT_EQ(run_benchmarks(enough), 200);
  device::Allowance half(usual.enough_scale() / 2);
  EXPECT_LT(run_benchmarks(half), 200);
}

TEST(Allowance, ChargesForOneCoreForCopiesAndOnceForFreshPages) {
  const auto launches_after = [](const auto& spend, bool uses_one_core = false) {
    device::Allowance allowance(1);
    spend(allowance);
    return run_timing_loop(allowance, 1000, 1'000'000, uses_one_core);
  };
  const auto nothing = [](device::Allowance&) {};
  const int usual = launches_after(nothing);
  EXPECT_NEAR(launches_after(nothing, true), usual / 2., 20);
  EXPECT_LT(launches_after([](auto& allowance) { allowance.charge_bytes(10ULL << 30); }),
            usual - 100);

  sim::Memory memory;
  const sim::Allocation& array = memory.allocate(sim::Allocation::Kind::kDevice, 2ULL << 30);
  const auto write = [&](int times) {
    return launches_after([&](device::Allowance& allowance) {
      for (int i = 0; i < times; ++i) allowance.charge_pages(array, array.size);
    });
  };
  EXPECT_LT(write(1), usual - 100);
  EXPECT_EQ(write(5), write(1));
}

constexpr sim::Format kFloat{8, 23};
constexpr sim::Format kHalf{5, 10};

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

// Most draws are at the edges: of flushing, of overflow, and of rounding.
TEST(QuickFloats, GiveTheBitsOfTheGeneralRules) {
  constexpr std::array kExponents = {0U, 1U, 2U, 24U, 63U, 64U, 126U, 127U, 128U, 253U, 254U, 255U};
  std::mt19937 random(3);
  const auto draw = [&] {
    const auto bits = static_cast<std::uint32_t>(random());
    const std::array fractions = {0U, bits % 4, 0x7FFFFF - bits % 4, bits & 0x7FFFFF};
    const std::uint32_t exponent = kExponents[random() % kExponents.size()];
    return std::bit_cast<float>((bits & 1U << 31) | exponent << 23 | fractions[random() % 4]);
  };
  const sim::FloatRules rules{.flushes = true};
  const auto read = [&](float value) { return rules.read(bits_of(value), kFloat); };
  const auto sum = [](double x, double y) {
    return sim::sum_to_odd(x, y, sim::Rounding::kNearest);
  };
  namespace quick = sim::quick;
  for (int round = 0; round < 200'000; ++round) {
    const auto [a, b, c] = std::array{draw(), draw(), draw()};
    const auto [x, y, z] = std::array{read(a), read(b), read(c)};
    for (const auto& [got, exact] :
         {std::pair{quick::flushed_sum(a, b), sum(x, y)},
          {quick::flushed_difference(a, b), sum(x, -y)},
          {quick::flushed_result(x * y), x * y},
          {quick::flushed_fused(a, b, c), sum(x * y, z)},
          {quick::flushed_result(quick::power_of_two(quick::flushed(a))), std::exp2(x)},
          {quick::flushed_rough_quotient(a, b),
           std::abs(y) > 0x1p126 ? x * std::copysign(0, y) : x / y}})
      ASSERT_EQ(bits_of(got), rules.write(exact, kFloat))
          << std::hexfloat << a << ' ' << b << ' ' << c;
  }
}

TEST(QuickFloats, PreferANumberToNanAndOrderTheZeros) {
  const std::array rising = {-INFINITY, -3.F, -0x1p-140F, -0.F, 0.F, 0x1p-140F, 3.F, INFINITY};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j) {
      EXPECT_EQ(bits_of(sim::quick::extreme<true>(rising[i], rising[j])),
                bits_of(rising[std::max(i, j)]));
      EXPECT_EQ(bits_of(sim::quick::extreme<false>(rising[i], rising[j])),
                bits_of(rising[std::min(i, j)]));
    }
    EXPECT_EQ(bits_of(sim::quick::extreme<true>(NAN, rising[i])), bits_of(rising[i]));
    EXPECT_EQ(bits_of(sim::quick::extreme<false>(rising[i], -NAN)), bits_of(rising[i]));
  }
  EXPECT_EQ(bits_of(sim::quick::extreme<true>(NAN, -NAN)), 0x7FFFFFFF);
  EXPECT_EQ(bits_of(sim::quick::extreme<false>(NAN, -NAN)), 0x7FFFFFFF);
}

TEST(QuickFloats, RaiseTwoToEveryPowerThatAFloatCanHold) {
  for (int step = -160'000; step <= 130'000; ++step) {
    const float x = static_cast<float>(step) / 1000;
    ASSERT_NEAR(sim::quick::power_of_two(x) / std::exp2(double{x}), 1, 1e-14) << x;
  }
}

TEST(QuickFloats, ConvertEveryHalfAndEveryTieBetweenTwo) {
  for (std::uint32_t half = 0; half < 1 << 16; ++half) {
    const float value = sim::widen_half(half);
    ASSERT_EQ(bits_of(sim::quick::one_nan(value)), kFloat.narrow(kHalf.widen(half), {}));
    const float next =
        (half & 0x7FFF) == 0x7BFF ? std::copysign(65536.F, value) : sim::widen_half(half + 1);
    const std::uint32_t tie = bits_of((value + next) / 2);
    for (const std::uint32_t bits : {bits_of(value), tie - 1, tie, tie + 1, half << 16}) {
      const auto near = std::bit_cast<float>(bits);
      ASSERT_EQ(sim::quick::nearest_half(near), kHalf.narrow(near, {})) << std::hexfloat << near;
    }
  }
}

TEST(NvccFlags, AreTakenOutInEachWayThatPeopleWriteThem) {
  std::vector<std::string> arguments = words(
      "a.cu -lineinfo -lm -l z,cublas -O3 -std c++14 --json -o b.cpp -gencode "
      "arch=compute_80,code=sm_80 "
      "-DX=1 -D -O2 --use_fast_math -Xcompiler=-fopenmp,-O1 -maxrregcount 32 -dc --wrok");
  const NvccFlags flags = take_nvcc_flags(arguments);
  EXPECT_THAT(arguments,
              ElementsAre("a.cu", "--json", "-o", "b.cpp", "-DX=1", "-D", "-O2", "--wrok"));
  EXPECT_THAT(flags.link, ElementsAre("-lm", "-lz", "-fopenmp"));
  EXPECT_THAT(flags.compile, ElementsAre("--use_fast_math", "-Xcompiler=-fopenmp", "-Xcompiler=-O1",
                                         "-maxrregcount=32"));
  EXPECT_EQ(flags.standard, "c++14");
  EXPECT_TRUE(flags.is_relocatable);
  arguments = {"a.cu", "-std"};
  EXPECT_EQ(complaint([&] { take_nvcc_flags(arguments); }), "-std needs a value");
}

TEST(Linker, KeepsPrivateNamesApartAndSurvivesAnyCut) {
  const std::string file = R"(.version 8.0
    .target sm_90
    .address_size 64
    .extern .func far();
    .global .b8 own[2] = {1, 2};
    .weak .func shared_by_all() { .loc 1 5 0
      ld.global.u8 %r, [own]; ret; }
    .file 1 "a;b.cu"
  )";
  const ptx::Module linked = ptx::parse(ptx::link({file, file + ".visible .func far() { ret; }"}));
  ASSERT_EQ(linked.variables.size(), 2);
  EXPECT_NE(linked.variables[0].name, linked.variables[1].name);
  EXPECT_EQ(linked.functions.size(), 2);
  EXPECT_EQ(linked.files.size(), 2);
  for (std::size_t cut = 0; cut < file.size(); ++cut)
    EXPECT_THAT(ptx::link({file, file.substr(0, cut)}), HasSubstr("shared_by_all"));
}

}  // namespace
}  // namespace warpwise
