#pragma once

#include <functional>

#include "replay/options.h"

namespace miner::app {

/// Whether the user wrote an option, such as "--format".
using Given = std::function<bool(const char* option)>;

/// Fills in what the options imply, and throws a Failure where they contradict each other.
void settle(ReplayOptions& options, const Given& given);

}  // namespace miner::app
