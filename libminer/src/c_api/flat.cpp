#include "c_api/flat.h"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <new>
#include <string>
#include <utility>

namespace miner {
namespace {

/// Hands out the arrays behind a struct. Take those with the widest elements first.
template <class Result>
class FlatBlock {
 public:
  explicit FlatBlock(std::size_t array_bytes) {
    void* memory = std::malloc(sizeof(Result) + array_bytes);
    if (memory == nullptr) throw std::bad_alloc();
    result_ = new (memory) Result{};
    next_ = result_ + 1;
  }

  template <class Element>
  Element* take(std::size_t count) {
    auto* array = static_cast<Element*>(next_);
    next_ = array + count;
    return array;
  }

  [[nodiscard]] Result* result() const { return result_; }

 private:
  Result* result_;
  void* next_;
};

/// Lists of items, laid end to end.
class FlatLists {
 public:
  static std::size_t bytes(std::size_t lists, std::size_t items) {
    return (lists + 1) * sizeof(std::size_t) + items * sizeof(Item);
  }

  template <class Result>
  FlatLists(FlatBlock<Result>& block, std::size_t lists, std::size_t items)
      : offsets_(block.template take<std::size_t>(lists + 1)),
        items_(block.template take<Item>(items)) {
    offsets_[0] = 0;
  }

  void add(std::span<const Item> list) {
    std::copy(list.begin(), list.end(), items_ + offsets_[size_]);
    offsets_[size_ + 1] = offsets_[size_] + list.size();
    ++size_;
  }

  [[nodiscard]] const std::size_t* offsets() const { return offsets_; }
  [[nodiscard]] const Item* items() const { return items_; }

 private:
  std::size_t* offsets_;
  Item* items_;
  std::size_t size_ = 0;
};

// An answer takes about as much as its copy, or less.
std::size_t within(std::size_t max_memory, std::size_t copy_bytes) {
  if (max_memory == 0 || copy_bytes <= max_memory / 2) return copy_bytes;
  throw Error(ErrorCode::out_of_memory,
              "a flat result of " + std::to_string(copy_bytes) +
                  " bytes is over half of `max_memory`; raise that or `min_count`, or give `top`");
}

template <class Result>
std::pair<Result*, miner_patterns> flatten_patterns(
    const Summary& summary, std::initializer_list<std::span<const Pattern>> parts,
    std::size_t max_memory) {
  std::size_t size = 0;
  std::size_t items = 0;
  for (const auto part : parts) {
    size += part.size();
    for (const Pattern& pattern : part) items += pattern.items.size();
  }
  FlatBlock<Result> block(within(max_memory, size * sizeof(Count) + FlatLists::bytes(size, items)));
  auto* const counts = block.template take<Count>(size);
  FlatLists lists(block, size, items);
  Count* count = counts;
  for (const auto part : parts) {
    for (const Pattern& pattern : part) {
      *count++ = pattern.count;
      lists.add(pattern.items);
    }
  }
  return {block.result(), {flatten(summary), size, lists.offsets(), lists.items(), counts}};
}

template <class Result, class Element, class Source, class Convert>
Result* flatten_array(std::span<const Source> source, Convert convert) {
  FlatBlock<Result> block(source.size() * sizeof(Element));
  auto* const elements = block.template take<Element>(source.size());
  std::transform(source.begin(), source.end(), elements, convert);
  *block.result() = {source.size(), elements};
  return block.result();
}

}  // namespace

miner_summary flatten(const Summary& summary) {
  return {summary.position, summary.size, summary.min_count, summary.patterns};
}

miner_patterns* flatten(const Patterns& found, std::size_t max_memory) {
  const auto [result, patterns] = flatten_patterns<miner_patterns>(
      found.summary(), {std::span(found.begin(), found.end())}, max_memory);
  *result = patterns;
  return result;
}

miner_changes* flatten(const Changes& changes, std::size_t max_memory) {
  const auto [result, patterns] =
      flatten_patterns<miner_changes>(changes.summary, {changes.entered, changes.left}, max_memory);
  *result = {0, changes.entered.size(), patterns};
  return result;
}

miner_rules* flatten(const Rules& rules, std::size_t max_memory) {
  const std::size_t size = rules.size();
  std::size_t items = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const Rule rule = rules[i];
    items += rule.antecedents.size() + rule.consequents.size();
  }
  FlatBlock<miner_rules> block(
      within(max_memory, size * sizeof(miner_rule_measures) + FlatLists::bytes(2 * size, items)));
  auto* const measures = block.take<miner_rule_measures>(size);
  FlatLists lists(block, 2 * size, items);
  for (std::size_t i = 0; i < size; ++i) {
    const Rule rule = rules[i];
    measures[i] = {rule.count, rule.support,  rule.confidence,
                   rule.lift,  rule.leverage, rule.conviction};
    lists.add(rule.antecedents);
    lists.add(rule.consequents);
  }
  *block.result() = {flatten(rules.summary()), size, lists.offsets(), lists.items(), measures};
  return block.result();
}

miner_predictions* flatten(std::span<const Prediction> guesses) {
  return flatten_array<miner_predictions, miner_prediction>(guesses, [](const Prediction& guess) {
    return miner_prediction{guess.symbol, guess.count, guess.context_length, guess.context_count};
  });
}

miner_positions* flatten(std::span<const Count> positions) {
  return flatten_array<miner_positions, Count>(positions, [](Count position) { return position; });
}

miner_checkpoint* flatten(std::span<const std::byte> checkpoint) {
  return flatten_array<miner_checkpoint, std::uint8_t>(
      checkpoint, [](std::byte byte) { return std::to_integer<std::uint8_t>(byte); });
}

}  // namespace miner
