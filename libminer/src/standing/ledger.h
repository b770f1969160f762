// What changes() has reported and not yet taken back: a hash set of patterns, each with the count
// that it entered with. Every strategy reports through it, so they can take turns.
//
// A report is worked out beside the set, which is brought up to date at the start of the next.
// So a report that throws has changed nothing, and no step is too long for a deadline.
#pragma once

#include <miner/patterns.h>
#include <miner/query.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "query/budget.h"
#include "query/pace.h"

namespace miner {

class Ledger {
 public:
  /// Both must outlive it.
  Ledger(const ItemOrder& order, Budget& budget)
      : order_(order), budget_(budget), table_(budget), entered_(budget), left_(budget) {}

  /// Enters the last report in the set, and gives back spare memory. Call it before a report.
  void close_report() {
    if (!entered_.empty() || !left_.empty()) post();
  }

  /// Reports how `answer` differs from the set.
  void report_answer(std::span<const Pattern> answer);

  /// Reports a difference that is known: the set has none of `entered`, and all of `left`.
  void report_difference(std::span<const Pattern> entered, std::span<const Pattern> left);

  /// The report, in rank order.
  [[nodiscard]] std::span<const Pattern> entered() const { return entered_; }
  [[nodiscard]] std::span<const Pattern> left() const { return left_; }

  /// The distinct items of the set and of the report.
  [[nodiscard]] std::vector<Item> items() const;

  /// About what it has charged to the budget.
  [[nodiscard]] std::size_t bytes() const {
    return stored_cells_ * sizeof(Item) + table_.size() * sizeof(Bucket);
  }

 private:
  struct Bucket {
    const Item* items = nullptr;  // After its count and its length, in one of `pages_`.
    std::uint32_t hash = 0;
    std::uint32_t round = 0;  // The last report_answer() that held it.

    [[nodiscard]] Pattern pattern() const { return {{items, items[-1]}, items[-2]}; }
  };

  template <class Fill>
  void report(Fill fill);
  void post();
  void shrink();
  [[nodiscard]] std::size_t locate(std::span<const Item> items, std::uint32_t hash) const;
  void erase(std::size_t hole);
  void rehash(std::size_t patterns);
  Pattern store(Pattern pattern);

  const ItemOrder& order_;
  Budget& budget_;
  Buffer<Bucket> table_;
  std::size_t size_ = 0;
  std::uint32_t round_ = 0;

  std::vector<Buffer<Item>> pages_;
  std::size_t stored_cells_ = 0;  // In `pages_`, those of patterns that have left too.
  std::size_t live_cells_ = 0;

  Buffer<Pattern> entered_;
  Buffer<Pattern> left_;
  Pace pace_{budget_};
};

}  // namespace miner
