#pragma once

#include "query/sink.h"
#include "repeats/alphabet.h"
#include "repeats/wanted.h"
#include "window/snapshot.h"

namespace miner::repeats {

/// Reports wanted patterns by length, from the appearing bit-sequences, for as long as that is the
/// cheapest way. Leaves in `wanted` what it has not reported.
void search_bit_levels(const Snapshot& snapshot, const Alphabet& alphabet, Wanted& wanted,
                       Sink& sink);

}  // namespace miner::repeats
