#pragma once

#include <memory>

#include "query/sink.h"
#include "repeats/graph.h"
#include "repeats/source.h"
#include "repeats/wanted.h"

namespace miner::repeats {

/// Reports the wanted patterns from the graph of `text`, as the last that `sink` gets. `text` is
/// the source's, or a part of it that holds every occurrence of them. False, with nothing reported,
/// if `effort` ran out.
bool search_graph(const std::shared_ptr<const Source>& source, const Text& text, Effort effort,
                  const Wanted& wanted, Sink& sink);

}  // namespace miner::repeats
