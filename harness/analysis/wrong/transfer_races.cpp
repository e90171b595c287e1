#include "analysis/wrong/transfer_races.hpp"

#include <fmt/format.h>

#include "sim/block.hpp"
#include "sim/element_names.hpp"
#include "sim/fragments.hpp"
#include "support/text.hpp"

namespace warpwise::analysis {
namespace {

bool is_multiply(const sim::Op& op) { return op.role == sim::Role::kMultiplyAsync; }

const char* noun_for(const sim::Op& op) {
  return is_multiply(op) ? "wgmma" : op.origin->opcode == "cp" ? "copy" : "access";
}

// Transfers move bytes of any type, so only a declared array has elements to name.
std::string describe_chunk(const sim::Block& block, std::uint32_t address) {
  return sim::describe_element(block.launch(), ptx::Space::kShared, address, 0);
}

}  // namespace

void TransferRaceDetector::on_block(sim::Block& block) {
  block_ = &block;
  cluster_.start(block, order_);
  const sim::Extent last = block.shared_variables().back().extent;
  chunks_.assign((last.offset + last.size) / sim::kChunkBytes + 1, {});
  fenced_ = {};
  last_stores_.clear();
  copies_.assign(block.warps().size(), {});
  warp_syncs_.assign(block.warps().size(), 0);
}

void TransferRaceDetector::on_block_end() {
  for (const auto& [channel, store] : last_stores_) {
    if (cluster_.is_before(store.over, *store.warp) ||
        !block_->is_unreported(*store.op, FindingKind::kRace))
      continue;
    block_->report(
        *store.op,
        {.kind = FindingKind::kRace,
         .message = fmt::format("Here {} starts a bulk store that it never waits for. The "
                                "block may end, and its shared memory go to another, while the "
                                "store is still reading it.",
                                store.warp->describe()),
         .advice = "Before the thread ends, it must commit its stores and wait for all of them."});
  }
}

TransferRaceDetector::Chunk& TransferRaceDetector::chunk_at(std::uint64_t address) {
  return chunks_[address / sim::kChunkBytes];
}

void TransferRaceDetector::on_instruction(const sim::Event& event) {
  const sim::Op& op = event.op;
  // Anything at which lanes wait counts as a sync of the warp, so that no right kernel is blamed.
  if (op.flow != sim::Flow::kNext && op.flow != sim::Flow::kBranch)
    ++warp_syncs_[event.warp.index()];
  if (op.role == sim::Role::kProxyFence && event.executed != 0)
    fenced_.add(cluster_.publish(event.warp));
  if (CopyGroups<sim::Access>::concerns(op)) {
    copies_[event.warp.index()].follow(event, [&](const sim::Access& copy, sim::Mask lanes) {
      sim::for_lanes(lanes, [&](unsigned lane) {
        Chunk& chunk = chunk_at(copy.addresses[lane]);
        chunk.write.over = cluster_.now(event.warp);
        chunk.history = ++histories_;
      });
    });
  }
  for (const sim::Access& access : event.accesses) {
    if (access.space != ptx::Space::kShared) continue;
    ChunkAccess later{cluster_.now(event.warp), &op, &event.warp, 0,
                      warp_syncs_[event.warp.index()]};
    if (op.role == sim::Role::kCopyTo && copies_[event.warp.index()].start(access.lanes, access))
      later.over.time = kInFlight;
    sim::for_lanes(access.lanes, [&](unsigned lane) {
      later.lane = lane;
      touch(later, static_cast<std::uint32_t>(access.addresses[lane]),
            access.kind != sim::Access::Kind::kLoad);
    });
  }
}

void TransferRaceDetector::on_barrier(std::span<const sim::Arrival> arrivals) {
  cluster_.barrier(*block_, arrivals);
}

void TransferRaceDetector::on_transfer(const sim::Transfer& transfer) {
  require_set_up(transfer.op, transfer.warp, transfer.ticket.channel);
  const ChunkAccess later{cluster_.epoch_of(transfer.ticket), &transfer.op, &transfer.warp,
                          transfer.ticket.channel.id};
  if (transfer.ticket.channel.kind == sim::Channel::Kind::kBulkStores)
    last_stores_[transfer.ticket.channel] = later;
  // A tile's chunks have mostly been through the same, and then what holds for one holds for all.
  std::uint64_t before = ~0ULL;
  std::size_t place = 0;
  for (const std::uint32_t address : transfer.chunks) {
    Chunk& chunk = chunk_at(address);
    if (std::exchange(before, chunk.history) != chunk.history) {
      place = touch(later, address, transfer.writes);
    } else if (transfer.writes) {
      chunk = {later, {}, histories_};
    } else {
      chunk.reads[place] = later;
      chunk.history = histories_;
    }
  }
  if (transfer.ticket.channel.kind == sim::Channel::Kind::kBulkStores)
    require_lanes_to_have_met(transfer);
}

// Elsewhere a warp counts as one. But a bulk store is started by one lane, for what they all wrote.
void TransferRaceDetector::require_lanes_to_have_met(const sim::Transfer& store) {
  const unsigned lane = store.ticket.channel.id % sim::kLanes;
  for (const std::uint32_t address : store.chunks) {
    const ChunkAccess& write = chunk_at(address).write;
    if (write.warp != &store.warp || cluster_.is_ticket(write.over) || write.lane == lane ||
        write.warp_syncs != warp_syncs_[store.warp.index()])
      continue;
    return block_->report(
        store.op,
        {.kind = FindingKind::kRace,
         .message = fmt::format("Here {} starts a bulk store of {}, which another lane of its warp "
                                "writes on line {}. Nothing makes it wait for that lane.",
                                store.warp.describe(lane), describe_chunk(*block_, address),
                                write.op->line.line),
         .advice = "Put __syncwarp() between the writers' fence and the store.",
         .related = {write.op->line}});
  }
}

void TransferRaceDetector::on_new_barrier(const sim::Op& op, const sim::Warp& warp,
                                          sim::Channel channel) {
  cluster_.set_up[channel] = {cluster_.now(warp), op.line};
}

void TransferRaceDetector::on_signal(const sim::Op& op, const sim::Warp& warp, sim::Ticket ticket) {
  require_set_up(op, warp, ticket.channel);
  cluster_.signal(warp, ticket);
}

void TransferRaceDetector::on_seen(const sim::Op& op, const sim::Warp& warp, sim::Ticket ticket) {
  require_set_up(op, warp, ticket.channel);
  cluster_.see(warp, ticket);
}

// For a read, returns its place in Chunk::reads.
std::size_t TransferRaceDetector::touch(const ChunkAccess& later, std::uint32_t address,
                                        bool writes) {
  Chunk& chunk = chunk_at(address);
  const bool is_transfer = cluster_.is_ticket(later.over);
  const auto is_past = [&](const ChunkAccess& earlier) {
    return earlier.op == nullptr || cluster_.is_before(earlier.over, *later.warp);
  };
  const auto races = [&](const ChunkAccess& earlier) {
    return (is_transfer || cluster_.is_ticket(earlier.over)) && !is_past(earlier);
  };

  if (writes) {
    for (const ChunkAccess& read : chunk.reads) {
      if (!races(read)) continue;
      // A read of what nothing had written was meant to come after this, and not before.
      chunk.write.op == nullptr ? report_early_read(read, later, address)
                                : report_overwrite(later, read, true, address);
    }
    if (races(chunk.write)) report_overwrite(later, chunk.write, false, address);
    chunk = {later, {}, ++histories_};
    return 0;
  }
  if (races(chunk.write)) {
    report_early_read(later, chunk.write, address);
  } else if (is_transfer && !cluster_.is_ticket(chunk.write.over) &&
             !fenced_.covers(chunk.write.over)) {
    report_missing_fence(later, chunk.write, address);
  }
  // A read stands in for an earlier one that is sure to be over first.
  auto* const place =
      std::find_if(chunk.reads.begin(), chunk.reads.end() - 1, [&](const ChunkAccess& read) {
        return read.op == nullptr || read.over.agent == later.over.agent ||
               (is_past(read) && (is_transfer || !cluster_.is_ticket(read.over)));
      });
  *place = later;
  chunk.history = ++histories_;
  return static_cast<std::size_t>(place - chunk.reads.begin());
}

void TransferRaceDetector::require_set_up(const sim::Op& op, const sim::Warp& warp,
                                          sim::Channel channel) {
  const auto found = cluster_.set_up.find(channel);
  if (found == cluster_.set_up.end()) return;
  const auto [epoch, line] = found->second;
  if (cluster_.is_before(epoch, warp)) return;
  cluster_.set_up.erase(found);  // once is enough
  block_->report(
      op,
      {.kind = FindingKind::kRace,
       .message = fmt::format("Here {} uses a barrier that may not be set up yet: nothing makes "
                              "it wait for line {}.",
                              warp.describe(), line.line),
       .advice = "After setting the barriers up, fence them and meet at __syncthreads(), or at "
                 "the cluster's barrier if other blocks use them.",
       .related = {line}});
}

std::string TransferRaceDetector::advice_for_early_read(const ChunkAccess& write) const {
  if (!cluster_.is_ticket(write.over)) {
    return write.over.time == kInFlight
               ? "Wait for the copy's group, fence it, and then meet at a barrier."
               : "Let the writers fence their stores, and then meet the reader at a barrier.";
  }
  const sim::Mbarrier& barrier = block_->mbarriers.at(write.barrier);
  if (barrier.arrivals == 0 && barrier.bytes_come > 0 && barrier.bytes_before > 0 &&
      write.over.time > barrier.phase) {
    return fmt::format(
        "Line {} told its barrier to expect {} bytes, and the phase ended before this copy's had "
        "come. Expect the bytes of all the copies into the stage, and check the size of each box.",
        barrier.expected.line, with_commas(static_cast<std::uint64_t>(barrier.bytes_before)));
  }
  return "Wait on the copy's barrier first. If you do, check the parity: a wait for the phase "
         "before returns at once. It is 0 for a barrier's first use, and flips at each later one.";
}

void TransferRaceDetector::report_early_read(const ChunkAccess& read, const ChunkAccess& write,
                                             std::uint32_t address) {
  if (!block_->is_unreported(*read.op, FindingKind::kRace)) return;
  const std::string place = describe_chunk(*block_, address);
  block_->report(
      *read.op,
      {.kind = FindingKind::kRace,
       .message =
           fmt::format("Here {} reads {} before it is certain to have arrived. Nothing makes "
                       "it wait for the {} on line {}.",
                       read.warp->describe(), place, noun_for(*write.op), write.op->line.line),
       .advice = advice_for_early_read(write),
       .related = {write.op->line},
       .parties = {write.warp->describe() + " writes", read.warp->describe() + " reads", place}});
}

void TransferRaceDetector::report_overwrite(const ChunkAccess& write, const ChunkAccess& earlier,
                                            bool was_read, std::uint32_t address) {
  if (!block_->is_unreported(*write.op, FindingKind::kRace)) return;
  const std::string place = describe_chunk(*block_, address);
  const bool are_loads_on_one_barrier = !was_read && write.over.agent == earlier.over.agent;
  const char* advice =
      are_loads_on_one_barrier
          ? "Two copies into one stage overlap. Check where each starts, the rows of a box in its "
            "tensor map, and that the stage was handed back in between."
      : &earlier.warp->block() != &write.warp->block()
          ? "A multicast writes into every block. Wait until the consumers of all of them have "
            "handed the stage back."
      : is_multiply(*earlier.op)
          ? "A wgmma reads its tiles until it has been waited for. Only then may the stage be "
            "handed back, and whoever fills it must wait for that."
      : was_read && cluster_.is_ticket(earlier.over)
          ? "The thread that started the bulk store must commit it and wait for it. Then meet the "
            "others at a barrier."
          : "Before a stage is filled again, wait until its readers have handed it back.";
  block_->report(*write.op,
                 {.kind = FindingKind::kRace,
                  .message = fmt::format(
                      "Here {} overwrites {} while it is in use: the {} on line {}, by {}, "
                      "may still be {} it.",
                      write.warp->describe(), place, noun_for(*earlier.op), earlier.op->line.line,
                      earlier.warp->describe(), was_read ? "reading" : "writing"),
                  .advice = advice,
                  .related = {earlier.op->line},
                  .parties = {earlier.warp->describe() + (was_read ? " reads" : " writes"),
                              write.warp->describe() + " writes", place}});
}

void TransferRaceDetector::report_missing_fence(const ChunkAccess& read, const ChunkAccess& write,
                                                std::uint32_t address) {
  if (!block_->is_unreported(*read.op, FindingKind::kRace)) return;
  block_->report(
      *read.op,
      {.kind = FindingKind::kRace,
       .message =
           fmt::format("This {} reads {}, and may not see what line {} stored there: it "
                       "reaches shared memory by another way than threads do.",
                       noun_for(*read.op), describe_chunk(*block_, address), write.op->line.line),
       .advice = "Each thread that stores must then run fence.proxy.async, before the barrier.",
       .related = {write.op->line}});
}

}  // namespace warpwise::analysis
