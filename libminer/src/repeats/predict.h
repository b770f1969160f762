#pragma once

#include <miner/window.h>

#include <vector>

#include "query/budget.h"
#include "query/plan.h"
#include "window/snapshot.h"

namespace miner::repeats {

/// See RepeatWindow::predict.
std::vector<Prediction> predict(const Snapshot& snapshot, const Plan& plan, Budget& budget);

}  // namespace miner::repeats
