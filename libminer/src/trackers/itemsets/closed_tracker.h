#pragma once

#include <miner/patterns.h>

#include <cstddef>
#include <memory>

#include "trackers/tracker.h"
#include "window/snapshot.h"

namespace miner {

/// For more records than this at once, a search is cheaper (standing suite, dense).
inline constexpr std::size_t kMaxClosedTrackerSlide = 32;

/// A tracker of closed or maximal itemsets that starts from `seeds`: the closed ones of `snapshot`,
/// of any length, at a threshold of 2 or more. It can follow as many records as that is below the
/// query's. For maximal ones, it also needs those at the query's threshold, which must then stay.
std::unique_ptr<Tracker> make_closed_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                             const Snapshot& snapshot, const Patterns& seeds,
                                             const Patterns& maximal);

}  // namespace miner
