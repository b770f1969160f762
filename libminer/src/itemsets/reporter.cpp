#include "itemsets/reporter.h"

#include <algorithm>
#include <numeric>

namespace miner::itemsets {
namespace {

__extension__ using Large = unsigned __int128;

// Stands for any number too large to count.
constexpr Large kTooMany = Large{Sink::kMaxCount} + 1;

Large binomial(std::size_t n, std::size_t k) {
  Large ways = 1;
  for (std::size_t i = 0; i < std::min(k, n - k) && ways < kTooMany; ++i) {
    ways = ways * (n - i) / (i + 1);
  }
  return std::min(ways, kTooMany);
}

// Without a branch on the values, and the compiler vectorises it.
void insert(LabelSet set, Label label, Label* __restrict out) {
  if (set.size == 0) {
    out[0] = label;
    return;
  }
  out[0] = std::min(set.labels[0], label);
  const auto* const labels = reinterpret_cast<const std::int32_t*>(set.labels);
  for (std::size_t i = 1; i < set.size; ++i) {
    out[i] = std::min(std::max(labels[i - 1], static_cast<std::int32_t>(label)), labels[i]);
  }
  out[set.size] = std::max(set.labels[set.size - 1], label);
}

}  // namespace

Reporter::Reporter(Workspace& work, Sink& sink)
    : work_(work),
      sink_(sink),
      chosen_(work.database.items.size(), work.budget),
      stem_(sink.counting() ? 0 : chosen_.size(), work.budget),
      subset_(stem_.size(), work.budget),
      picks_(stem_.size(), work.budget),
      items_(stem_.size(), work.budget) {}

// Adds the twins of the first `chosen` of chosen_, and returns how many there then are.
std::uint32_t Reporter::choose_twins(std::uint32_t chosen) {
  for (std::uint32_t i = 0; i < chosen; ++i) {
    if (const Label twin = work_.database.next_twins[chosen_[i]]) chosen_[chosen++] = twin;
  }
  work_.effort += 4 * std::uint64_t{chosen};
  return chosen;
}

// Merges `set` with the first `chosen` of chosen_.
void Reporter::join(LabelSet set, std::uint32_t chosen, Label* out) {
  if (chosen == 1) return insert(set, chosen_[0], out);
  if (chosen == 2) {
    insert(set, chosen_[0], subset_.data());
    return insert({subset_.data(), set.size + 1}, chosen_[1], out);
  }
  std::sort(chosen_.data(), chosen_.data() + chosen);
  std::merge(set.labels, set.labels + set.size, chosen_.data(), chosen_.data() + chosen, out);
}

bool Reporter::emit(LabelSet set, std::uint32_t count) {
  const Item* const by_label = work_.database.items.data();
  Item* const items = items_.data();
  for (std::size_t i = 0; i < set.size; ++i) items[i] = by_label[set.labels[i]];
  work_.effort += 8 + set.size;
  work_.output += 2 + set.size;
  return sink_.add({items, set.size}, count);
}

void Reporter::report_subsets_by_size(LabelSet required, LabelSet optional, std::uint32_t count) {
  const Plan& plan = work_.plan;
  if (required.size > plan.max_length) return;
  const std::size_t least = plan.min_length - std::min<std::size_t>(plan.min_length, required.size);
  const std::size_t most = std::min<std::size_t>(plan.max_length - required.size, optional.size);

  // A large family is refused before any of it is made.
  if (sink_.counting() || optional.size > 12) {
    Large patterns = 0;
    Large items = 0;
    for (std::size_t size = least; size <= most && patterns < kTooMany; ++size) {
      const Large ways = binomial(optional.size, size);
      patterns += ways;
      items += ways * (required.size + size);
    }
    const auto capped = [](Large number) { return static_cast<Count>(std::min(number, kTooMany)); };
    if (sink_.counting()) return sink_.add_count(capped(patterns));
    sink_.expect(capped(patterns), capped(items));
  }
  for (std::size_t size = least; size <= most; ++size) {
    if (!emit_subsets(required, optional, size, count)) return;
  }
}

// In rank order, so that with `top` the first one that is turned down ends the family.
bool Reporter::emit_subsets(LabelSet required, LabelSet optional, std::uint32_t size,
                            std::uint32_t count) {
  if (size == 0) return emit(required, count);
  const std::uint32_t stem = size - 1;
  std::uint32_t* const picks = picks_.data();
  std::iota(picks, picks + stem, 0);
  for (std::uint64_t checked_at = work_.effort;;) {
    for (std::uint32_t i = 0; i < stem; ++i) chosen_[i] = optional.labels[picks[i]];
    join(required, stem, stem_.data());
    for (std::uint32_t last = stem == 0 ? 0 : picks[stem - 1] + 1; last < optional.size; ++last) {
      insert({stem_.data(), required.size + stem}, optional.labels[last], subset_.data());
      if (!emit({subset_.data(), required.size + size}, count)) return false;
      if (work_.effort - checked_at > Workspace::kSliceCost) {
        checked_at = work_.effort;
        sink_.poll();
      }
    }
    std::uint32_t moved = stem;
    while (moved != 0 && picks[moved - 1] == optional.size - size + moved - 1) --moved;
    if (moved == 0) return true;
    std::iota(picks + moved - 1, picks + stem, picks[moved - 1] + 1);
  }
}

}  // namespace miner::itemsets
