#pragma once

#include <miner/patterns.h>

#include <cstddef>
#include <memory>

#include "api/window_state.h"
#include "standing/loan.h"
#include "trackers/tracker.h"

namespace miner {

/// Starts the itemset trackers that begin with a search: a closed tracker for dense data, and
/// otherwise a subset tracker. The former's search is below the query's threshold. The further
/// below, the longer it lasts and the more sets it holds, so this learns how far is worth going.
class Seeder {
 public:
  /// All must outlive it.
  Seeder(const Window::State& window, const Plan& plan, Budget& budget, Meter& meter)
      : window_(window), plan_(plan), budget_(budget), meter_(meter) {}

  /// Whether one may beat searching, if `moved` records change between reads.
  [[nodiscard]] bool suits(std::size_t moved, std::size_t size) const;

  /// `patterns` is the size of a recent answer. Throws
  /// Overrun if the search finds far more, or outlasts `nanoseconds`.
  std::unique_ptr<Tracker> seed(const Snapshot& snapshot, Count min_count, std::size_t moved,
                                Count patterns, double nanoseconds);

 private:
  [[nodiscard]] bool is_dense(const Snapshot& snapshot, Count min_count, std::size_t moved) const;
  std::unique_ptr<Tracker> seed_subsets(const Snapshot& snapshot, Count min_count, Count most,
                                        double nanoseconds);
  std::unique_ptr<Tracker> seed_closed(const Snapshot& snapshot, Count min_count, Count most,
                                       double nanoseconds);
  Patterns search(const Snapshot& snapshot, Query query, Count most, double nanoseconds,
                  Loan& loan) const;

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
