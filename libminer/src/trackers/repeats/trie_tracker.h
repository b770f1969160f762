#pragma once

#include <memory>

#include "trackers/tracker.h"

namespace miner {

/// With `only_counts`, which needs a query without `top`, only its patterns() may be read.
std::unique_ptr<Tracker> make_trie_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                           bool only_counts);

}  // namespace miner
