#pragma once

#include <memory>

#include "trackers/tracker.h"

namespace miner {

std::unique_ptr<Tracker> make_repeat_tracker(const Plan& plan, Budget& budget, Meter& meter);

}  // namespace miner
