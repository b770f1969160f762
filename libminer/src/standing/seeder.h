#pragma once

#include <miner/patterns.h>

#include <cstddef>
#include <memory>

#include "api/window_state.h"
#include "trackers/tracker.h"

namespace miner {

/// Starts closed trackers, each from a search below the query's threshold. The further below, the
/// longer the tracker lasts and the more sets it holds, so it learns how far is worth going.
class Seeder {
 public:
  /// All must outlive it.
  Seeder(const Window::State& window, const Plan& plan, Budget& budget, Meter& meter)
      : window_(window), plan_(plan), budget_(budget), meter_(meter) {}

  /// Whether a closed tracker can serve the query, if `moved` records change between reads.
  [[nodiscard]] bool suits(Count min_count, std::size_t moved) const;

  /// `patterns` is the size of a recent answer. Throws Overrun if the search finds far more, or
  /// outlasts `nanoseconds`.
  std::unique_ptr<Tracker> seed(const Snapshot& snapshot, Count min_count, Count patterns,
                                double nanoseconds);

 private:
  // These come from the `dense` table of the standing suite.
  static constexpr Count kFirstSlack = 16;
  static constexpr Count kMaxSlack = 128;

  const Window::State& window_;
  const Plan& plan_;
  Budget& budget_;
  Meter& meter_;
  Count slack_ = kFirstSlack;  // How far below the threshold to search.
};

}  // namespace miner
