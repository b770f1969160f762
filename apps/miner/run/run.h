#pragma once

#include <memory>

#include "replay/options.h"
#include "run/state.h"

namespace miner::app {

/// Replays the input from its start, or from a checkpoint, to its end. All is written by then, so
/// a process that ends next need not take the state apart.
std::unique_ptr<RunState> run(const ReplayOptions& options);

}  // namespace miner::app
