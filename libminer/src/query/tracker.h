// What a standing query asks of the itemset tracker and of the repeat tracker.
#pragma once

#include <miner/patterns.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "query/budget.h"
#include "query/meter.h"
#include "query/plan.h"

namespace miner {

/// How a window has moved. A symbol is a record of one item.
struct Slide {
  struct Record {
    std::uint32_t length;
    bool follows_boundary;
  };

  explicit Slide(Budget& budget) : records(budget), items(budget) {}

  Buffer<Record> records;   ///< Those that entered, oldest first.
  Buffer<Item> items;       ///< Theirs, one record after another.
  std::size_t leaving = 0;  ///< How many of the tracker's oldest records left.
  Count min_count = 1;      ///< At the window's new size.
};

/// Keeps a query's answer, before `top`, for a private copy of a window that starts empty. The
/// patterns that it hands out view its own memory, until its next slide() or list().
class Tracker {
 public:
  /// Of `plan`, it ignores the size and the threshold. All three must outlive it.
  Tracker(const Plan& plan, Budget& budget, Meter& meter)
      : plan_(plan), budget_(budget), meter_(meter), entered_(budget), left_(budget) {}
  Tracker(const Tracker&) = delete;
  virtual ~Tracker() = default;

  /// With `log`, adds to entered() and left(), which must be empty. If it throws, the tracker can
  /// only be destroyed.
  virtual void slide(const Slide& slide, bool log) = 0;

  /// Whether slide() can go to this threshold.
  [[nodiscard]] virtual bool can_reach(Count min_count) const = 0;

  /// Appends the answer to `out`, in no fixed order. Returns the memory that the patterns view.
  virtual std::span<const Item> list(Buffer<Pattern>& out) = 0;

  /// The number of items in all of its records.
  [[nodiscard]] virtual std::size_t occurrences() const = 0;

  [[nodiscard]] Count patterns() const { return patterns_; }
  [[nodiscard]] Count pattern_items() const { return pattern_items_; }

  /// How a slide changed the answer, in no fixed order.
  [[nodiscard]] std::span<const Pattern> entered() const { return entered_; }
  [[nodiscard]] std::span<const Pattern> left() const { return left_; }
  [[nodiscard]] bool changed() const { return !entered_.empty() || !left_.empty(); }

  void clear_log() {
    entered_.clear();
    left_.clear();
  }

 protected:
  /// The longest pattern whose count matters. Closed and maximal depend on the next longer ones.
  [[nodiscard]] std::size_t depth_limit() const {
    const bool look_further = plan_.query.kind != Kind::all && plan_.max_length != kAnyLength;
    return plan_.max_length + (look_further ? 1 : 0);
  }

  [[nodiscard]] bool is_absent(Item item) const {
    return !plan_.without.empty() &&
           std::binary_search(plan_.without.begin(), plan_.without.end(), item);
  }

  [[nodiscard]] bool holds_required(std::span<const Item> items) const {
    return std::all_of(plan_.with.begin(), plan_.with.end(), [&](Item item) {
      meter_.spend(items.size() / 4);
      return std::find(items.begin(), items.end(), item) != items.end();
    });
  }

  /// Notes that a pattern has entered or left the answer.
  void tally(bool entered, std::size_t length) {
    patterns_ = entered ? patterns_ + 1 : patterns_ - 1;
    pattern_items_ = entered ? pattern_items_ + length : pattern_items_ - length;
  }

  void log_change(bool entered, Pattern pattern) {
    (entered ? entered_ : left_).push_back(pattern);
  }

  const Plan& plan_;
  Budget& budget_;
  Meter& meter_;

 private:
  Count patterns_ = 0;
  Count pattern_items_ = 0;
  Buffer<Pattern> entered_;
  Buffer<Pattern> left_;
};

}  // namespace miner
