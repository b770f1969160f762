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
  ~TopPatterns() {
    for (const Chunk& chunk : chunks_) budget_.refund(chunk.bytes());
  }

  /// No pattern with a lower count can be among the first K.
  [[nodiscard]] Count floor() const noexcept { return floor_.load(std::memory_order_relaxed); }

  /// False if the pattern, and so any of lower rank, cannot be among them.
  bool offer(Pattern pattern, Chunk::Hold hold);

  /// Whether K were offered. Not while threads offer more.
  [[nodiscard]] bool is_full() const { return kept_.size() >= plan_.query.top; }

  /// The first K, in rank order.
  std::vector<Chunk> finish();

 private:
  void keep_best();
  void repack();
  Pattern store(std::vector<Chunk>& chunks, Pattern pattern);

  const Plan& plan_;
  Budget& budget_;
  std::atomic<Count> floor_;

  std::mutex mutex_;
  Buffer<Pattern> kept_;
  bool has_bar_ = false;  // If so, it is kept_[K - 1].
  Chunk::Hold hold_ = Chunk::Hold::view;
  std::vector<Chunk> chunks_;
  std::size_t stored_ = 0;  // Patterns in `chunks_`, dropped ones too.
};

}  // namespace miner
