#include "run/feed.h"

#include <fmt/core.h>

#include <algorithm>

#include "checkpoint/state_file.h"
#include "process/interrupt.h"
#include "process/note.h"

namespace miner::app {
namespace {

// Saving takes at most a tenth of the run, however large the window is.
constexpr int kWorkPerSave = 10;

}  // namespace

Feed::Feed(RunState& state) : state_(state) {
  if (options_.same_input) {
    resumed_ = bookmark_;
    source_.expect(resumed_.read);
  } else if (!bookmark_.ended) {
    print_note(
        fmt::format("{} was saved after {} {} of an input that had more. {} is "
                    "taken as what follows those; see also --same-input.",
                    options_.resume, bookmark_.taken,
                    has_columns(input_.format)           ? "rows"
                    : input_.content == Content::records ? "records"
                                                         : "symbols",
                    source_.name()));
  }
  saved_ = resumed_.taken;
  bookmark_ = {.ended = false};
  if (!options_.checkpoint.empty() || options_.same_input) source_.track();
  source_.bytes().on_wait([this] {
    output_.flush();  // Notices a pipe that was closed.
    pause();
  });
}

void Feed::pause_at(Count position) {
  const ByteSource& bytes = source_.bytes();
  if (sorted_rows_ != 0) {
    output_.progress(position, bookmark_.taken, sorted_rows_);
  } else {
    output_.progress(position, bytes.offset(), bytes.size().value_or(0));
  }
  const bool stopping = interrupted();
  if (saves() && bookmark_.taken > saved_ && (stopping || Clock::now() >= save_due_)) {
    const Clock::time_point start = Clock::now();
    save(encode_stream());
    const Clock::time_point end = Clock::now();
    save_due_ = end + std::max(save_interval_, (end - start) * kWorkPerSave);
  }
  if (stopping) throw Interrupted();
}

// No run could go on from an open group that is too late to enter.
bool Feed::saves() const { return !options_.checkpoint.empty() && !state_.assembler->is_behind(); }

std::string Feed::encode_stream() {
  bookmark_.read = source_.consumed();
  return state_.encode_stream();
}

// The reports go out first: after a crash some may come again, but none is lost.
void Feed::save(const std::string& stream) {
  output_.flush();
  write_state(options_.checkpoint, stream, state_.encode_reports());
  saved_ = bookmark_.taken;
}

// Groups are saved while they are still open, since the next FILE may go on with them.
void Feed::finish() {
  if (bookmark_.taken < resumed_.taken) {
    throw Failure(ExitStatus::bad_options,
                  "--same-input finds less in the input than the saved run did; give the same "
                  "--format and columns");
  }
  bookmark_.ended = true;
  const std::string stream = saves() ? encode_stream() : "";
  if (!stream.empty()) save(stream);
  state_.assembler->finish();
  state_.replay->finish();
  if (!stream.empty() && options_.output.changes) save(stream);
}

}  // namespace miner::app
