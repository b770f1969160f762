#include "query/rank.h"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "query/pace.h"
#include "window/item_table.h"

namespace miner {
namespace {

// Below these sizes, comparing is faster than making keys, or than a pass over them (mine_bench).
constexpr std::size_t kFewPatterns = 48;
constexpr std::size_t kFewKeys = 24;

constexpr std::size_t kMostItemsInAKey = 8;
constexpr int kMostDigitBits = 10;

// A radix sort on keys that hold the count, the length and the first items' places in the order,
// so that few patterns are ever compared.
class RankSorter {
 public:
  RankSorter(std::span<Pattern> patterns, const ItemOrder& order, Budget& budget)
      : patterns_(patterns),
        order_(order),
        budget_(budget),
        pace_(budget),
        entries_(patterns.size(), budget) {}

  void sort() {
    make_keys();
    {
      Buffer<Entry> spare(entries_.size(), budget_);
      sort(entries_, spare.data());
    }
    Buffer<Pattern> sorted(budget_);
    sorted.reserve(entries_.size());
    pace_.for_each(0, entries_.size(),
                   [&](std::size_t i) { sorted.push_back(*entries_[i].pattern); });
    std::copy(sorted.begin(), sorted.end(), patterns_.begin());
  }

 private:
  struct Entry {
    std::uint64_t key;
    const Pattern* pattern;
  };

  void make_keys() {
    ItemTable items;
    Count highest = 0;
    std::size_t longest = 0;
    for (const Pattern& pattern : patterns_) {
      pace_.step(kMostItemsInAKey);
      prefetch_after(pattern);
      highest = std::max(highest, pattern.count);
      longest = std::max(longest, pattern.items.size());
      items.reserve(kMostItemsInAKey);
      for (std::size_t i = 0; i < std::min(pattern.items.size(), kMostItemsInAKey); ++i) {
        items.intern(pattern.items[i]);
      }
    }
    const Buffer<std::uint32_t> places = places_of(items);

    // A count and a length always fit, by kMaxWindowSize.
    const int length_bits = std::bit_width(longest);
    const int item_bits = std::bit_width(items.size() | 1);
    const std::size_t in_key = std::min<std::size_t>(
        (64 - std::bit_width(highest) - length_bits) / item_bits, kMostItemsInAKey);
    Entry* entry = entries_.data();
    for (const Pattern& pattern : patterns_) {
      pace_.step(kMostItemsInAKey);
      prefetch_after(pattern);
      std::uint64_t key = (highest - pattern.count) << length_bits | pattern.items.size();
      const std::size_t known = std::min(pattern.items.size(), in_key);
      for (const Item item : pattern.items.first(known))
        key = key << item_bits | places[items.find(item)];
      *entry++ = {key << (in_key - known) * item_bits, &pattern};
    }
  }

  // The items of a piece of a large answer are scattered (the writers suite).
  void prefetch_after(const Pattern& pattern) const {
    constexpr std::ptrdiff_t kAhead = 16;
    if (&patterns_.back() - &pattern >= kAhead) __builtin_prefetch((&pattern)[kAhead].items.data());
  }

  // By slot.
  Buffer<std::uint32_t> places_of(const ItemTable& table) {
    Buffer<Item> items(table.items().data(), table.items().data() + table.size(), budget_);
    sort_within_budget(items, budget_,
                       [&](Item a, Item b) { return order_ ? order_(a, b) : a < b; });
    Buffer<std::uint32_t> places(items.size(), budget_);
    for (std::uint32_t place = 0; place < items.size(); ++place)
      places[table.find(items[place])] = place;
    return places;
  }

  void sort(std::span<Entry> entries, Entry* spare) {
    std::uint64_t differences = 0;
    if (entries.size() > kFewKeys) {
      pace_.for_each(0, entries.size(),
                     [&](std::size_t i) { differences |= entries[i].key ^ entries[0].key; });
    }
    if (differences == 0) {
      return std::sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
        if (a.key != b.key) return a.key < b.key;
        pace_.step(kMostItemsInAKey);
        return ranks_before(*a.pattern, *b.pattern, order_);
      });
    }
    const int width = std::bit_width(differences);
    const int bits =
        std::min<int>({width, kMostDigitBits, static_cast<int>(std::bit_width(entries.size()))});
    const std::size_t digits = std::size_t{1} << bits;
    const auto digit = [&](std::size_t i) {
      return entries[i].key >> (width - bits) & (digits - 1);
    };
    std::array<std::size_t, 1 << kMostDigitBits> ends;
    std::fill_n(ends.begin(), digits, 0);
    pace_.for_each(0, entries.size(), [&](std::size_t i) { ++ends[digit(i)]; });
    std::exclusive_scan(ends.begin(), ends.begin() + digits, ends.begin(), std::size_t{0});
    pace_.for_each(0, entries.size(), [&](std::size_t i) { spare[ends[digit(i)]++] = entries[i]; });
    pace_.for_each(0, entries.size(), [&](std::size_t i) { entries[i] = spare[i]; });
    for (std::size_t i = 0, begin = 0; i < digits; begin = ends[i++]) {
      if (ends[i] - begin > 1) sort(entries.subspan(begin, ends[i] - begin), spare);
    }
  }

  std::span<Pattern> patterns_;
  const ItemOrder& order_;
  Budget& budget_;
  Pace pace_;
  Buffer<Entry> entries_;
};

}  // namespace

void sort_by_rank(std::span<Pattern> patterns, const ItemOrder& order, Budget& budget) {
  if (patterns.size() > kFewPatterns) return RankSorter(patterns, order, budget).sort();
  std::sort(patterns.begin(), patterns.end(),
            [&](const Pattern& a, const Pattern& b) { return ranks_before(a, b, order); });
}

}  // namespace miner
