#pragma once

#include <miner/patterns.h>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

#include "query/budget.h"
#include "query/chunk.h"
#include "query/plan.h"

namespace miner {

/// The first K by rank of the patterns that any threads offer. It gathers some more than K, then
/// keeps the best K, whose last becomes the bar that later ones must beat.
class TopPatterns {
 public:
  TopPatterns(const Plan& plan, Budget& budget)
      : plan_(plan), budget_(budget), floor_(plan.min_count), kept_(budget) {}

  /// No pattern with a lower count can be among the first K.
  [[nodiscard]] Count floor() const noexcept { return floor_.load(std::memory_order_relaxed); }

  /// False if the pattern, and so any of lower rank, cannot be among them.
  bool offer(Pattern pattern, Chunk::Hold hold);

  /// See Sink::guess_floor and Sink::guess_next.
  void guess_floor(Count first, Count likely);
  void guess_next(Count floor) { next_ = floor; }

  /// After a search. True if a guess left too few, and a lower one is set for the next search.
  bool start_again();

  /// The first K, in rank order.
  std::vector<Chunk> finish();

 private:
  static constexpr double kFirstLeastFall = 0.97;

  Count lower_guess();
  void keep_best();
  void repack();
  Pattern store(std::vector<Chunk>& chunks, Pattern pattern);

  const Plan& plan_;
  Budget& budget_;
  std::atomic<Count> floor_;
  Count guess_ = 0;
  Count likely_ = 0;
  Count next_ = 0;
  double least_fall_ = kFirstLeastFall;

  std::mutex mutex_;
  Buffer<Pattern> kept_;
  bool has_bar_ = false;          // If so, it is kept_[K - 1].
  std::size_t longest_copy_ = 0;  // Any longer pattern was offered as a view.
  std::vector<Chunk> chunks_;
  std::size_t stored_ = 0;  // Patterns in `chunks_`, dropped ones too.
};

}  // namespace miner
