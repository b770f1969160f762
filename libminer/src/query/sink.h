// Where a search puts its patterns, and how it spreads over threads.
//
// A search is a job, which may fork further jobs. Each job has a sink of its own, and the sinks'
// contents are joined in a fixed order: so the answer is the same however the work was split.
#pragma once

#include <miner/patterns.h>

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "query/budget.h"
#include "query/chunk.h"
#include "query/plan.h"
#include "query/receiver.h"
#include "query/top_patterns.h"

namespace miner {

class Run;
class Sink;
using Job = std::function<void(Sink&)>;

/// One job's stretch of the answer.
struct Share {
  std::vector<Parcel> parcels;
  bool done = false;
};

/// A job that has not ended.
struct OpenJob {
  std::list<Share>::iterator share;
  Job waiting{};  ///< The job, until a thread takes it.
};

/// Used by one thread at a time. The search applies the plan's threshold, kind and filters; the
/// sink applies `top` and `max_patterns`.
class Sink {
 public:
  Sink(Run& run, std::list<OpenJob>::iterator job);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Budget& budget() const { return budget_; }

  /// If true, report patterns with add_count() alone. Never true with `top`.
  [[nodiscard]] bool counting() const { return counting_; }

  /// Throws past 2^63 in all.
  void add_count(Count patterns) {
    if (patterns > kMaxCount - counted_) throw_uncountable();
    counted_ += patterns;
  }

  /// Copies a pattern. With `top`, false says that it and any of lower rank are of no use.
  bool add(std::span<const Item> items, Count count) {
    return put(items, count, Chunk::Hold::copy);
  }

  /// Likewise, for items that lie in storage given to keep(). Costs the same at any length.
  bool add_view(std::span<const Item> items, Count count) {
    return put(items, count, Chunk::Hold::view);
  }

  /// Keeps `storage` as long as the answer lives. That is longer than the budget does, so it must
  /// not be a Buffer: charge its bytes, and leave them charged.
  void keep(std::shared_ptr<const void> storage);

  /// Throws at once if this many more patterns, with this many items in all, pass the limit.
  void expect(Count patterns, Count items) const;

  /// The least count that is of use: the plan's, or with `top` a higher one as the search goes.
  [[nodiscard]] Count floor() const { return top_ != nullptr ? top_->floor() : plan_.min_count; }

  /// Call every 10 to 100 µs of work. Throws if the query has to end. True if a fork would help, as
  /// when a thread is idle.
  bool poll();

  /// Has another thread run `job`, which must own or share what it reads. Its patterns come after
  /// all that this sink still gets, and before those of this sink's earlier forks.
  void fork(Job job);

  /// How many items a job may keep to itself without stalling its forks, whose patterns have to
  /// wait for its own. kAnyLead unless they go to a callback.
  [[nodiscard]] std::uint64_t lead() const;
  static constexpr std::uint64_t kAnyLead = ~std::uint64_t{0};

  /// With `top`, before any pattern: raises the floor to a guess. If the search then finds too few,
  /// they are dropped and it is run again, with a guess from their counts. `first` is the first
  /// guess; K patterns most likely reach `likely`.
  void guess_floor(Count first, Count likely) { top_->guess_floor(first, likely); }

  /// With `top`: the guess for the next search, if this one finds too few.
  void guess_next(Count floor) { top_->guess_next(floor); }

  /// Runs `job` once every job so far has ended, forks too, and before those of earlier calls.
  void afterwards(Job job);

  /// Hands over what is left. For Run.
  void close();

  static constexpr Count kMaxCount = Count{1} << 63;
  [[noreturn]] static void throw_uncountable();

 private:
  bool put(std::span<const Item> items, Count count, Chunk::Hold hold) {
    if (top_ != nullptr) return top_->offer({items, count}, hold);
    const std::size_t cells = Chunk::cells_for(items.size(), hold);
    if (!chunk_.has_room(cells)) [[unlikely]]
      next_chunk(cells);
    chunk_.add(items, count, hold);
    return true;
  }

  void next_chunk(std::size_t cells);

  Run& run_;
  std::list<OpenJob>::iterator job_;
  const Plan& plan_;
  Budget& budget_;
  TopPatterns* top_;
  bool counting_;
  Count counted_ = 0;
  std::size_t submitted_bytes_ = 0;
  Chunk chunk_;
};

}  // namespace miner
