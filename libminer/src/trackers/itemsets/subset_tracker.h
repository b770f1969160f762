#pragma once

#include <miner/patterns.h>

#include <memory>

#include "trackers/tracker.h"

namespace miner {

/// A tracker of itemsets that starts from the whole `window` and its `answer`, without `top`. It
/// follows any slide that keeps the threshold.
std::unique_ptr<Tracker> make_subset_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                             const Slide& window, const Patterns& answer);

}  // namespace miner
