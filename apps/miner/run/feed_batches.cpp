#include <unistd.h>

#include <algorithm>

#include "run/feed.h"
#include "run/relay.h"

namespace miner::app {
namespace {

// A smaller file is pushed sooner than a thread starts and ends (the readers suite).
constexpr std::uint64_t kLeastRelayedBytes = 1'000'000;

Count size_of(const Batch& batch, Content content) {
  return content == Content::records ? batch.offsets.size() - 1 : batch.items.size();
}

// For a run that neither reports nor saves before the end, and so needs no labels until then.
void read_beside_pushing(Feed& feed) {
  RunState& state = feed.state();
  const InputOptions& input = state.options.input;
  Count position = state.replay->position();
  Relay relay([&](const Batch& batch) { state.replay->take(batch, 0, {}); });
  read_batches(feed.source(), input, state.spmf_names, state.labels, [&](const Batch& batch) {
    relay.pass(batch);
    feed.pause_at(position += size_of(batch, input.content));
    if (!state.wants_sweep()) return;
    relay.drain();
    state.sweep_labels();
  });
  relay.drain();
}

void read_and_push(Feed& feed) {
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

  read_batches(feed.source(), options.input, state.spmf_names, state.labels,
               [&](const Batch& batch) {
                 const Count size = size_of(batch, options.input.content);
                 const Count skip = resumed - std::min(resumed, taken);
                 if (skip > size) {
                   taken += size;
                   feed.pause();
                 } else {
                   replay.take(batch, skip, after_report);
                   note_taken();
                 }
                 if (state.wants_sweep()) state.sweep_labels();
               });
}

}  // namespace

void feed_batches(Feed& feed) {
  const ReplayOptions& options = feed.state().options;
  const bool relays = !options.output.periodic && options.checkpoint.empty() &&
                      !options.same_input &&
                      feed.source().bytes().size().value_or(0) >= kLeastRelayedBytes &&
                      feed.state().reporter->threads().count() > 1;
  relays ? read_beside_pushing(feed) : read_and_push(feed);
  feed.finish();
}

}  // namespace miner::app
