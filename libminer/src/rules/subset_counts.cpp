#include "rules/subset_counts.h"

#include <algorithm>
#include <bit>

#include "query/pace.h"

namespace miner::rules {
namespace {

constexpr std::size_t kMostRecent = 65'536;
constexpr unsigned kLengthBits = std::bit_width(kMaxRecordWidth);

std::uint64_t hash_of(std::span<const Item> items) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  std::uint64_t hash = items.size();
  for (const Item item : items) hash = (std::rotl(hash, 29) + item) * kOdd;
  return (hash ^ hash >> 32) * kOdd;
}

std::size_t index_below(std::size_t size, std::uint64_t hash) {
  return static_cast<__uint128_t>(hash) * size >> 64;
}

std::uint32_t check_of(std::span<const Item> items, std::uint64_t hash) {
  return static_cast<std::uint32_t>(hash >> kLengthBits << kLengthBits | items.size());
}

// For a few items, this is quicker than the memcmp that std::equal calls.
bool begins_with(const Item* held, std::span<const Item> items) {
  return std::ranges::all_of(items, [&](Item item) { return item == *held++; });
}

}  // namespace

SubsetCounts::SubsetCounts(const Snapshot& snapshot, const Patterns& itemsets,
                           kernels::Target target, Budget& budget)
    : snapshot_(snapshot), itemsets_(itemsets), target_(target), budget_(budget), table_(budget) {
  Pace pace(budget);
  const auto frequent = [&](Count count) { return count >= itemsets.summary().min_count; };
  const std::size_t entries = itemsets.size() + std::ranges::count_if(snapshot.counts, frequent);
  pace.fill(table_, entries + entries / 2 + 1, Entry{});
  pace.for_each(0, snapshot.items.size(), [&](std::size_t slot) {
    if (frequent(snapshot.counts[slot])) add({&snapshot.items[slot], 1}, snapshot.counts[slot]);
  });
  for (const Pattern& itemset : itemsets) {
    pace.step(itemset.items.size());
    add(itemset.items, itemset.count);
  }
}

void SubsetCounts::add(std::span<const Item> items, Count count) {
  const std::uint64_t hash = hash_of(items);
  table_[place(items, hash)] = {items.data(), static_cast<std::uint32_t>(count),
                                check_of(items, hash)};
}

std::size_t SubsetCounts::place(std::span<const Item> items, std::uint64_t hash) const {
  const std::uint32_t check = check_of(items, hash);
  for (std::size_t at = index_below(table_.size(), hash);;
       at = (at == 0 ? table_.size() : at) - 1) {
    const Entry& entry = table_[at];
    if (entry.count == 0 || (entry.check == check && begins_with(entry.items, items))) return at;
  }
}

const Columns& SubsetCounts::columns() const {
  if (!has_columns_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(mutex_);
    if (!columns_) columns_.emplace(snapshot_, itemsets_, target_, budget_);
    has_columns_.store(true, std::memory_order_release);
  }
  return *columns_;  // NOLINT(bugprone-unchecked-optional-access)
}

Count SubsetCounts::Reader::count(std::span<const Item> items) {
  if (items.empty()) return counts_.snapshot_.size;
  const std::uint64_t hash = hash_of(items);
  const Count mined = counts_.table_[counts_.place(items, hash)].count;
  return mined != 0 ? mined : count_in_window(items, hash);
}

Count SubsetCounts::Reader::count_in_window(std::span<const Item> items, std::uint64_t hash) {
  const auto count_anew = [&] {
    counts_.budget_.check();
    return counts_.columns().count(items, scratch_);
  };
  if (items.size() > Counted().items.size()) return count_anew();
  if (recent_.empty()) recent_.assign(std::min(kMostRecent, 16 * counts_.itemsets_.size()), {});
  Counted& recent = recent_[index_below(recent_.size(), hash)];
  if (recent.length != items.size() || !begins_with(recent.items.data(), items)) {
    recent = {static_cast<std::uint32_t>(count_anew()), static_cast<std::uint32_t>(items.size())};
    std::ranges::copy(items, recent.items.begin());
  }
  return recent.count;
}

}  // namespace miner::rules
