#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "itemsets/arena.h"
#include "itemsets/node.h"
#include "kernels/lists.h"
#include "query/plan.h"

namespace miner::itemsets {

/// What all jobs of one search read.
struct Database {
  explicit Database(Budget& budget)
      : items(budget), next_twins(budget), cells(budget), arena(budget) {}

  Buffer<Item> items;  ///< By label.

  /// By label, the next of its twins (see twins.h), or 0. Only the first has a column. Empty unless
  /// they were looked for.
  Buffer<Label> next_twins;
  std::size_t later_twins = 0;

  /// The number of the root's columns. Column 0 is the most frequent item.
  std::uint32_t columns = 0;

  /// For Form::lists, each row as its length and then its columns.
  Buffer<std::uint32_t> cells;

  Arena arena;  ///< The root's.
};

/// One job's tools and scratch memory, which the three forms share.
struct Workspace {
  Workspace(const Plan& query_plan, Budget& query_budget, Arena& job_arena, const Database& shared)
      : plan(query_plan),
        budget(query_budget),
        arena(job_arena),
        database(shared),
        wide(kernels::wide_kernels(plan.target)),
        narrow(kernels::narrow_kernels(plan.target)),
        kind(plan.query.kind),
        perfect(shared.columns + 1, budget),
        frequent(shared.columns + 1 + kernels::kLineWords, budget) {}

  /// An empty tally for a selection of `whole` rows, over the scratch lists.
  [[nodiscard]] kernels::Tally tally(std::uint32_t whole) {
    return {min_count, whole, perfect.data(), frequent.data()};
  }

  /// Calls `work(begin, end)` over [0, size), and checks the budget between calls. Each index
  /// costs about `cost` word operations.
  template <class Work>
  void in_slices(std::size_t size, std::size_t cost, Work work) const {
    if (size * cost <= kSliceCost) [[likely]]
      return work(std::size_t{0}, size);
    const std::size_t step = std::max<std::size_t>(kSliceCost / cost, 1);
    for (std::size_t begin = 0; begin < size; begin += step) {
      budget.check();
      work(begin, std::min(begin + step, size));
    }
  }

  /// A few milliseconds at most.
  static constexpr std::size_t kSliceCost = std::size_t{1} << 20;

  const Plan& plan;
  Budget& budget;
  Arena& arena;
  const Database& database;
  const kernels::WideKernels& wide;
  const kernels::NarrowKernels& narrow;
  Kind kind;
  std::uint32_t min_count = 0;

  /// Roughly the nanoseconds of work so far, which paces polling.
  std::uint64_t effort = 0;

  /// How many times a bit column has been counted, which foretells what a sibling will need.
  std::uint64_t column_counts = 0;

  /// The items reported so far, and two for each pattern.
  std::uint64_t output = 0;

  Buffer<std::uint32_t> perfect;
  Buffer<kernels::Key> frequent;
};

/// A child's extensions as a form has counted them, by their positions in the parent.
struct Extensions {
  const std::uint32_t* perfect = nullptr;
  std::uint32_t perfect_size = 0;

  /// The frequent candidates, then the excluded items that are frequent.
  kernels::Key* keys = nullptr;
  std::uint32_t candidates = 0;
  std::uint32_t total = 0;
};

/// Gives `child` the items of `found`. `columns` maps their positions, unless it is null.
inline void adopt(const Extensions& found, const std::uint32_t* columns, std::size_t room,
                  Arena& arena, Node& child) {
  child.candidates = found.candidates;
  child.total = found.total;
  child.columns = arena.take<std::uint32_t>(2 * room);
  child.counts = child.columns + room;
  for (std::uint32_t i = 0; i < found.total; ++i) {
    const std::uint32_t position = kernels::position_of(found.keys[i]);
    child.columns[i] = columns != nullptr ? columns[position] : position;
    child.counts[i] = kernels::count_of(found.keys[i]);
  }
}

}  // namespace miner::itemsets
