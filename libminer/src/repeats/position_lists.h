#pragma once

#include <cstddef>
#include <memory>

#include "query/sink.h"
#include "repeats/source.h"
#include "repeats/wanted.h"

namespace miner::repeats {

/// Lists are split down to a length of this many words of codes (the repeats suite, logs).
inline constexpr std::size_t kMostSplits = 16;

/// Reports the wanted patterns, as the last that `sink` gets. Needs a threshold of at least 2.
void search_position_lists(const std::shared_ptr<const Source>& source, const Wanted& wanted,
                           Sink& sink);

}  // namespace miner::repeats
