#include "standing/ledger.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "query/rank.h"
#include "window/item_table.h"

namespace miner {
namespace {

constexpr std::size_t kHeaderCells = 2;
constexpr std::size_t kMinPageCells = 256;
constexpr std::size_t kMaxPageCells = 65'536;
constexpr std::size_t kMinBuckets = 16;

// Spare room for this many elements is not worth giving back.
constexpr std::size_t kSmall = 1024;

constexpr std::size_t kStepsPerLookUp = 4;

std::uint32_t hash_of(std::span<const Item> items) {
  return static_cast<std::uint32_t>(XXH3_64bits(items.data(), items.size_bytes()));
}

}  // namespace

// The bucket of `items`, or the empty one where they belong.
inline std::size_t Ledger::locate(std::span<const Item> items, std::uint32_t hash) const {
  const std::size_t mask = table_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Bucket& bucket = table_[at];
    if (bucket.items == nullptr) return at;
    if (bucket.hash == hash && bucket.items[-1] == items.size() &&
        std::equal(items.begin(), items.end(), bucket.items)) {
      return at;
    }
  }
}

void Ledger::erase(std::size_t hole) {
  const std::size_t mask = table_.size() - 1;
  for (std::size_t at = (hole + 1) & mask; table_[at].items != nullptr; at = (at + 1) & mask) {
    if (((at - table_[at].hash) & mask) >= ((at - hole) & mask)) {
      table_[hole] = table_[at];
      hole = at;
    }
  }
  table_[hole] = {};
}

void Ledger::rehash(std::size_t patterns) {
  const std::size_t buckets = std::bit_ceil(std::max(2 * patterns, kMinBuckets));
  Buffer<Bucket> table(budget_);
  table.reserve(buckets);
  pace_.for_each(0, buckets, [&](std::size_t) { table.emplace_back(); });
  for (const Bucket& bucket : table_) {
    pace_.step();
    if (bucket.items == nullptr) continue;
    std::size_t at = bucket.hash & (buckets - 1);
    while (table[at].items != nullptr) at = (at + 1) & (buckets - 1);
    table[at] = bucket;
  }
  table_ = std::move(table);
}

Pattern Ledger::store(Pattern pattern) {
  const std::size_t cells = kHeaderCells + pattern.items.size();
  pace_.step(cells);
  if (pages_.empty() || pages_.back().capacity() - pages_.back().size() < cells) {
    Buffer<Item> page(budget_);
    page.reserve(std::max(cells, std::clamp(stored_cells_, kMinPageCells, kMaxPageCells)));
    pages_.push_back(std::move(page));
  }
  Buffer<Item>& page = pages_.back();
  page.resize(page.size() + cells);
  stored_cells_ += cells;
  Item* const items = page.data() + page.size() - pattern.items.size();
  items[-2] = static_cast<Item>(pattern.count);  // Both fit, by kMaxWindowSize.
  items[-1] = static_cast<Item>(pattern.items.size());
  std::copy(pattern.items.begin(), pattern.items.end(), items);
  return {{items, pattern.items.size()}, pattern.count};
}

// May stop anywhere, and go on from there at the next call.
void Ledger::post() {
  for (; !left_.empty(); left_.pop_back(), --size_) {
    const auto items = left_.back().items;
    pace_.step(kStepsPerLookUp + items.size());
    erase(locate(items, hash_of(items)));
    live_cells_ -= kHeaderCells + items.size();
  }
  for (; !entered_.empty(); entered_.pop_back(), ++size_) {
    const auto items = entered_.back().items;
    pace_.step(kStepsPerLookUp + items.size());
    const std::uint32_t hash = hash_of(items);
    table_[locate(items, hash)] = {items.data(), hash, round_};
    live_cells_ += kHeaderCells + items.size();
  }
  shrink();
}

// Needs a closed report. It takes memory to give more back, and does without if there is none.
void Ledger::shrink() {
  if (entered_.capacity() > kSmall) entered_ = Buffer<Pattern>(budget_);
  if (left_.capacity() > kSmall) left_ = Buffer<Pattern>(budget_);
  try {
    if (table_.size() > 16 * size_ + kSmall) rehash(2 * size_);
    if (stored_cells_ <= 2 * live_cells_ + kSmall) return;
    const auto old_pages = static_cast<std::ptrdiff_t>(pages_.size());
    Buffer<Item> page(budget_);
    page.reserve(live_cells_);
    pages_.push_back(std::move(page));
    for (Bucket& bucket : table_) {
      if (bucket.items != nullptr) bucket.items = store(bucket.pattern()).items.data();
    }
    pages_.erase(pages_.begin(), pages_.begin() + old_pages);
    stored_cells_ = live_cells_;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
  }
}

// `fill` lists what entered and left. What entered is then copied, so that the report owns it.
template <class Fill>
void Ledger::report(Fill fill) {
  const std::size_t pages = pages_.size();
  const std::size_t last_page_cells = pages == 0 ? 0 : pages_.back().size();
  const std::size_t stored_cells = stored_cells_;
  try {
    if (table_.empty()) rehash(0);
    fill();
    const std::size_t patterns = size_ + entered_.size() - left_.size();
    if (3 * patterns > 2 * table_.size()) rehash(patterns);
    if (entered_.size() > 1) sort_by_rank(entered_, order_, budget_);
    if (left_.size() > 1) sort_by_rank(left_, order_, budget_);
    for (Pattern& pattern : entered_) pattern = store(pattern);
  } catch (...) {
    entered_ = Buffer<Pattern>(budget_);
    left_ = Buffer<Pattern>(budget_);
    while (pages_.size() > pages) pages_.pop_back();
    if (pages != 0) pages_.back().resize(last_page_cells);
    stored_cells_ = stored_cells;
    throw;
  }
}

void Ledger::report_answer(std::span<const Pattern> answer) {
  report([&] {
    if (++round_ == 0) {
      for (Bucket& bucket : table_) bucket.round = 0;
      round_ = 1;
    }
    if (answer.size() > size_) entered_.reserve(answer.size() - size_);
    for (const Pattern& pattern : answer) {
      pace_.step(kStepsPerLookUp + pattern.items.size());
      Bucket& bucket = table_[locate(pattern.items, hash_of(pattern.items))];
      bucket.round = round_;
      if (bucket.items != nullptr) continue;
      pace_.make_room(entered_, 1);
      entered_.push_back(pattern);
    }
    const std::size_t leaving = size_ - (answer.size() - entered_.size());
    left_.reserve(leaving);
    for (auto bucket = table_.begin(); left_.size() < leaving; ++bucket) {
      pace_.step();
      const bool used = bucket->items != nullptr;
      const bool stale = bucket->round != round_;
      if (used & stale) left_.push_back(bucket->pattern());
    }
  });
}

void Ledger::report_difference(std::span<const Pattern> entered, std::span<const Pattern> left) {
  report([&] {
    entered_.reserve(entered.size());
    left_.reserve(left.size());
    pace_.for_each(0, entered.size(), [&](std::size_t i) { entered_.push_back(entered[i]); });
    for (const Pattern& pattern : left) {
      pace_.step(kStepsPerLookUp + pattern.items.size());
      left_.push_back(table_[locate(pattern.items, hash_of(pattern.items))].pattern());
    }
  });
}

std::vector<Item> Ledger::items() const {
  ItemTable seen;
  std::vector<Item> items;
  const auto note = [&](const Pattern& pattern) {
    for (const Item item : pattern.items) {
      seen.reserve(1);
      seen.intern(item);
      if (seen.size() > items.size()) items.push_back(item);
    }
  };
  for (const Bucket& bucket : table_) {
    if (bucket.items != nullptr) note(bucket.pattern());
  }
  for (const Pattern& pattern : entered_) note(pattern);
  return items;
}

}  // namespace miner
