#pragma once

#include <memory>

#include "trackers/tracker.h"

namespace miner {

/// If the threshold may fall, it tracks a little below it, so that it can follow.
std::unique_ptr<Tracker> make_tree_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                           bool threshold_may_fall);

}  // namespace miner
