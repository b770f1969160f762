#include "replay/run.h"

#include <memory>

#include "input/batch_readers.h"
#include "interrupt.h"
#include "replay/replay.h"

namespace miner::app {

void run(ReplayOptions options) {
  if (has_columns(options.input.format) || !options.checkpoint.empty() || !options.resume.empty()) {
    throw Failure(ExitStatus::bad_options, "columns and checkpoints are not supported yet");
  }
  Labels labels;
  TextSource source(options.input.path, options.input.encoding);
  Reporter reporter(options, labels, nullptr);
  Replay replay(options, labels, nullptr, reporter);
  source.bytes().on_wait(stop_if_interrupted);
  SpmfNames names;
  read_batches(source, options.input, names, labels, [&](const Batch& batch) {
    replay.take(batch, 0, {});
    stop_if_interrupted();
    reporter.output().progress(replay.position(), source.bytes().offset(),
                               source.bytes().size().value_or(0));
  });
  replay.finish();
  reporter.output().finish();
}

}  // namespace miner::app
