#pragma once

#include "replay/options.h"

namespace miner::app {

/// Replays the input from its start, or from a checkpoint, to its end.
void run(const ReplayOptions& options);

}  // namespace miner::app
