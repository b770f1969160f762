// Keeps the first `top` of a tracker's patterns by rank.
//
// The bar is the count of the last of them. Patterns are above it, below it or tied with it, and
// only the tied ones are kept in order. While the bar holds, a slide costs a step for each pattern
// whose count changed, and a binary search for each that comes level with the bar.
#pragma once

#include <miner/patterns.h>
#include <miner/query.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "query/budget.h"
#include "trackers/meter.h"

namespace miner {

class Tracker;

class Election {
 public:
  using Id = std::uint32_t;

  /// All must outlive it.
  Election(Tracker& tracker, const Query& query, Budget& budget, Meter& meter)
      : tracker_(tracker), query_(query), budget_(budget), meter_(meter) {}

  /// 0 while there are fewer than `top` candidates.
  [[nodiscard]] Count bar() const { return bar_; }

  void add(Id id);
  void remove(Id id);

  /// False before the first election, and once all counts are to be read anew.
  [[nodiscard]] bool takes_notes() const { return room_ != 0; }

  /// Notes that a count has changed. It need not be a candidate's.
  void recount(Id id) {
    if (recounted_.size() < room_) {
      recounted_.push_back(id);
    } else {
      recount_all();
    }
  }
  void recount_all() { room_ = 0; }

  /// Tells the tracker which of `candidates`, which are all of them, are now in its answer.
  void hold(std::span<const Id> candidates);

 private:
  enum class Rank : std::uint8_t { absent, below, tied, above };

  struct Standing {
    Rank rank = Rank::absent;
    bool moved = false;
    bool listed = false;  // In `ties_`.
  };

  void rank(std::span<const Id> ids);
  void set_rank(Id id, Rank rank);
  [[nodiscard]] bool bar_holds(std::size_t candidates) const;
  void move_bar(std::span<const Id> candidates);
  void amend_ties();
  void sort_ties(std::span<const Id> candidates);
  void seat_ties(std::size_t begin, std::size_t end);
  [[nodiscard]] bool ties_before(const Pattern& a, const Pattern& b);
  [[nodiscard]] std::size_t vacancies() const { return query_.top - above_; }

  Tracker& tracker_;
  const Query& query_;
  Budget& budget_;
  Meter& meter_;

  std::uint32_t bar_ = 0;
  Buffer<Standing> standings_{budget_};  // By id.
  std::size_t above_ = 0;
  std::size_t tied_ = 0;
  Buffer<Id> ties_{budget_};  // In rank order.
  std::size_t seated_ties_ = 0;

  // Since the last election.
  Buffer<Id> recounted_{budget_};
  std::size_t room_ = 0;  // For those; 0 once all count as changed.
  Buffer<Id> moved_{budget_};
  Buffer<Id> untied_{budget_};
  Buffer<Id> newly_tied_{budget_};

  Buffer<std::uint32_t> counts_{budget_};
  Buffer<Pattern> patterns_{budget_};
  Buffer<Item> items_{budget_};
};

}  // namespace miner
