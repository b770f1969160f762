#include "run/run.h"

#include <miner/error.h>

#include "checkpoint/state_file.h"
#include "process/interrupt.h"
#include "run/feed.h"

namespace miner::app {

std::unique_ptr<RunState> run(const ReplayOptions& options) {
  if (!options.checkpoint.empty()) check_state_path(options.checkpoint);
  auto state = std::make_unique<RunState>(options);
  Feed feed(*state);
  try {
    has_columns(options.input.format) ? feed_rows(feed) : feed_batches(feed);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::cancelled) throw;
  } catch (const Interrupted&) {
    // The page still shows the reports so far.
  }
  state->reporter->output().finish();
  return state;
}

}  // namespace miner::app
