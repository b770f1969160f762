// What a standing query asks of a tracker, and the part that all trackers share: the list of the
// patterns that qualify, those of them in the answer, and the log of how that changed.
#pragma once

#include <miner/patterns.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

#include "query/budget.h"
#include "query/plan.h"
#include "trackers/election.h"
#include "trackers/meter.h"
#include "trackers/slide.h"

namespace miner {

/// Keeps a query's answer from slide to slide, and never looks at the window itself. The patterns
/// that it hands out view its own memory, until its next slide() or list().
class Tracker {
 public:
  /// Of `plan`, it ignores the size and the threshold. All three must outlive it.
  Tracker(const Plan& plan, Budget& budget, Meter& meter)
      : plan_(plan), budget_(budget), meter_(meter) {}
  Tracker(const Tracker&) = delete;
  virtual ~Tracker() = default;

  [[nodiscard]] virtual bool can_follow(const Slide& slide) const = 0;

  /// With `log`, fills entered() and left(), which must be empty. If it throws, the tracker can
  /// only be destroyed.
  virtual void slide(const Slide& slide, bool log) = 0;

  /// The number of items in all the records that it holds.
  [[nodiscard]] virtual std::size_t occurrences() const = 0;

  /// Appends the answer to `out`, in no fixed order. Returns the memory that the patterns view.
  std::span<const Item> list(Buffer<Pattern>& out);

  [[nodiscard]] Count patterns() const { return patterns_ + unlisted_; }
  [[nodiscard]] Count pattern_items() const { return pattern_items_; }

  /// With `top`, the count of the last pattern; 0 while there are fewer.
  [[nodiscard]] Count bar() const { return election_.bar(); }

  /// How a slide changed the answer, in no fixed order.
  [[nodiscard]] std::span<const Pattern> entered() const { return entered_.patterns; }
  [[nodiscard]] std::span<const Pattern> left() const { return left_.patterns; }
  [[nodiscard]] bool changed() const { return changed_; }

  /// Whether a slide since clear_log() could not tell how it changed the answer.
  [[nodiscard]] bool log_broken() const { return log_broken_; }

  void clear_log() {
    entered_.patterns.clear();
    left_.patterns.clear();
    changed_ = log_broken_ = false;
  }

 protected:
  /// A small number that stands for a pattern.
  using Id = std::uint32_t;

  /// Appends the patterns to `out`. Their items go in `room`, unless it has them in a row already.
  /// Returns the memory that they view.
  virtual std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                                      Buffer<Item>& room) = 0;

  /// A spell() for itemsets. `write(id, std::span<Item>)` returns the count.
  template <class Length, class Write>
  std::span<const Item> spell_sets(std::span<const Id> ids, Buffer<Pattern>& out,
                                   Buffer<Item>& room, Length length, Write write) {
    std::size_t total = 0;
    for (const Id id : ids) {
      meter_.spend(1);
      total += length(id);
    }
    if (room.size() < total) grow_metered(room, total, meter_);
    Item* next = room.data();
    for (const Id id : ids) {
      const std::span<Item> items(next, length(id));
      meter_.spend(2 + items.size());
      out.push_back({items, write(id, items)});
      next += items.size();
    }
    return {room.data(), total};
  }

  virtual void write_counts(std::span<const Id> ids, std::uint32_t* out) const = 0;

  /// Notes that a pattern now passes the threshold, the kind and the filters, or no longer does.
  void qualify(Id id, std::size_t length);
  void disqualify(Id id);

  /// While this holds, which takes `top`, each change of a qualified pattern's count must be noted
  /// by one of the next two.
  [[nodiscard]] bool notes_counts() const { return election_.takes_notes(); }
  void recount(Id id) { election_.recount(id); }
  void recount_all() { election_.recount_all(); }

  /// For a tracker that only counts: how many more pass, which have no ids.
  void set_unlisted(Count patterns) { unlisted_ = patterns; }

  void break_log() { log_broken_ = true; }

  /// Ends a slide. Those disqualified in it must still be there to spell.
  void publish(bool log) {
    if (top_ != 0 || !entered_.ids.empty() || !left_.ids.empty()) settle(log && !log_broken_);
  }

  /// The longest pattern whose count matters. Closed and maximal depend on the next longer ones.
  [[nodiscard]] std::size_t depth_limit() const {
    const bool look_further = plan_.query.kind != Kind::all && plan_.max_length != kAnyLength;
    return plan_.max_length + (look_further ? 1 : 0);
  }

  [[nodiscard]] bool is_absent(Item item) const {
    return !plan_.without.empty() &&
           std::binary_search(plan_.without.begin(), plan_.without.end(), item);
  }

  [[nodiscard]] bool holds_required(std::span<const Item> items) const {
    return std::all_of(plan_.with.begin(), plan_.with.end(), [&](Item item) {
      meter_.spend(items.size() / 4);
      return std::find(items.begin(), items.end(), item) != items.end();
    });
  }

  /// What of a record counts: none of it without the required items. It lasts until the next call.
  [[nodiscard]] std::span<const Item> counted(std::span<const Item> record) {
    if (!plan_.without.empty()) {
      present_.clear();
      std::ranges::copy_if(record, std::back_inserter(present_),
                           [&](Item item) { return !is_absent(item); });
      record = present_;
    }
    return holds_required(record) ? record : record.first(0);
  }

  const Plan& plan_;
  Budget& budget_;
  Meter& meter_;

 private:
  friend Election;

  struct Standing {
    std::uint32_t place = 0;
    std::uint32_t length : 31 = 0;
    std::uint32_t in_answer : 1 = 0;
  };

  struct List {
    explicit List(Budget& budget) : ids(budget), patterns(budget), items(budget) {}

    Buffer<Id> ids;
    Buffer<Pattern> patterns;
    Buffer<Item> items;
  };

  void settle(bool log);
  void set_in_answer(Id id, bool in_answer);

  const Count top_ = plan_.query.top;
  Buffer<Item> present_{budget_};

  Buffer<Id> qualified_{budget_};
  Buffer<Standing> standings_{budget_};  // By id. A place is in `qualified_`.
  Election election_{*this, plan_.query, budget_, meter_};

  Count patterns_ = 0;
  Count unlisted_ = 0;
  Count pattern_items_ = 0;
  List entered_{budget_};
  List left_{budget_};
  List listed_{budget_};
  bool changed_ = false;
  bool log_broken_ = false;
};

}  // namespace miner
