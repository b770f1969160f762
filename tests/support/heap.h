// This program's allocator, which counts and can be made to fail.
#pragma once

#include <cstddef>

namespace miner::heap {

/// Makes the `nth` allocation from now fail, and with `for_good` all that follow it.
void fail_at(long nth, bool for_good);

/// Ends that, and tells whether an allocation failed.
bool recover();

std::size_t bytes();

/// The most bytes held since the last call.
std::size_t take_peak();

}  // namespace miner::heap
