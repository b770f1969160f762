#include "run/run.h"

#include <miner/error.h>

#include "checkpoint/state_file.h"
#include "interrupt.h"
#include "run/feed.h"
#include "run/state.h"

namespace miner::app {

void run(const ReplayOptions& options) {
  if (!options.checkpoint.empty()) check_state_path(options.checkpoint);
  RunState state(options);
  Feed feed(state);
  try {
    has_columns(options.input.format) ? feed_rows(feed) : feed_batches(feed);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::cancelled) throw;
  } catch (const Interrupted&) {
    // The page still shows the reports so far.
  }
  state.reporter->output().finish();
}

}  // namespace miner::app
