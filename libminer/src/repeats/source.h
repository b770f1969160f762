#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "query/sink.h"
#include "repeats/alphabet.h"
#include "repeats/text.h"
#include "repeats/wanted.h"

namespace miner::repeats {

/// The text that repeats are spans of, shared by a search's jobs.
class Source {
 public:
  /// Leaves out what is too far from the symbols of `with` to bear on the answer.
  Source(const Snapshot& snapshot, Alphabet alphabet, const Wanted& wanted, Sink& sink);

  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }
  [[nodiscard]] const Text& text() const { return text_; }

  /// The least length at which a repeat that begins at `start` holds all of `with`.
  [[nodiscard]] std::size_t shortest_from(Position start) const {
    return shortest_.empty() ? 1 : shortest_[start];
  }

  /// The text as the caller's items, or null before spell().
  [[nodiscard]] const Item* spelled() const { return spelled_.load(std::memory_order_acquire); }

  /// Makes that one copy, which the answer keeps, unless another job has.
  const Item* spell(Sink& sink, unsigned threads) const;

 private:
  void apply_with(const Snapshot& snapshot, const Wanted& wanted, Budget& budget);

  Alphabet alphabet_;
  Text text_;
  Buffer<std::uint32_t> shortest_;
  mutable std::mutex mutex_;
  mutable std::atomic<const Item*> spelled_ = nullptr;
};

}  // namespace miner::repeats
