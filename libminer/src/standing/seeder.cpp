#include "standing/seeder.h"

#include <algorithm>
#include <chrono>

#include "trackers/itemsets/closed_tracker.h"
#include "trackers/itemsets/subset_tracker.h"

namespace miner {
namespace {

// With few frequent items, a record holds so many of the closed sets that looking at all is cheaper
// than finding those, if the threshold leaves room below it (standing suite, dense and low
// thresholds).
constexpr std::ptrdiff_t kMostDenseItems = 384;
constexpr Count kLeastDenseThreshold = 8;

// About the least that a subset tracker takes to turn the window over (standing suite, auto).
constexpr std::size_t kSearchesPerTurnover = 64;

constexpr Count kMaxSeedsPerPattern = 8;
constexpr Count kClosedPerMaximal = 8;
constexpr Count kFreeSeeds = 4096;
constexpr double kLongestSearchNanoseconds = 1e18;

}  // namespace

bool Seeder::suits(std::size_t moved, std::size_t size) const {
  return window_.content() == Content::records &&
         moved <= std::max(kMaxClosedTrackerSlide, size / kSearchesPerTurnover);
}

bool Seeder::is_dense(const Snapshot& snapshot, Count min_count, std::size_t moved) const {
  const auto frequent = [&](Count count) { return count >= min_count; };
  return plan_.query.kind != Kind::all && plan_.max_length == kAnyLength &&
         min_count >= kLeastDenseThreshold &&
         moved <= std::min<Count>(min_count / 2, kMaxClosedTrackerSlide) &&
         std::ranges::count_if(snapshot.counts, frequent) <= kMostDenseItems;
}

std::unique_ptr<Tracker> Seeder::seed(const Snapshot& snapshot, Count min_count, std::size_t moved,
                                      Count patterns, double nanoseconds) {
  const Count most = kMaxSeedsPerPattern * patterns + kFreeSeeds;
  return is_dense(snapshot, min_count, moved)
             ? seed_closed(snapshot, min_count, most, nanoseconds)
             : seed_subsets(snapshot, min_count, most, nanoseconds);
}

std::unique_ptr<Tracker> Seeder::seed_subsets(const Snapshot& snapshot, Count min_count, Count most,
                                              double nanoseconds) {
  Loan loan(budget_);
  const Query query{.min_count = min_count,
                    .kind = plan_.query.kind,
                    .min_length = plan_.query.min_length,
                    .max_length = plan_.query.max_length};
  const Patterns answer = search(snapshot, query, most, nanoseconds, loan);
  Slide window(budget_);
  window.take_newest(snapshot, snapshot.size, meter_);
  window.min_count = min_count;
  return make_subset_tracker(plan_, budget_, meter_, window, answer);
}

std::unique_ptr<Tracker> Seeder::seed_closed(const Snapshot& snapshot, Count min_count, Count most,
                                             double nanoseconds) {
  Loan loan(budget_);
  Patterns maximal;
  if (plan_.query.kind == Kind::maximal) {
    maximal =
        search(snapshot, {.min_count = min_count, .kind = Kind::maximal}, most, nanoseconds, loan);
    most *= kClosedPerMaximal;
  }
  const Count slack = std::min(slack_, min_count / 2);
  slack_ = (slack + 1) / 2;  // Also if the search fails.
  const Patterns seeds = search(snapshot, {.min_count = min_count - slack, .kind = Kind::closed},
                                most, nanoseconds, loan);
  const std::size_t frequent = std::count_if(
      seeds.begin(), seeds.end(), [&](const Pattern& each) { return each.count >= min_count; });
  if (seeds.size() <= 3 * frequent) slack_ = slack;
  if (2 * seeds.size() <= 3 * frequent) slack_ = std::min(slack + (slack + 1) / 2, kMaxSlack);
  return make_closed_tracker(plan_, budget_, meter_, snapshot, seeds, maximal);
}

// Fills in the rest of `query` from the plan. The answer is charged to `loan`.
Patterns Seeder::search(const Snapshot& snapshot, Query query, Count most, double nanoseconds,
                        Loan& loan) const {
  const Limits& limits = plan_.query.limits;
  const std::chrono::duration<double, std::nano> time(
      std::clamp(nanoseconds, 1.0, kLongestSearchNanoseconds));
  query.with = plan_.with;
  query.without = plan_.without;
  query.limits.max_patterns = most;
  query.limits.max_memory = limits.max_memory == 0 ? 0 : limits.max_memory - budget_.used() + 1;
  query.limits.timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(time);
  query.limits.cancelled = [&] { return limits.cancelled && limits.cancelled(); };
  query.threads = plan_.query.threads;
  query.simd = plan_.query.simd;

  Budget search_budget(query.limits);
  Patterns found;
  try {
    found = window_.mine(snapshot, Plan(query, snapshot.size), search_budget);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    throw Overrun();
  }
  loan.charge(search_budget.used());
  return found;
}

}  // namespace miner
