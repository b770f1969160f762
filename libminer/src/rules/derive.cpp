// Splits each itemset into rules by moving items from X to Y, depth first. A move never raises the
// confidence, so an item that cannot move is not tried again further down. Nor can it raise the
// count of Y: the two ends of a large branch bound the measures of all its rules, which may then be
// dropped or counted at once.
#include "rules/derive.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "rules/packed_rule.h"

namespace miner::rules {
namespace {

// A branch with fewer items to move is quicker to walk than to bound.
constexpr std::size_t kLeastToBound = 5;

// So long an itemset may have too many rules by itself, which a count tells before any is stored.
constexpr std::size_t kLeastToCountFirst = 20;

constexpr std::size_t kItemsBetweenPolls = 4'096;

// Each subset of a Y gives a confident rule too, so a longer Y means more than can be counted.
constexpr std::size_t kLongestConsequent = 63;

class Deriver {
 public:
  Deriver(const RuleQuery& query, const Patterns& itemsets, const SubsetCounts& counts, Sink& sink)
      : query_(query),
        itemsets_(itemsets),
        shared_counts_(counts),
        counts_(counts),
        sink_(sink),
        size_(itemsets.summary().size),
        has_top_(query.itemsets.top != 0),
        wanted_(has_top_ ? query.itemsets.top : ~Count{0}) {}

  void run(std::size_t begin, std::size_t end) {
    for (; begin < end && wanted_ != 0; ++begin) {
      if (std::exchange(thread_idle_, false) && !has_top_ && end - begin > 1) {
        const std::size_t middle = begin + (end - begin) / 2;
        sink_.fork([&query = query_, &itemsets = itemsets_, &counts = shared_counts_, middle,
                    end](Sink& sink) { Deriver(query, itemsets, counts, sink).run(middle, end); });
        end = middle;
      }
      itemset_ = itemsets_[begin];
      const std::size_t length = itemset_.items.size();
      moved_.assign(length, 0);
      cells_.resize(kHeaderCells + length + 1);
      movable_.clear();
      for (std::uint32_t place = 0; place < length; ++place) movable_.push_back(place);
      if (length >= kLeastToCountFirst && !sink_.counting() && !has_top_) {
        counting_ = true;
        counted_ = 0;
        branch(0, length, 0, itemset_.count);
        counting_ = false;
      }
      branch(0, length, 0, itemset_.count);
    }
  }

 private:
  // Gives the rules that move more of movable_[begin] up to movable_[end] to a Y of `length`.
  void branch(std::size_t begin, std::size_t end, std::size_t length, Count antecedent) {
    if (length + 1 == itemset_.items.size()) return;
    if (end - begin >= kLeastToBound && settle_by_bounds(begin, end, length, antecedent)) return;
    const std::size_t first_passed = movable_.size();
    for (std::size_t i = begin; i < end && wanted_ != 0; ++i) {
      const std::uint32_t place = movable_[i];
      moved_[place] = 1;
      if (const Count count = counts_.count(write_side(0, 0)); confident(count)) {
        if (length == kLongestConsequent) Sink::throw_uncountable();
        report(itemset_.items.size() - length - 1, count);
        branch(first_passed, movable_.size(), length + 1, count);
        movable_.push_back(place);
      }
      moved_[place] = 0;
    }
    movable_.resize(first_passed);
  }

  bool settle_by_bounds(std::size_t begin, std::size_t end, std::size_t length, Count antecedent) {
    const std::span places(movable_.data() + begin, end - begin);
    const Count most_consequent = count_for_lift();
    for (const std::uint32_t place : places) moved_[place] = 1;
    const Count least_consequent = count_for_lift();
    const Count most_antecedent = counts_.count(write_side(0, 0));
    for (const std::uint32_t place : places) moved_[place] = 0;

    if (!lifts(antecedent, least_consequent)) return true;
    if (!counting_ || has_top_ || !confident(most_antecedent) || !lifts(most_antecedent, most_consequent)) {
      return false;
    }
    if (places.size() > kLongestConsequent) Sink::throw_uncountable();
    const bool may_empty = length + places.size() == itemset_.items.size();
    add_count((Count{1} << places.size()) - (may_empty ? 2 : 1));
    return true;
  }

  void add_count(Count rules) {
    if (sink_.counting()) return sink_.add_count(rules);
    if (rules > Sink::kMaxCount - counted_) Sink::throw_uncountable();
    sink_.expect(counted_ += rules, 0);
  }

  // X is in `cells_` already.
  void report(std::size_t antecedent_length, Count antecedent) {
    if (!counting_ || query_.min_lift != 0) {
      const Count consequent = counts_.count(write_side(1, antecedent_length));
      if (!lifts(antecedent, consequent)) return;
      cells_[kAntecedentCount] = antecedent;
      cells_[kConsequentCount] = consequent;
      cells_[kAntecedentLength] = antecedent_length;
    }
    --wanted_;
    if (counting_) return add_count(1);
    sink_.add({cells_.data(), cells_.size() - 1}, itemset_.count);
  }

  // Writes X (0) or Y (1) into `cells_`, from `offset` past the header.
  std::span<const Item> write_side(std::uint8_t side, std::size_t offset) {
    const std::span<const Item> items = itemset_.items;
    if ((work_ += items.size()) >= kItemsBetweenPolls) {
      work_ = 0;
      thread_idle_ = sink_.poll();
    }
    Item* const first = cells_.data() + kHeaderCells + offset;
    Item* next = first;
    for (std::size_t i = 0; i < items.size(); ++i) {
      *next = items[i];
      next += moved_[i] == side ? 1 : 0;
    }
    return {first, next};
  }

  // The count of Y, if it matters.
  Count count_for_lift() { return query_.min_lift == 0 ? size_ : counts_.count(write_side(1, 0)); }

  [[nodiscard]] bool confident(Count antecedent) const {
    return ratio(itemset_.count, antecedent) >= query_.min_confidence;
  }

  [[nodiscard]] bool lifts(Count antecedent, Count consequent) const {
    return query_.min_lift == 0 ||
           lift(itemset_.count, antecedent, consequent, size_) >= query_.min_lift;
  }

  const RuleQuery& query_;
  const Patterns& itemsets_;
  const SubsetCounts& shared_counts_;
  SubsetCounts::Reader counts_;
  Sink& sink_;
  const Count size_;
  const bool has_top_;
  Count wanted_;  // How many more rules.
  bool counting_ = sink_.counting();
  Count counted_ = 0;  // Of one itemset's rules, before they are stored.
  std::size_t work_ = 0;
  bool thread_idle_ = false;

  Pattern itemset_;
  Buffer<std::uint8_t> moved_{sink_.budget()};     // By place in the itemset: 1 if in Y.
  Buffer<std::uint32_t> movable_{sink_.budget()};  // Places, in a stretch for each open branch.
  Buffer<Item> cells_{sink_.budget()};             // A packed rule, and one cell to spare.
};

}  // namespace

void derive(const RuleQuery& query, const Patterns& itemsets, const SubsetCounts& counts,
            Sink& sink) {
  Deriver(query, itemsets, counts, sink).run(0, itemsets.size());
}

}  // namespace miner::rules
