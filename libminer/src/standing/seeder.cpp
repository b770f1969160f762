#include "standing/seeder.h"

#include <algorithm>
#include <chrono>

#include "standing/loan.h"
#include "trackers/itemsets/closed_tracker.h"

namespace miner {
namespace {

// The closed tracker needs a floor of 2, which is half of this.
constexpr Count kLeastThreshold = 4;

constexpr Count kMaxSeedsPerPattern = 8;
constexpr Count kFreeSeeds = 4096;
constexpr double kLongestSearchNanoseconds = 1e18;

}  // namespace

bool Seeder::suits(Count min_count, std::size_t moved) const {
  return window_.content() == Content::records && plan_.query.kind == Kind::closed &&
         plan_.max_length == kAnyLength && min_count >= kLeastThreshold &&
         moved <= std::min<Count>(min_count / 2, kMaxClosedTrackerSlide);
}

std::unique_ptr<Tracker> Seeder::seed(const Snapshot& snapshot, Count min_count, Count patterns,
                                      double nanoseconds) {
  if (min_count < kLeastThreshold) throw Overrun();
  const Count slack = std::min(slack_, min_count / 2);
  const Limits& limits = plan_.query.limits;
  const std::chrono::duration<double, std::nano> time(
      std::clamp(nanoseconds, 1.0, kLongestSearchNanoseconds));
  const Query query{
      .min_count = min_count - slack,
      .kind = Kind::closed,
      .with = plan_.with,
      .without = plan_.without,
      .limits = {.max_patterns = kMaxSeedsPerPattern * patterns + kFreeSeeds,
                 .max_memory = limits.max_memory == 0 ? 0 : limits.max_memory - budget_.used() + 1,
                 .timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(time),
                 .cancelled = [&] { return limits.cancelled && limits.cancelled(); }},
      .threads = plan_.query.threads,
      .simd = plan_.query.simd};

  Budget search_budget(query.limits);
  Patterns seeds;
  try {
    seeds = window_.mine(snapshot, Plan(query, snapshot.size), search_budget);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    slack_ = (slack + 1) / 2;
    throw Overrun();
  }

  const std::size_t frequent = std::count_if(
      seeds.begin(), seeds.end(), [&](const Pattern& each) { return each.count >= min_count; });
  if (2 * seeds.size() <= 3 * frequent) slack_ = std::min(slack + (slack + 1) / 2, kMaxSlack);
  if (seeds.size() > 3 * frequent) slack_ = (slack + 1) / 2;

  Loan loan(budget_);
  loan.charge(search_budget.used());
  return make_closed_tracker(plan_, budget_, meter_, snapshot, seeds);
}

}  // namespace miner
