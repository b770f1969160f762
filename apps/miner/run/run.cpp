#include "run/run.h"

#include <miner/error.h>

#include <filesystem>

#include "checkpoint/state_file.h"
#include "failure.h"
#include "output/console/closed.h"
#include "process/heap.h"
#include "process/interrupt.h"
#include "run/feed.h"

namespace miner::app {
namespace {

// Less input seldom fills a huge page, which takes 0.1 ms to clear.
constexpr std::uint64_t kLargeInputBytes = 100'000;

// A pipe may be.
bool is_large(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::file_size(path, unknown) >= kLargeInputBytes;
}

}  // namespace

std::unique_ptr<RunState> run(const ReplayOptions& options) try {
  if (!options.checkpoint.empty()) check_state_path(options.checkpoint);
  if (is_large(options.input.path) || !options.resume.empty()) use_huge_pages();
  auto state = std::make_unique<RunState>(options);
  Feed feed(*state);
  try {
    has_columns(options.input.format) ? feed_rows(feed) : feed_batches(feed);
    if (!options.output.periodic) state->reporter->note_absent_labels(state->replay->lanes());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::cancelled) throw;
  } catch (const Interrupted&) {
    // The page still shows the reports so far.
  }
  state->reporter->output().finish();
  return state;
} catch (const OutputClosed&) {
  if (options.output.html.empty()) throw;
  throw Failure(
      ExitStatus::bad_input,
      "standard output was closed, which ends a run with --checkpoint, so the --html page "
      "was not written");
}

}  // namespace miner::app
