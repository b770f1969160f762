#include "query/top_patterns.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "query/rank.h"

namespace miner {

bool TopPatterns::offer(Pattern pattern, Chunk::Hold hold) {
  if (pattern.count < floor()) return false;
  const Count top = plan_.query.top;
  const std::lock_guard lock(mutex_);
  if (has_bar_ && !ranks_before(pattern, kept_[top - 1], plan_.query.order)) return false;
  if (hold == Chunk::Hold::copy) longest_copy_ = std::max(longest_copy_, pattern.items.size());
  kept_.push_back(store(chunks_, pattern));
  ++stored_;
  if (kept_.size() <= top) plan_.check_answer_size(kept_.size(), 0);
  if (kept_.size() >= top && (!has_bar_ || kept_.size() - top > top / 2)) keep_best();
  return true;
}

void TopPatterns::guess_floor(Count first, Count likely) {
  likely_ = likely;
  if (guess_ == 0) floor_ = guess_ = std::max(first, plan_.min_count);
}

bool TopPatterns::start_again() {
  if (kept_.size() >= plan_.query.top || guess_ <= plan_.min_count) return false;
  Count lower = std::max(std::min(lower_guess(), guess_ - 1), likely_ < guess_ ? likely_ : 0);
  if (next_ != 0 && next_ < guess_) lower = next_;
  floor_ = guess_ = std::max(lower, plan_.min_count);
  least_fall_ *= least_fall_;  // Near misses must not go on.
  kept_.clear();
  repack();
  return true;
}

// Follows the counts found as a power law. A guess that is too low costs little, since the floor
// rises as the search goes; one that is just too high costs a whole search. The figures are fitted
// on the itemsets suite.
Count TopPatterns::lower_guess() {
  constexpr std::size_t kEnoughForASlope = 8;
  constexpr double kLongestStep = 200;  // In patterns, as a factor.
  constexpr double kMargin = 2;
  constexpr double kMostFall = 0.1;
  if (kept_.size() < kEnoughForASlope) return guess_ / 3;
  const auto quarter = kept_.begin() + static_cast<std::ptrdiff_t>(kept_.size() / 4);
  std::nth_element(kept_.begin(), quarter, kept_.end(),
                   [](const Pattern& a, const Pattern& b) { return a.count > b.count; });
  const auto guess = static_cast<double>(guess_);
  const double fall_per_fourfold = guess / static_cast<double>(quarter->count + 1);
  const double needed = static_cast<double>(plan_.query.top) / static_cast<double>(kept_.size());
  const double step =
      needed < kLongestStep ? needed * kMargin : std::min(needed / 32, kLongestStep);
  const double fall = std::pow(fall_per_fourfold, std::log2(step) / 2);
  return static_cast<Count>(guess * std::max(std::min(fall, least_fall_), kMostFall));
}

void TopPatterns::keep_best() {
  const Count top = plan_.query.top;
  std::size_t comparisons = 0;
  has_bar_ = false;
  std::nth_element(kept_.begin(), kept_.begin() + (top - 1), kept_.end(),
                   [&](const Pattern& a, const Pattern& b) {
                     if (++comparisons % 65'536 == 0) budget_.check();
                     return ranks_before(a, b, plan_.query.order);
                   });
  kept_.resize(top);
  has_bar_ = true;
  floor_.store(kept_.back().count, std::memory_order_relaxed);
  if (stored_ > 3 * top + 256) repack();
}

void TopPatterns::repack() {
  std::vector<Chunk> chunks;
  Buffer<Pattern> kept(budget_);
  kept.reserve(kept_.size());
  for (const Pattern& pattern : kept_) kept.push_back(store(chunks, pattern));
  for (const Chunk& chunk : chunks_) budget_.refund(chunk.bytes());
  chunks_ = std::move(chunks);
  kept_ = std::move(kept);
  stored_ = kept_.size();
}

Pattern TopPatterns::store(std::vector<Chunk>& chunks, Pattern pattern) {
  const auto hold = pattern.items.size() > longest_copy_ ? Chunk::Hold::view : Chunk::Hold::copy;
  const std::size_t cells = Chunk::cells_for(pattern.items.size(), hold);
  if (chunks.empty() || !chunks.back().has_room(cells)) {
    budget_.check();
    chunks.push_back(Chunk::after(chunks.empty() ? 0 : chunks.back().capacity(), cells, budget_));
  }
  return {chunks.back().add(pattern.items, pattern.count, hold), pattern.count};
}

std::vector<Chunk> TopPatterns::finish() {
  if (kept_.size() > plan_.query.top) keep_best();
  sort_by_rank(kept_, plan_.query.order, budget_);
  repack();
  return std::move(chunks_);
}

}  // namespace miner
