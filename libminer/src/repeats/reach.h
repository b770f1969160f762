#pragma once

#include <cstddef>

#include "query/budget.h"
#include "repeats/text.h"
#include "repeats/wanted.h"

namespace miner::repeats {

/// Ascending, disjoint stretches of `text` that hold every occurrence of each frequent repeat with
/// `code` in it, as long as the wanted ones and a symbol longer. `count` is that of the code.
Buffer<Range> reach_of(Code code, Count count, const Text& text, const Wanted& wanted,
                       Budget& budget);

}  // namespace miner::repeats
