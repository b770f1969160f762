#include <unistd.h>

#include <algorithm>

#include "run/feed.h"

namespace miner::app {

void feed_batches(Feed& feed) {
  RunState& state = feed.state();
  const ReplayOptions& options = state.options;
  Replay& replay = *state.replay;
  Count& taken = state.bookmark.taken;
  const Count resumed = feed.resumed().taken;
  const Count first_position = replay.position();
  const auto note_taken = [&] {
    taken = resumed + (replay.position() - first_position);
    feed.pause();
  };
  // Many slow reports may lie within one batch.
  std::function<void()> after_report;
  if (!options.checkpoint.empty() || isatty(STDERR_FILENO) != 0) after_report = note_taken;

  read_batches(
      feed.source(), options.input, state.spmf_names, state.labels, [&](const Batch& batch) {
        const Count size = options.input.content == Content::records ? batch.offsets.size() - 1
                                                                     : batch.items.size();
        const Count skip = resumed - std::min(resumed, taken);
        if (skip > size) {
          taken += size;
          feed.pause();
        } else {
          replay.take(batch, skip, after_report);
          note_taken();
        }
        if (state.labels.wants_sweep()) state.sweep_labels();
      });
  feed.finish();
}

}  // namespace miner::app
