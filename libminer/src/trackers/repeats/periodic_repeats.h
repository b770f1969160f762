// The part of an answer that is too long for the trie, where all such frequent repeats lie in runs.
//
// Their counts follow from the runs' lengths. One is closed if a run starts with it and a run ends
// with it, and maximal if it is also the longest frequent one at either end. So the answer comes in
// ladders: repeats from one phase, whose lengths go up by a fixed step. A slide works out the
// ladders of the cycles that it touched, and adds or takes away rungs at their tops.
//
// Cost: the square of the number of those cycles' runs at most, and a step for each change.
#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "query/budget.h"
#include "query/plan.h"
#include "trackers/meter.h"
#include "trackers/repeats/runs.h"

namespace miner {

class PeriodicRepeats {
 public:
  using RungId = std::uint32_t;
  static constexpr std::size_t kMaxRungs = std::size_t{1} << 31;

  /// All must outlive it. If it only counts, no rung gets an id, and changes cost nothing.
  PeriodicRepeats(const Plan& plan, bool only_counts, Budget& budget, Meter& meter)
      : plan_(plan), only_counts_(only_counts), budget_(budget), meter_(meter) {}

  [[nodiscard]] Count without_ids() const { return only_counts_ ? live_rungs_ : 0; }
  [[nodiscard]] bool empty() const { return live_rungs_ == 0; }

  /// From now on it holds the repeats of `length` or more. All that it has now leave.
  void restart(std::uint32_t length);

  /// Every frequent repeat of that length must be periodic. May be skipped while there is none and
  /// this is empty.
  void update(const WindowText& text, Count min_count);

  /// Whether a cycle had so many runs that a deeper trie would be cheaper.
  [[nodiscard]] bool crowded() const { return crowded_; }

  /// What the last of those two calls did. The ids of those that left last until the next.
  [[nodiscard]] std::span<const RungId> entered() const { return entered_; }
  [[nodiscard]] std::span<const RungId> left() const { return left_; }

  /// Calls `visit(RungId)` for those whose counts the last update may have changed.
  template <class Visit>
  void for_each_recounted(Visit visit) const {
    for (const std::uint32_t tag : changed_tags_) {
      for (const Ladder& ladder : ladders_[tag]) {
        meter_.spend(ladder.rungs);
        for (RungId id = ladder.top, left = ladder.rungs; left != 0; --left, id = rungs_[id].below)
          visit(id);
      }
    }
  }

  [[nodiscard]] std::uint32_t length(RungId id) const { return rungs_[id].length; }
  [[nodiscard]] std::uint32_t count(RungId id) const;

  /// Of an occurrence. For one that has left, it is in the window as it was before.
  [[nodiscard]] Count position(RungId id) const;

 private:
  struct Rung {
    const Cycle* cycle;  // Null once it has left.
    std::uint32_t phase;
    std::uint32_t length;
    RungId below;
    Count last_seen;
  };

  struct Ladder {
    std::uint32_t phase;
    std::uint32_t first_length;
    std::uint32_t rungs;
    Count position;  // Of an occurrence of its longest.
    RungId top = 0;

    [[nodiscard]] std::uint64_t key() const { return std::uint64_t{phase} << 32 | first_length; }
  };

  // A phase where runs start, or end, and the longest of them.
  struct End {
    std::uint32_t phase;
    std::uint32_t length;
  };

  void clear_changes();
  void plan_ladders(Cycle& cycle);
  void plan_ladder(const Cycle& cycle, std::uint32_t phase, std::size_t first, std::size_t last);
  void adopt_plan(Runs::Family& family);
  void resize(Ladder& ladder, std::uint32_t rungs, const Cycle* cycle);
  [[nodiscard]] std::uint32_t step(const Cycle& cycle) const {
    return plan_.query.kind == Kind::closed ? cycle.period() : 1;
  }

  const Plan& plan_;
  const bool only_counts_;
  Budget& budget_;
  Meter& meter_;
  std::uint32_t length_ = 0;
  Count min_count_ = 0;
  bool crowded_ = false;

  Runs runs_{budget_, meter_};
  Buffer<Buffer<Ladder>> ladders_{1, Buffer<Ladder>(budget_), budget_};  // By a family's tag.
  Buffer<std::uint32_t> free_tags_{budget_};
  Buffer<std::uint32_t> changed_tags_{budget_};
  Buffer<Rung> rungs_{budget_};
  Buffer<RungId> free_rungs_{budget_};
  Count live_rungs_ = 0;
  Buffer<RungId> entered_{budget_};
  Buffer<RungId> left_{budget_};

  // For one cycle.
  Buffer<End> starts_{budget_};
  Buffer<End> ends_{budget_};
  Buffer<Ladder> planned_{budget_};
};

}  // namespace miner
