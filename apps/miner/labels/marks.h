#pragma once

#include <miner/types.h>

#include <cstddef>
#include <span>
#include <vector>

namespace miner::app {

/// The items that are still in use, gathered for Labels::sweep() and for a checkpoint.
struct Marks {
  std::vector<bool> marked;
  std::size_t effort = 0;

  void add(Item item) {
    marked[item] = true;
    ++effort;
  }

  void add(std::span<const Item> items) {
    for (const Item item : items) add(item);
  }
};

}  // namespace miner::app
