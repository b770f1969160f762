#pragma once

#include <memory>

#include "query/sink.h"
#include "repeats/source.h"
#include "repeats/wanted.h"

namespace miner::repeats {

/// Reports the wanted patterns, as the last that `sink` gets: by length from the order of the
/// suffixes, and those that outlast it from a graph of the text that they cover. Needs a threshold
/// of at least 2.
void search_sorted(const std::shared_ptr<const Source>& source, const Wanted& wanted, Sink& sink);

}  // namespace miner::repeats
