// Holds sampled launches to whole ones, on kernels that are written in PTX.
#include "sampling/sampled_launch.hpp"

#include <cstring>
#include <random>

#include "helpers.hpp"
#include "sampling/global_accesses.hpp"
#include "sampling/slice.hpp"

namespace warpwise::sampling {
namespace {

constexpr unsigned kThreads = 64;
constexpr std::uint32_t kUnwritten = ~0U;

// %i is the thread's number in the grid, and %from and %to point to its elements.
constexpr std::string_view kStart = R"(.entry k(.param .u64 in, .param .u64 out) {
  .reg .b32 %i, %r<4>; .reg .b64 %in, %out, %from, %to; .reg .pred %p;
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %tid.x; mad.lo.s32 %i, %r0, 64, %r1;
  mad.wide.u32 %from, %i, 4, %in; mad.wide.u32 %to, %i, 4, %out;
)";

constexpr const char* kCopies = "ld.global.u32 %r2, [%from]; st.global.u32 [%to], %r2;";
constexpr const char* kLoopsFirst = R"(mov.u32 %r3, 0;
  AGAIN: ld.global.u32 %r2, [%from]; add.s32 %r3, %r3, %r2; add.s32 %r1, %r1, 1;
  setp.lt.s32 %p, %r1, 70; @%p bra AGAIN; st.global.u32 [%to], %r3;)";
constexpr const char* kLeavesHoles = R"(rem.u32 %r3, %i, 97; setp.eq.s32 %p, %r3, 5; @%p bra END;
  ld.global.u32 %r2, [%from]; st.global.u32 [%to], %r2; END: ret;)";
constexpr const char* kGathers = R"(shr.u32 %r3, %i, 1; mad.wide.u32 %from, %r3, 4, %in;
  ld.global.u32 %r2, [%from]; st.global.u32 [%to], %r2;)";
constexpr const char* kAddsUp = R"(shr.u32 %r3, %i, 8; mad.wide.u32 %to, %r3, 4, %out;
  ld.global.u32 %r2, [%from]; red.global.add.u32 [%to], %r2;)";
constexpr const char* kDependsOnData = R"(ld.global.u32 %r2, [%from]; and.b32 %r3, %r2, 1;
  setp.eq.s32 %p, %r3, 0; @%p st.global.u32 [%to], %r2;)";

// Three arrays, and kernels that each read one and write the next.
class Chain {
 public:
  explicit Chain(unsigned blocks) : blocks_(blocks) {
    for (sim::Allocation*& array : arrays_) {
      array = &memory.allocate(sim::Allocation::Kind::kDevice, std::uint64_t{4} * cells());
      array->fill(array->address, array->size, std::byte{0xFF});
      array->lose_uniformity();
    }
    for (unsigned i = 0; i < cells(); ++i) cell(0, i) = i * 7 / 3;
  }

  [[nodiscard]] unsigned cells() const { return blocks_ * kThreads; }
  [[nodiscard]] const sim::Allocation& array(std::size_t which) const { return *arrays_[which]; }
  std::uint32_t& cell(std::size_t which, unsigned i) {
    return reinterpret_cast<std::uint32_t*>(array(which).data(array(which).address))[i];
  }

  sim::Program compile(const std::string& body) {
    const sim::Image& image =
        images_.emplace_back(ptx::parse(std::string(kStart) + body + "}"), memory);
    return sim::decode(image, image.module().functions.front());
  }

  void run(const char* body, std::size_t from, ShadowMemory& shadow, sim::Limits limits,
           unsigned seed) {
    const sim::Program program = compile(body);
    sim::Launch launch{
        program, memory, {blocks_, 1, 1}, {kThreads, 1, 1}, 0, std::vector<std::byte>(16), limits};
    launch.detail = sim::Detail::kValues;
    for (const std::size_t i : {0U, 1U})
      std::memcpy(launch.parameters.data() + 8 * i, &array(from + i).address, 8);
    EXPECT_THAT(run_sample(launch, slice_stores(program), shadow, seed).faults, IsEmpty());
  }

  sim::Memory memory;

 private:
  unsigned blocks_;
  std::array<sim::Allocation*, 3> arrays_{};
  std::deque<sim::Image> images_;
};

TEST(StoreSlice, LeavesOutLoadsAndLoopsThatOnlyMakeValues) {
  Chain chain(1);
  const std::optional<sim::Program> slice = slice_stores(chain.compile(kLoopsFirst));
  ASSERT_TRUE(slice);
  for (const sim::Op& op : slice->ops) {
    EXPECT_FALSE(op.loads && op.space == ptx::Space::kGlobal);
    EXPECT_NE(op.flow, sim::Flow::kBranch);
  }
}

TEST(StoreSlice, IsNothingIfDataDecidesAStore) {
  Chain chain(1);
  EXPECT_FALSE(slice_stores(chain.compile(kDependsOnData)));
}

TEST(SampledLaunch, WhatItTrustsIsRightAndWhatItWantsComesIntoReach) {
  const std::array kernels = {kCopies,  kLoopsFirst, kLeavesHoles,
                              kGathers, kAddsUp,     kDependsOnData};
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < kernels.size() * kernels.size(); ++trial) {
    SCOPED_TRACE(trial);
    const std::array pair = {kernels[trial % kernels.size()], kernels[trial / kernels.size()]};
    const auto blocks = static_cast<unsigned>(20 + random() % 40);
    Chain whole(blocks);
    ShadowMemory all(whole.memory, {});
    for (const std::size_t i : {0U, 1U})
      whole.run(pair[i], i, all, {1 << 30, 1 << 30, 1 << 20, 1}, 0);
    ASSERT_FALSE(all.of(whole.array(2)).has_unknown);

    const auto wanted_cell = static_cast<unsigned>(random() % whole.cells());
    std::vector<sampling::ByteRange> wanted;
    for (const bool is_second_try : {false, true}) {
      Chain sample(blocks);
      ShadowMemory shadow(sample.memory, wanted);
      ShadowAllocation& output = shadow.of(sample.array(2));
      output.wanted.add({4ULL * wanted_cell, 4});
      for (const std::size_t i : {0U, 1U})
        sample.run(pair[i], i, shadow, {1 << 30, 200, 1 << 20, 2}, trial);
      for (unsigned i = 0; i < whole.cells(); ++i) {
        if (!output.unknown.overlaps({4ULL * i, 4})) {
          ASSERT_EQ(sample.cell(2, i), whole.cell(2, i)) << i;
        } else if (pair[0] == kCopies && pair[1] == kLeavesHoles) {
          ASSERT_NE(whole.cell(2, i), kUnwritten) << i;
        }
      }
      EXPECT_FALSE(is_second_try && output.unknown.overlaps({4ULL * wanted_cell, 4}));
      EXPECT_TRUE(output.has_unknown || pair[1] == kDependsOnData);
      wanted = shadow.wanted();
    }
  }
}

}  // namespace
}  // namespace warpwise::sampling
