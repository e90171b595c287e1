// Holds the dry run's shortcut to running every block, on random index arithmetic.
#include "sampling/dry_run.hpp"

#include <fmt/format.h>

#include <cstring>
#include <numeric>
#include <random>

#include "helpers.hpp"
#include "sampling/block_strides.hpp"
#include "sampling/slice.hpp"
#include "sim/hoisting.hpp"

namespace warpwise::sampling {
namespace {

using Kind = sim::Allocation::Kind;

constexpr std::uint64_t kCells = 4000;

// %r0 is the thread's column in the grid, and %r1 its block's row.
class IndexKernel {
 public:
  IndexKernel(const std::string& body, sim::Dim3 grid, Kind other = Kind::kDevice)
      : out_(memory_.allocate(Kind::kDevice, 4 * kCells)),
        other_(memory_.allocate(other, kCells)),
        image_(ptx::parse(R"(.entry k(.param .u64 out, .param .u64 other) {
          .reg .b32 %r<6>, %turns; .reg .b64 %out, %other, %wide, %to; .reg .pred %p, %q;
          ld.param.u64 %out, [out]; ld.param.u64 %other, [other];
          mov.u32 %r1, %ctaid.y; mov.u32 %r2, %ctaid.x;
          mov.u32 %r3, %tid.x; mad.lo.s32 %r0, %r2, 64, %r3; mov.u32 %r4, %r0; mov.u32 %r5, %r3;
          setp.lt.u32 %p, %r3, 9;)" +
                          body + "}"),
               memory_),
        slice_(slice_stores(sim::decode(image_, image_.module().functions.front())).value()),
        launch_{slice_,
                memory_,
                grid,
                {40, 1, 1},
                0,
                std::vector<std::byte>(16),
                {1 << 24, 0, 1 << 20, 2}} {
    sim::hoist_invariants(slice_);
    std::memcpy(launch_.parameters.data(), &out_.address, 8);
    std::memcpy(launch_.parameters.data() + 8, &other_.address, 8);
  }

  // All that a dry run finds, as text.
  std::string dry(Shortcut shortcut) {
    ShadowMemory shadow(memory_, {});
    shadow.of(out_).wanted.add({4 * 777, 4});
    AllocationUses uses;
    for (const sim::Allocation* array : {&out_, &other_}) uses.try_emplace(array, *array, shadow);
    std::vector<std::uint64_t> blocks(launch_.clusters());
    std::iota(blocks.begin(), blocks.end(), 0);
    blocks.erase(blocks.begin() + 11);
    const DryRun found = dry_run(launch_, slice_, blocks, uses, shortcut);
    std::string text = fmt::format("complete {}\n", found.is_complete);
    for (const sim::Fault& fault : found.outcome.faults) text += fault.message + '\n';
    if (!found.is_complete) return text;
    text += fmt::format("overlaps {}, work {}\n", found.overlaps, found.outcome.work);
    for (const DryRun::Part part : found.parts)
      text += fmt::format("{}{} ", part.bytes, part.is_wanted ? "!" : "");
    for (const auto& [array, use] : uses) {
      use.pending.each_run({0, array->size}, true, [&](ByteRange run) {
        text += fmt::format("\n{} + {}", run.start, run.bytes);
      });
    }
    return text;
  }

  std::uint64_t reach_of(std::uint64_t first) {
    struct Follower final : sim::Observer {
      explicit Follower(std::optional<BlockStrides>& to) : strides(to) {}
      void on_block(sim::Block& block) override { strides.emplace(block, 1000); }
      void on_instruction(const sim::Event& event) override { strides->follow(event); }
      std::optional<BlockStrides>& strides;
    };
    std::optional<BlockStrides> strides;
    ObserverPerCluster factory([&] { return std::make_unique<Follower>(strides); });
    sim::run_chosen(launch_, factory, {{first}, 1});
    return strides.value().reach();
  }

 private:
  sim::Memory memory_;
  sim::Allocation& out_;
  sim::Allocation& other_;
  sim::Image image_;
  sim::Program slice_;
  sim::Launch launch_;
};

constexpr const char* kStore = "mad.wide.u32 %to, %r4, 4, %out; @%q st.global.u32 [%to], 1;";

TEST(BlockStrides, ReachAsFarAsTheNextBlockThatDiffers) {
  const auto reach = [](const std::string& start, std::uint64_t block = 0) {
    return IndexKernel(start + kStore, {100, 2, 1}).reach_of(block);
  };
  EXPECT_EQ(reach("setp.lt.s32 %q, %r0, 1000;"), 15U);      // up to the guard
  EXPECT_EQ(reach("setp.lt.s32 %q, %r0, 1000;", 16), 83U);  // to the end of the row
  EXPECT_EQ(reach("setp.lt.s32 %q, %r0, 99999;"), 61U);     // to the end of the array
  EXPECT_EQ(reach("add.s32 %r5, %r0, 0x7FFFFF00; setp.gt.s32 %q, %r5, 0;"), 3U);  // until it wraps
  EXPECT_EQ(reach("shl.b32 %r5, %r2, 6; or.b32 %r4, %r5, %r3; setp.lt.s32 %q, %r4, 1000;"), 15U);
  EXPECT_EQ(reach("rem.u32 %r4, %r2, 12; setp.lt.s32 %q, %r4, 1000;", 13), 10U);
  EXPECT_EQ(reach("and.b32 %r4, %r2, 7; setp.lt.s32 %q, %r4, 1000;", 13), 2U);
  EXPECT_EQ(reach("mul.lo.s32 %r4, %r2, %r2; setp.lt.s32 %q, %r4, 1000;"), 0U);
  // The product takes the place of its factor, which is then not known.
  EXPECT_EQ(reach("mov.u32 %r4, 3; mul.lo.s32 %r4, %r4, %r2; setp.lt.s32 %q, %r4, 9;"), 0U);
}

std::string random_step(std::mt19937& random) {
  const auto one_of = [&](const std::vector<std::string>& all) {
    return all[random() % all.size()];
  };
  const auto any_register = [&] { return fmt::format("%r{}", random() % 6); };
  const std::string to = fmt::format("%r{}", 4 + random() % 2);
  const std::string a = any_register();
  const std::string number = one_of({"0", "1", "2", "3", "5", "31", "32", "63", "64", "700", "1984",
                                     "-1", "-64", "-900", "0x7FFFFC00", "0x04000000"});
  const std::string b = random() % 3 == 0 ? any_register() : number;
  const std::string sign = one_of({"s", "u"});
  const std::string guard = one_of({"", "", "", "@%p ", "@!%p "});
  const std::string relation = one_of({"lt", "le", "gt", "ge", "eq", "ne"});
  return guard +
         one_of({fmt::format(
                     "{}.{}32 {}, {}, {};",
                     one_of({"add", "sub", "mul.lo", "mul.hi", "min", "max", "div", "rem", "shr"}),
                     sign, to, a, b),
                 fmt::format("{}.b32 {}, {}, {};", one_of({"and", "or", "xor", "shl"}), to, a, b),
                 fmt::format("{}.s32 {}, {}, {};", one_of({"add", "sub"}), to, b, a),
                 fmt::format("mad.lo.s32 {}, {}, {}, {};", to, a, b, any_register()),
                 fmt::format("not.b32 {}, {};", to, a), fmt::format("neg.s32 {}, {};", to, a),
                 fmt::format("selp.b32 {}, {}, {}, %p;", to, a, b),
                 fmt::format("setp.{}.{}32 %p, {}, {};", relation, sign, a, b),
                 fmt::format("mul.wide.{0}32 %wide, {1}, {2}; setp.{3}.{0}64 %p, %wide, {4};", sign,
                             a, b, relation, number),
                 fmt::format("cvt.{0}64.{0}32 %wide, {1}; shr.{0}64 %wide, %wide, {2}; cvt.u32.u64 "
                             "{3}, %wide;",
                             sign, a, one_of({"0", "1", "6", "26"}), to)});
}

std::string random_body(std::mt19937& random) {
  std::string body;
  const bool loops = random() % 4 == 0;
  if (loops) body += "mov.u32 %turns, 0; AGAIN:";
  for (auto steps = 1 + random() % 4; steps > 0; --steps) body += random_step(random) + '\n';
  if (random() % 4 == 0) body += "@%p bra SKIP;" + random_step(random) + "SKIP:";
  // A few go past the end of the array.
  body += fmt::format("setp.lt.u32 %q, %r4, {};", kCells + (random() % 8 == 0 ? 100 : 0));
  if (random() % 2 == 0) body += "and.pred %q, %q, %p;";
  body += kStore;
  if (random() % 3 == 0) {
    constexpr std::array kOthers = {
        "1, %out; @%q st.global.u8 [%to], 1;", "2, %other; @%q st.u16 [%to], 1;",
        "4, %other; @%q red.global.add.u32 [%to], 1;", "0, %other; @%q st.u32 [%to], 1;",
        "8, %out; @%q st.global.v2.u32 [%to], {1, 2};"};
    body += "setp.lt.u32 %q, %r5, 999; mad.wide.u32 %to, %r5, ";
    body += kOthers[random() % kOthers.size()];
  }
  if (loops) body += "add.s32 %turns, %turns, 1; setp.lt.s32 %q, %turns, 3; @%q bra AGAIN;";
  return body;
}

TEST(DryRun, FindsTheSameWithItsShortcutAsWithout) {
  std::mt19937 random(1);
  int shortened = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string body = random_body(random);
    IndexKernel kernel(body, trial % 8 == 0 ? sim::Dim3{1, 20, 2} : sim::Dim3{70, 2, 1},
                       trial % 3 == 0 ? Kind::kConstant : Kind::kDevice);
    ASSERT_EQ(kernel.dry(Shortcut::kStrides), kernel.dry(Shortcut::kNone)) << body;
    shortened += kernel.reach_of(1) > 0 ? 1 : 0;
  }
  EXPECT_GT(shortened, 1000);
}

}  // namespace
}  // namespace warpwise::sampling
