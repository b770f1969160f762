#include "rules/subset_counts.h"

#include <algorithm>
#include <limits>
#include <new>

#include "query/pace.h"

namespace miner::rules {
namespace {

constexpr std::size_t kMostRecent = 65'536;
// A sparser table has fewer second probes (the rules suite), but a large one needs the memory more.
constexpr std::size_t kMostSpare = 1 << 20;
constexpr std::size_t kAddedAtOnce = 16;  // So that their cache misses overlap.

}  // namespace

SubsetCounts::SubsetCounts(const Snapshot& snapshot, const Patterns& itemsets, const Plan& plan,
                           Budget& budget)
    : snapshot_(snapshot),
      itemsets_(itemsets),
      target_(plan.target),
      budget_(budget),
      table_(budget),
      complete_(plan.query.kind == Kind::all && plan.with.empty() && plan.min_length <= 2) {
  Pace pace(budget);
  const std::size_t slots = snapshot.items.size();
  const auto frequent = [&](Count count) { return count >= plan.min_count; };
  const std::size_t entries = itemsets.size() + std::ranges::count_if(snapshot.counts, frequent);
  if (slots + itemsets.size() > std::numeric_limits<std::uint32_t>::max()) throw std::bad_alloc();
  pace.fill(table_, 2 * entries + std::min(entries, kMostSpare) + 1, Entry{});
  pace.for_each(0, slots, [&](std::uint32_t slot) {
    const std::uint32_t count = snapshot.counts[slot];
    if (frequent(count)) add({hash_of(snapshot.items[slot]), count, slot});
  });
  for (std::size_t first = 0; first < itemsets.size(); first += kAddedAtOnce) {
    const std::size_t size = std::min(kAddedAtOnce, itemsets.size() - first);
    std::array<Hash, kAddedAtOnce> hashes{};
    for (std::size_t i = 0; i < size; ++i) {
      pace.step(itemsets[first + i].items.size());
      for (const Item item : itemsets[first + i].items) hashes[i] += hash_of(item);
      prefetch(hashes[i]);
    }
    for (std::size_t i = 0; i < size; ++i) {
      add({hashes[i], static_cast<std::uint32_t>(itemsets[first + i].count),
           static_cast<std::uint32_t>(slots + first + i)});
    }
  }
}

// A set whose hash is taken is left out, to be counted in the window.
void SubsetCounts::add(const Entry& entry) {
  Entry& found = table_[place(entry.hash)];
  if (found.count == 0) {
    found = entry;
  } else {
    complete_ = false;
  }
}

std::span<const Item> SubsetCounts::items_of(const Entry& entry) const {
  const std::size_t slots = snapshot_.items.size();
  return entry.index < slots ? std::span(&snapshot_.items[entry.index], 1)
                             : itemsets_[entry.index - slots].items;
}

const Columns& SubsetCounts::columns() const {
  if (!has_columns_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(mutex_);
    if (!columns_) columns_.emplace(snapshot_, itemsets_, target_, budget_);
    has_columns_.store(true, std::memory_order_release);
  }
  return *columns_;  // NOLINT(bugprone-unchecked-optional-access)
}

Count SubsetCounts::Reader::count(std::span<const Item> items, Hash hash) {
  const Entry& entry = counts_.table_[counts_.place(hash)];
  const bool mined = entry.count != 0 && std::ranges::equal(counts_.items_of(entry), items);
  return mined ? entry.count : count_in_window(items, hash);
}

Count SubsetCounts::Reader::count_in_window(std::span<const Item> items, Hash hash) {
  const auto count_anew = [&] {
    counts_.budget_.check();
    return counts_.columns().count(items, scratch_);
  };
  if (items.size() > Counted().items.size()) return count_anew();
  if (recent_.empty()) recent_.assign(std::min(kMostRecent, 16 * counts_.itemsets_.size()), {});
  Counted& recent = recent_[index_below(recent_.size(), hash)];
  if (!std::ranges::equal(std::span(recent.items).first(recent.length), items)) {
    recent = {static_cast<std::uint32_t>(count_anew()), static_cast<std::uint32_t>(items.size())};
    std::ranges::copy(items, recent.items.begin());
  }
  return recent.count;
}

}  // namespace miner::rules
