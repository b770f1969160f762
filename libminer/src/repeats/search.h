#pragma once

#include "query/sink.h"
#include "window/snapshot.h"

namespace miner {

/// Gives `sink` every repeat of `snapshot` that its plan asks for. `snapshot` outlives the forks.
void search_repeats(const Snapshot& snapshot, Sink& sink);

namespace repeats {

/// What a search may use besides the graph, which can always serve. The patterns are the same.
struct Methods {
  bool bit_levels = true;
  bool graph_first = true;  ///< Before the lists, in case the text is repetitive.
  bool lists = true;
};

void search_by(Methods methods, const Snapshot& snapshot, Sink& sink);

}  // namespace repeats
}  // namespace miner
