// Splits each itemset into rules by moving items from X to Y, depth first. A move never raises the
// confidence, so an item that cannot move is not tried again further down. Nor can it raise the
// count of Y: the two ends of a large branch bound the measures of all its rules, which may then be
// dropped or counted at once.
#include "rules/derive.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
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
        longest_(query.max_consequents != 0 ? query.max_consequents : ~std::size_t{0}),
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
      take(itemsets_[begin]);
      const std::size_t length = itemset_.items.size();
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
  enum Side : std::uint8_t { kAntecedent, kConsequent };

  void take(const Pattern& itemset) {
    itemset_ = itemset;
    const std::size_t length = itemset.items.size();
    if (length > sides_.size()) {
      sides_.assign(length, kAntecedent);
      item_hashes_.resize(length);
      cells_.resize(kHeaderCells + length + 1);
      movable_.resize((std::min(length, kLongestConsequent) + 2) * length);
      std::iota(movable_.begin(), movable_.begin() + static_cast<std::ptrdiff_t>(length), 0);
    }
    Hash whole = 0;
    for (std::size_t i = 0; i < length; ++i) whole += item_hashes_[i] = hash_of(itemset.items[i]);
    for (std::size_t i = 0; i < length; ++i) shared_counts_.prefetch(whole - item_hashes_[i]);
    hashes_ = {whole, 0};

    // The quotient is rounded, so it may be one off either way.
    const double most = static_cast<double>(itemset.count) / query_.min_confidence;
    most_confident_ = static_cast<Count>(std::min(std::abs(most), static_cast<double>(size_))) + 1;
    while (ratio(itemset.count, most_confident_) < query_.min_confidence) --most_confident_;
  }

  void move(std::uint32_t place, Side to) {
    sides_[place] = to;
    hashes_[to] += item_hashes_[place];
    hashes_[1 - to] -= item_hashes_[place];
  }

  // Gives the rules that move more of movable_[begin] up to movable_[end] to a Y of `length`.
  void branch(std::size_t begin, std::size_t end, std::size_t length, Count antecedent) {
    if (length + 1 == itemset_.items.size() || length == longest_) return;
    // A bound settles rules only by their lift, or where they are counted.
    const bool may_bound = end - begin >= kLeastToBound && (counting_ || query_.min_lift != 0);
    if (may_bound && settle_by_bounds(begin, end, length, antecedent)) return;
    const std::size_t first_passed = (length + 1) * sides_.size();
    std::size_t end_passed = first_passed;
    for (std::size_t i = begin; i < end && length != 0; ++i) {
      shared_counts_.prefetch(hashes_[kAntecedent] - item_hashes_[movable_[i]]);
      shared_counts_.prefetch(hashes_[kConsequent] + item_hashes_[movable_[i]]);
    }
    for (std::size_t i = begin; i < end && wanted_ != 0; ++i) {
      const std::uint32_t place = movable_[i];
      move(place, kConsequent);
      if (const Count count = count_of(kAntecedent); confident(count)) {
        if (length == kLongestConsequent) Sink::throw_uncountable();
        report(count, length + 1);
        if (end_passed != first_passed) branch(first_passed, end_passed, length + 1, count);
        movable_[end_passed++] = place;
      }
      move(place, kAntecedent);
    }
  }

  bool settle_by_bounds(std::size_t begin, std::size_t end, std::size_t length, Count antecedent) {
    const std::span places(movable_.data() + begin, end - begin);
    const bool may_empty = length + places.size() == itemset_.items.size();
    const Count most_consequent = length == 0 ? size_ : count_for_lift();
    for (const std::uint32_t place : places) move(place, kConsequent);
    const Count least_consequent = count_for_lift();
    const Count most_antecedent = may_empty ? size_ : count_of(kAntecedent);
    for (const std::uint32_t place : places) move(place, kAntecedent);

    if (!lifts(antecedent, least_consequent)) return true;
    if (!counting_ || has_top_ || length + places.size() > longest_ ||
        !confident(most_antecedent) || !lifts(most_antecedent, most_consequent)) {
      return false;
    }
    if (places.size() > kLongestConsequent) Sink::throw_uncountable();
    add_count((Count{1} << places.size()) - (may_empty ? 2 : 1));
    return true;
  }

  void add_count(Count rules) {
    if (sink_.counting()) return sink_.add_count(rules);
    if (rules > Sink::kMaxCount - counted_) Sink::throw_uncountable();
    sink_.expect(counted_ += rules, 0);
  }

  void report(Count antecedent, std::size_t length) {
    const Count consequent = counting_ ? count_for_lift() : count_of(kConsequent);
    if (!lifts(antecedent, consequent)) return;
    --wanted_;
    if (counting_) return add_count(1);
    cells_[kAntecedentCount] = antecedent;
    cells_[kConsequentCount] = consequent;
    const std::span<const Item> items = itemset_.items;
    cells_[kAntecedentLength] = items.size() - length;
    const Side* const sides = sides_.data();
    Item* const cells = cells_.data() + kHeaderCells;
    // By arithmetic, since a branch on the side would be mispredicted.
    for (std::size_t i = 0, left = 0, right = items.size() - length; i < items.size(); ++i) {
      const std::size_t side = sides[i];
      cells[left + ((right - left) & -side)] = items[i];
      left += 1 - side;
      right += side;
    }
    sink_.add({cells_.data(), kHeaderCells + itemset_.items.size()}, itemset_.count);
  }

  // Writes one side's items into `cells_`, past the header.
  std::span<const Item> write(Side side) {
    const std::span<const Item> items = itemset_.items;
    Item* const first = cells_.data() + kHeaderCells;
    Item* next = first;
    for (std::size_t i = 0; i < items.size(); ++i) {
      *next = items[i];
      next += sides_[i] == side ? 1 : 0;
    }
    return {first, next};
  }

  // The side must not be empty.
  Count count_of(Side side) {
    if ((work_ += itemset_.items.size()) >= kItemsBetweenPolls) [[unlikely]] {
      work_ = 0;
      thread_idle_ = sink_.poll();
    }
    return shared_counts_.complete() ? shared_counts_.count_by_hash(hashes_[side])
                                     : counts_.count(write(side), hashes_[side]);
  }

  // The count of Y, if it matters.
  Count count_for_lift() { return query_.min_lift == 0 ? size_ : count_of(kConsequent); }

  [[nodiscard]] bool confident(Count antecedent) const { return antecedent <= most_confident_; }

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
  const std::size_t longest_;  // Of Y.
  const bool has_top_;
  Count wanted_;  // How many more rules.
  bool counting_ = sink_.counting();
  Count counted_ = 0;  // Of one itemset's rules, before they are stored.
  std::size_t work_ = 0;
  bool thread_idle_ = false;

  Pattern itemset_;
  Count most_confident_ = 0;            // The highest count of an X that gives a confident rule.
  std::array<Hash, 2> hashes_{};        // By side.
  Buffer<Side> sides_{sink_.budget()};  // By place in the itemset.
  Buffer<Hash> item_hashes_{sink_.budget()};       // Likewise.
  Buffer<std::uint32_t> movable_{sink_.budget()};  // Places, in a stretch for each length of Y.
  Buffer<Item> cells_{sink_.budget()};             // A packed rule, and one cell to spare.
};

}  // namespace

void derive(const RuleQuery& query, const Patterns& itemsets, const SubsetCounts& counts,
            Sink& sink) {
  Deriver(query, itemsets, counts, sink).run(0, itemsets.size());
}

}  // namespace miner::rules
