// Keeps the history of each word, and finds the pairs of accesses that nothing puts in order.
// `races_verdict.cpp` judges each such pair.
#include "analysis/wrong/races.hpp"

#include <algorithm>

#include "sim/block.hpp"
#include "sim/grid_barrier.hpp"
#include "sim/lane_tests.hpp"

namespace warpwise::analysis {
namespace {

using sim::kLanes;
using sim::Ordering;
using Kind = sim::Access::Kind;

// A page takes 12 KiB. Reads get a part of the room, so that a large input cannot take it all.
constexpr std::size_t kMostPages = 16384;
constexpr std::size_t kMostPagesForReads = 4096;
constexpr std::size_t kMostPutOff = 16384;

bool may_hit_in_l1(const sim::Op& op, const sim::Access& access) {
  return access.kind == Kind::kLoad && access.space == ptx::Space::kGlobal &&
         op.ordering == Ordering::kPlain && !op.origin->has("cg") && !op.origin->has("cv");
}

}  // namespace

WordHistory* GlobalHistory::find(std::uint64_t address, bool is_write) {
  const std::uint64_t word = address / 4;
  const std::uint64_t number = word / std::tuple_size_v<Page>;
  if (number != last_number_) {
    auto page = pages_.find(number);
    if (page == pages_.end()) {
      if (pages_.size() >= (is_write ? kMostPages : kMostPagesForReads)) return nullptr;
      page = pages_.emplace(number, std::make_unique<Page>()).first;
    }
    last_number_ = number;
    last_page_ = page->second.get();
  }
  return &(*last_page_)[word % std::tuple_size_v<Page>];
}

RaceDetector::RaceDetector(GlobalHistory* global, const ClusterOrder& cluster,
                           StatisticsCollector& statistics)
    : global_(global),
      cluster_(cluster),
      statistics_(statistics),
      order_(global != nullptr ? global->release_log : own_release_log_) {}

sim::Need RaceDetector::need_for(const sim::Op& op, std::uint32_t /*pc*/) const {
  const bool orders = op.role == sim::Role::kFence || op.ordering == Ordering::kReleasing ||
                      CopyGroups<sim::Access>::concerns(op);
  return orders ? sim::Need::kAlways : sim::Need::kIfItAccesses;
}

void RaceDetector::on_block(sim::Block& block) {
  block_ = &block;
  if (!shared_) {
    const std::size_t words = (sim::kDynamicShared + block.launch().dynamic_shared) / 4 + 1;
    shared_ = std::make_unique<sim::Mapping>(words * sizeof(WordHistory));
    settled_ = std::make_unique<sim::Mapping>(words * sizeof(std::uint32_t));
  }
  const sim::Launch& launch = block.launch();
  const std::uint32_t bytes =
      launch.program.shared_bytes + launch.dynamic_shared +
      sim::kSharedGap * static_cast<std::uint32_t>(launch.program.shared.size());
  // A zone is no smaller than the widest access, so that none lies in two.
  zone_bits_ = std::max(static_cast<int>(std::bit_width(bytes / 64)), 5);
  put_off_.clear();
  put_off_zones_ = written_zones_ = 0;
  // The last block may have ended with copies on their way.
  for (CopyGroups<sim::Access>& copies : copies_)
    copies.each_open([&](const sim::Access& copy, sim::Mask lanes) { stamp_copy(copy, lanes, 0); });
  copies_.assign(block.warps().size(), {});
  own_release_log_.by_block.clear();
  own_release_log_.flags.clear();
  order_.start(block);
}

void RaceDetector::on_barrier(std::span<const sim::Arrival> arrivals) {
  const bool is_whole = !arrivals.front().op->sources[1];  // no thread count was given
  if (is_whole) {
    put_off_.clear();
    put_off_zones_ = written_zones_ = 0;
    for (const CopyGroups<sim::Access>& copies : copies_)
      copies.each_open(
          [&](const sim::Access& copy, sim::Mask) { written_zones_ |= zones_of(copy); });
  }
  catch_up();
  order_.barrier(arrivals, is_whole);
}

void RaceDetector::on_sync_warp(const sim::Warp& warp, sim::Mask lanes) {
  catch_up();
  order_.sync_warp(warp.index(), lanes, lanes == warp.alive());
}

void RaceDetector::on_instruction(const sim::Event& event) {
  const bool is_shared_load = event.accesses.size() == 1 && event.accesses[0].kind == Kind::kLoad &&
                              event.accesses[0].space == ptx::Space::kShared &&
                              event.op.ordering == Ordering::kPlain;
  if (!is_shared_load || !put_off(event, event.accesses[0])) follow(event);
}

[[gnu::noinline]] void RaceDetector::follow(const sim::Event& event) {
  const sim::Op& op = event.op;
  if (event.executed != 0 &&
      (op.role == sim::Role::kFence || op.ordering == Ordering::kReleasing)) {
    catch_up();
    order_.fence(event.warp.index(), op.scope);
  }
  if (CopyGroups<sim::Access>::concerns(op)) {
    copies_[event.warp.index()].follow(event, [&](const sim::Access& copy, sim::Mask lanes) {
      stamp_copy(copy, lanes, order_.stamp(0).time);
    });
  }
  for (const sim::Access& access : event.accesses) {
    const bool is_shared = access.space == ptx::Space::kShared;
    if (!is_shared && (access.space != ptx::Space::kGlobal || global_ == nullptr)) continue;
    if (is_shared && put_off(event, access)) continue;
    if (op.ordering != Ordering::kPlain) {
      catch_up();
      if (sim::is_at_grid_barrier(access, block_->launch())) return order_.use_grid_barrier(access);
      order_.use_flag(access, is_shared || op.origin->has("acquire"));
    }
    if (op.ordering >= Ordering::kAtomic && !is_shared && access.kind != Kind::kAtomic)
      order_.use_notice(access);
    if (is_shared && access.kind == Kind::kLoad && access.bytes >= 4) {
      for (unsigned word = 0; word < access.bytes / 4; ++word)
        read_shared_words(event, access, word);
      continue;
    }
    use_words(event, access);
    if (op.role == sim::Role::kCopyTo && copies_[event.warp.index()].start(access.lanes, access)) {
      stamp_copy(access, access.lanes, kInFlight);
    }
  }
}

void RaceDetector::use_words(const sim::Event& event, const sim::Access& access) {
  const bool is_shared = access.space == ptx::Space::kShared;
  const bool writes = access.kind != Kind::kLoad;
  if (is_shared && writes && access.bytes >= 4) return write_shared_words(event, access);
  const sim::Mask telling = telling_lanes(access);
  sim::for_lanes(telling, [&](unsigned lane) {
    const std::uint64_t start = access.addresses[lane];
    const unsigned bytes = access.bytes >= 4 ? 0xF : ((1U << access.bytes) - 1) << start % 4;
    for (std::uint64_t address = start; address < start + access.bytes; address += 4) {
      WordHistory* word = is_shared ? shared_words() + address / 4 : global_->find(address, writes);
      if (word != nullptr) use_word(event, access, lane, *word, bytes, address == start);
    }
  });
  if (writes && telling != access.lanes)
    statistics_.note_redundant_store(event.pc, false, sim::count_lanes(access.lanes & ~telling));
}

// The usual store to a tile is the first use of its word since the last barrier.
void RaceDetector::write_shared_words(const sim::Event& event, const sim::Access& access) {
  const Time barrier = order_.last_barrier();
  const unsigned first_thread = event.warp.index() * kLanes;
  const Stamp now = order_.stamp(first_thread);
  const std::uint32_t pc = event.pc;
  WordHistory* const words = shared_words();
  std::uint32_t* const settled = settled_words();
  const std::size_t count = access.bytes / 4;
  sim::for_lanes(access.lanes, [&](unsigned lane) {
    const std::size_t first = access.addresses[lane] / 4;
    for (std::size_t at = first; at < first + count; ++at) {
      WordHistory& word = words[at];
      if (word.write.stamp.time > barrier || word.reads[0].stamp.time > barrier ||
          word.reads[1].stamp.time > barrier) [[unlikely]] {
        use_word(event, access, lane, word, 0xF, at == first);
        continue;
      }
      // A field at a time: a copy of the whole would wait for its parts to be stored.
      word.write.stamp.time = now.time;
      word.write.stamp.block = now.block;
      word.write.pc = pc & 0xFFFFFFF;
      word.write.bytes = 0xF;
      word.write.stamp.thread = static_cast<std::uint16_t>(first_thread + lane);
      settled[at] = 0;
    }
  });
}

// When a whole warp reads one word of global memory, or stores one value there, most lanes can
// show nothing that the first two have not. The exceptions are those that the word's history names,
// and the last, which it is about to name.
sim::Mask RaceDetector::telling_lanes(const sim::Access& access) {
  constexpr sim::Mask kEnds = 0x80000003;
  const bool is_load = access.kind == Kind::kLoad;
  if (access.spread != 0 || access.lanes != sim::kAllLanes || access.bytes > 4 ||
      access.space != ptx::Space::kGlobal || access.kind == Kind::kAtomic ||
      !order_.treats_lanes_alike() || (!is_load && (access.unchanged | 1) != sim::kAllLanes))
    return access.lanes;
  const WordHistory* word = global_->find(access.addresses[0], !is_load);
  if (word == nullptr) return access.lanes;
  sim::Mask lanes = kEnds;
  for (const PastAccess* past : {&word->write, word->reads.data(), &word->reads[1]})
    lanes |= sim::kLaneBit[past->stamp.thread % kLanes];
  return lanes;
}

RaceDetector::Zones RaceDetector::zones_of(const sim::Access& access) const {
  // For a narrow access it is quicker to take all the zones that it may reach.
  if (access.spread <= 128) {
    const std::uint64_t first = access.addresses[sim::first_lane(access.lanes)];
    const std::uint64_t more = ((first + access.spread) >> zone_bits_) - (first >> zone_bits_);
    return std::rotl((Zones{2} << more) - 1, static_cast<int>(first >> zone_bits_ & 63));
  }
  Zones zones = 0;
  for (const std::uint64_t address : access.addresses)
    zones |= Zones{1} << (address >> zone_bits_ & 63);
  return zones;
}

// A read of what nobody has written since the last barrier can race only with a write that is still
// to come. So it is just listed, and in a right kernel the next barrier mostly throws the list
// away.
bool RaceDetector::put_off(const sim::Event& event, const sim::Access& access) {
  // Transfers move the clock on without this class's knowledge.
  if (block_->launch().program.has_transfers) return false;
  const Zones zones = zones_of(access);
  if (access.kind != Kind::kLoad) written_zones_ |= zones;
  if ((zones & written_zones_) != 0 || event.op.ordering != Ordering::kPlain || access.bytes < 4) {
    if ((zones & put_off_zones_) != 0) catch_up();
    return false;
  }
  if (put_off_.size() == kMostPutOff) catch_up();
  put_off_.emplace_back(event, access);
  put_off_zones_ |= zones;
  return true;
}

RaceDetector::PutOffRead::PutOffRead(const sim::Event& event, const sim::Access& access)
    : warp(&event.warp), pc(event.pc), bytes(access.bytes), lanes(access.lanes) {
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kLanes; ++lane)
    addresses[lane] = static_cast<std::uint32_t>(access.addresses[lane]);
}

// This must come before the clock moves on.
void RaceDetector::catch_up() {
  for (const PutOffRead& read : put_off_) {
    sim::Access access{.space = ptx::Space::kShared,
                       .kind = Kind::kLoad,
                       .bytes = read.bytes,
                       .lanes = read.lanes};
    std::ranges::copy(read.addresses, access.addresses.begin());
    const sim::Event event{block_->launch().program.ops[read.pc],
                           read.pc,
                           *read.warp,
                           read.lanes,
                           read.lanes,
                           {&access, 1}};
    for (unsigned word = 0; word < access.bytes / 4; ++word) read_shared_words(event, access, word);
  }
  put_off_.clear();
  put_off_zones_ = 0;
}

// A copy is checked as a write when it starts, and counts as written when it has been waited for.
void RaceDetector::stamp_copy(const sim::Access& copy, sim::Mask lanes, Time time) {
  sim::for_lanes(lanes, [&](unsigned lane) {
    for (WordHistory& word : std::span(shared_words() + copy.addresses[lane] / 4, copy.bytes / 4))
      word.write.stamp.time = time;
  });
}

// The commonest access of all. Once a word has been written before the last barrier and read by two
// threads since, most further reads have nothing to check and nothing to add. `settled_` marks such
// words, for one warp or for all, until the next write or the next tick of the clock. This takes
// the `nth` word of what each lane reads.
void RaceDetector::read_shared_words(const sim::Event& event, const sim::Access& access,
                                     unsigned nth) {
  const Time now = order_.stamp(0).time;
  const std::uint32_t for_all = now << 6 | kLanes;
  const std::uint32_t for_this_warp = now << 6 | event.warp.index();
  std::uint32_t* settled = settled_words() + nth;
  sim::PerLane<std::uint32_t> words;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    words[lane] = static_cast<std::uint32_t>(access.addresses[lane]) / 4;
  sim::Mask open = 0;
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t mark = settled[words[lane]];
    open |= (sim::Mask{mark != for_all} & sim::Mask{mark != for_this_warp}) << lane;
  }

  for (open &= access.lanes; open != 0;) {
    const unsigned lane = sim::first_lane(open);
    open &= open - 1;
    WordHistory& word = shared_words()[words[lane] + nth];
    use_word(event, access, lane, word, 0xF, nth == 0);
    const Stamp& first = word.reads[0].stamp;
    const Stamp& second = word.reads[1].stamp;
    if (word.write.stamp.time > order_.last_barrier() || second.time != now) continue;
    settled[words[lane]] =
        first.thread / kLanes != second.thread / kLanes ? for_all : for_this_warp;
    open &= ~sim::lanes_where([&](unsigned other) { return words[other] == words[lane]; });
  }
}

const sim::Op& RaceDetector::op_of(const PastAccess& use) const {
  return block_->launch().program.ops[use.pc];
}

void RaceDetector::use_word(const sim::Event& event, const sim::Access& access, unsigned lane,
                            WordHistory& word, unsigned bytes, bool is_first_word) {
  const unsigned thread = event.warp.index() * kLanes + lane;
  const PastAccess use{order_.stamp(thread), event.pc & 0xFFFFFFF, bytes & 0xF};
  // In shared memory, what an earlier block did is before the last barrier too.
  const Time settled = access.space == ptx::Space::kShared ? order_.last_barrier() : 0;
  const auto is_unordered = [&](const PastAccess& earlier) {
    return earlier.stamp.time > settled && !order_.is_before(earlier.stamp, thread);
  };

  if ((word.write.bytes & bytes) != 0 && is_unordered(word.write)) {
    // Threads that store the same value get the same result in any order.
    if (!sim::has_lane(access.unchanged, lane)) {
      check(event, access, lane, word.write);
    } else if (is_first_word) {
      statistics_.note_redundant_store(event.pc, word.write.stamp.block != use.stamp.block);
    }
  } else if ((word.write.bytes & bytes) != 0 && order_.lacks_readers_fence(word.write.stamp) &&
             may_hit_in_l1(event.op, access)) {
    check(event, access, lane, word.write);
  }
  if (const PastAccess& atomic = word.reads[1];
      access.kind == Kind::kLoad && access.space == ptx::Space::kGlobal &&
      (atomic.bytes & bytes) != 0 && op_of(atomic).stores && is_unordered(atomic)) {
    check(event, access, lane, atomic);
  }
  // Blocks that compact an array in place may put an element back where it was, while the next
  // block looks at it. Elsewhere such a store is more likely a race that dull data hides.
  if (access.kind == Kind::kStore && sim::has_lane(access.unchanged, lane) &&
      access.space == ptx::Space::kGlobal && word.write.stamp.time == 0 &&
      event.op.ordering == Ordering::kPlain && order_.has_given_notice())
    return;
  if (access.kind != Kind::kLoad) {
    for (const PastAccess& read : word.reads) {
      if ((read.bytes & bytes) != 0 && is_unordered(read)) check(event, access, lane, read);
    }
    // Later atomics do not race with this one, but may with the plain store that it replaces. And
    // this block may go on to read a sum too soon. A ticket is no such case: it says who was first.
    if (access.kind == Kind::kAtomic && word.write.stamp.time > settled) {
      if (op_of(word.write).ordering == Ordering::kPlain) {
        word.reads[0] = word.write;
      } else if (word.write.stamp.block != use.stamp.block && event.op.type.is_float()) {
        word.reads[1] = word.write;
      }
    }
    word.write = use;
    if (access.space == ptx::Space::kShared) settled_words()[&word - shared_words()] = 0;
  } else if (!is_unordered(word.reads[0])) {
    word.reads[0] = use;
  } else if (!is_unordered(word.reads[1]) ||
             word.reads[0].stamp.thread / kLanes != thread / kLanes ||
             word.reads[0].stamp.block != use.stamp.block) {
    word.reads[1] = use;
  }
}

}  // namespace warpwise::analysis
