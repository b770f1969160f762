// What feeding a replay takes in any format: the input, and the pauses between rows in which the
// run saves, shows progress and heeds Ctrl-C.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "input/source/text_source.h"
#include "run/state.h"

namespace miner::app {

class Feed {
 public:
  explicit Feed(RunState& state);

  [[nodiscard]] RunState& state() { return state_; }
  [[nodiscard]] TextSource& source() { return source_; }

  /// What --same-input skips.
  [[nodiscard]] const Bookmark& resumed() const { return resumed_; }

  /// Progress is from now on told by these rows, not by the input's bytes.
  void expect_rows(std::size_t rows) { sorted_rows_ = rows; }

  /// Call it often, with the state's bookmark up to date. Throws Interrupted.
  void pause() { pause_at(state_.replay->position()); }

  /// The same where the replay is behind `position`, and is not to be saved.
  void pause_at(Count position);

  /// Call it at the end of the input. It saves, and makes the last reports.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool saves() const;
  [[nodiscard]] std::string encode_stream();
  void save(const std::string& stream);

  RunState& state_;
  const ReplayOptions& options_ = state_.options;
  const InputOptions& input_ = options_.input;
  Output& output_ = state_.reporter->output();
  Bookmark& bookmark_ = state_.bookmark;
  TextSource source_{input_.path, input_.encoding};
  std::size_t sorted_rows_ = 0;

  Bookmark resumed_;
  Count saved_ = 0;  ///< The bookmark's count at the last save.
  const Clock::duration save_interval_ =
      std::chrono::microseconds(std::min(options_.checkpoint_every, kCentury));
  Clock::time_point save_due_ = Clock::now() + save_interval_;
};

/// These take the whole input and finish the feed: one for formats with columns, one for the
/// others.
void feed_rows(Feed& feed);
void feed_batches(Feed& feed);

}  // namespace miner::app
