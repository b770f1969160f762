#pragma once

#include "replay/options.h"

namespace miner::app {

/// Replays the input from its start, or from a checkpoint, to its end.
void run(ReplayOptions options);

}  // namespace miner::app
