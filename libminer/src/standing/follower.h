#pragma once

#include <miner/patterns.h>
#include <miner/standing.h>

#include <cstddef>
#include <memory>

#include "api/window_state.h"
#include "standing/chooser.h"
#include "standing/ledger.h"
#include "standing/seeder.h"
#include "trackers/tracker.h"

namespace miner {

/// Keeps a tracker level with a window, for as long as its chooser wants one. The tree (of repeats
/// or of itemsets) comes first. While that is paused, itemsets have a seeded tracker.
class Follower {
 public:
  /// All must outlive it. `ledger` shares the budget.
  Follower(const Window::State& window, const Plan& plan, Strategy strategy, Budget& budget,
           const Ledger& ledger);

  /// Brings the tracker up to date. Null says to mine anew. If it throws, call abandon().
  Tracker* catch_up() {
    window_.give_way();
    meter_.start();
    return tracker_ != nullptr ? update() : build();
  }

  /// Call it before a read that needs the patterns themselves.
  void expect_listing() {
    if (!only_counts_) return;
    only_counts_ = false;
    if (tracker_ != nullptr) drop(0);
  }

  /// The answer of a tracker that is up to date.
  [[nodiscard]] Summary summary() const {
    return {position_, size_, min_count_, tracker_->patterns()};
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
    const double time = meter_.cost();
    if (chooser_ != &tree_chooser_) tree_chooser_.answered_otherwise(time);
    if (building_) {
      chooser_->built(time);
    } else if (!chooser_->updated(time, meter_.timed())) {
      drop(0);
    }
  }

  /// A read has been answered by mining anew. `bar` is as for Tracker::bar().
  void mined(const Summary& summary, Count bar, double nanoseconds);

  /// Gives up the tracker. False if there was none, nor one in the making.
  bool abandon();

 private:
  Tracker* update();
  Tracker* build();
  void build_tree();
  void seed();
  bool fetch(bool whole);
  void measure(Count position, std::size_t size);
  void follow_bar();
  Tracker* if_whole();
  void stand_still();
  void drop(double wasted);
  Tracker* give_up() { return drop(0), nullptr; }
  [[nodiscard]] Allowance allowance() const;

  const Window::State& window_;
  const Plan& plan_;
  Budget& budget_;
  const Ledger& ledger_;
  Meter meter_;
  Seeder seeder_;
  Chooser tree_chooser_;
  Chooser seeded_chooser_;
  Chooser* chooser_ = nullptr;  // Of the tracker.

  std::unique_ptr<Tracker> tracker_;
  Slide slide_;
  bool building_ = false;
  bool logging_ = false;

  // Repeats are cheaper to count than to list, and so are only counted until a read lists them.
  bool only_counts_ = window_.content() == Content::symbols && plan_.query.top == 0;

  // The window as the tracker has it or, without one, as it was last mined.
  Count position_ = 0;
  std::size_t size_ = 0;
  Count min_count_ = 0;
  std::size_t moved_ = 0;  // Between two recent reads.
  Count mined_patterns_ = 0;

  // With `top`, a tracker has a threshold of its own, some way below the last pattern's count.
  const bool follows_bar_;
  Count bar_ = 0;
  Count top_floor_ = 0;
};

}  // namespace miner
