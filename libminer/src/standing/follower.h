#pragma once

#include <miner/patterns.h>
#include <miner/standing.h>

#include <cstddef>
#include <memory>

#include "api/window_state.h"
#include "query/tracker.h"
#include "standing/chooser.h"

namespace miner {

/// Keeps a tracker level with a window, for as long as the chooser wants one.
class Follower {
 public:
  /// All must outlive it.
  Follower(const Window::State& window, const Plan& plan, Strategy strategy, Budget& budget);

  /// Brings the tracker up to date. Null says to mine anew. If it throws, call abandon().
  Tracker* catch_up() { return tracker_ != nullptr ? update() : build(); }

  /// The answer of a tracker that is up to date, before `top`.
  [[nodiscard]] Summary summary() const {
    return {position_, size_, slide_.min_count, tracker_->patterns()};
  }

  /// Whether the tracker's log holds all that has changed since start_log().
  [[nodiscard]] bool logging() const { return logging_; }
  void start_log() {
    tracker_->clear_log();
    logging_ = true;
  }
  void stop_log() { logging_ = false; }

  /// A read has been answered from the tracker, which may now go.
  void answered() {
    if (just_built_) {
      chooser_.built(meter_.nanoseconds());
    } else if (!chooser_.updated(meter_.nanoseconds(), meter_.timed())) {
      drop(0);
    }
  }

  /// A read has been answered by mining anew.
  void mined(const Summary& summary, double nanoseconds);

  /// Gives up the tracker. False if there was none.
  bool abandon();

 private:
  Tracker* update();
  Tracker* build();
  bool fetch(bool whole);
  void drop(double wasted);
  [[nodiscard]] Count scale() const;

  const Window::State& window_;
  const Plan& plan_;
  Budget& budget_;
  Chooser chooser_;
  Meter meter_;
  Slide slide_;
  std::unique_ptr<Tracker> tracker_;
  bool just_built_ = false;
  bool logging_ = false;

  // The window as the tracker has it or, without one, as it was last mined.
  Count position_ = 0;
  std::size_t size_ = 0;
  Count mined_patterns_ = 0;
};

}  // namespace miner
