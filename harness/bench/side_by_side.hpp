/// @file
/// Runs many checks at once.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "support/capacity.hpp"

namespace warpwise::bench {

/// Calls `work` with each item, on `threads` threads. By default some cores are left over, for the
/// check that has its turn on the card.
template <class Item, class Work>
void side_by_side(std::vector<Item>& items, Work work,
                  std::size_t threads = std::max(Capacity::here().cores * 2 / 3, 2U)) {
  std::atomic<std::size_t> next = 0;
  const auto do_the_rest = [&] {
    for (std::size_t i = next++; i < items.size(); i = next++) work(items[i]);
  };
  std::vector<std::future<void>> workers(threads);
  for (auto& worker : workers) worker = std::async(std::launch::async, do_the_rest);
  for (auto& worker : workers) worker.get();
}

}  // namespace warpwise::bench
