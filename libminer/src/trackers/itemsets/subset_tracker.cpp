// Keeps the itemsets of a sliding window current where the prefix tree would be too large: at very
// low thresholds, and with wide records. It holds the answer alone.
//
// A record that enters or leaves changes only its own subsets, and so those are searched anew. A
// closed set that has just reached the threshold is maximal, and one that falls below it was. Only
// when a record leaves can an item outside it decide, and then the set's other records are read.
//
// Invariant: the sets with a count above 0 are the answer.
// Cost: for each record, a search of its frequent subsets, or of the closed ones.
#include "trackers/itemsets/subset_tracker.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "trackers/itemsets/records.h"
#include "trackers/itemsets/set_table.h"
#include "trackers/itemsets/subset_search.h"

namespace miner {
namespace {

using Found = SubsetSearch::Found;

class SubsetTracker final : public Tracker {
 public:
  SubsetTracker(const Plan& plan, Budget& budget, Meter& meter, const Slide& window,
                const Patterns& answer)
      : Tracker(plan, budget, meter),
        threshold_(window.min_count),
        min_count_(std::min(threshold_, kMaxWindowSize + 1)) {
    records_.reserve(window.records.size());
    window.for_each_record([&](std::span<const Item> items) { records_.push(counted(items)); });
    records_.list_holders(min_count_);
    Buffer<Slot> slots(budget_);
    for (const Pattern& pattern : answer) {
      slots.clear();
      for (const Item item : pattern.items) slots.push_back(records_.slot_of(item));
      set_count(sets_.add(slots), static_cast<std::uint32_t>(pattern.count));
    }
  }

  [[nodiscard]] bool can_follow(const Slide& slide) const override {
    return slide.min_count == threshold_;
  }

  void slide(const Slide& slide, bool log) override {
    records_.reserve(records_.size() + slide.records.size() - slide.leaving);
    for (std::size_t i = 0; i < slide.leaving; ++i) leave();
    slide.for_each_record([&](std::span<const Item> items) {
      search(records_.push(counted(items)), [&](const Found& found) { count_in(found); });
    });
    for (const Id id : touched_) judge(id);
    touched_.clear();
    publish(log);
    for (const Slot slot : pinned_) records_.unpin(slot);
    pinned_.clear();
    sets_.tidy();
  }

  [[nodiscard]] std::size_t occurrences() const override { return records_.occurrences(); }

 private:
  void search(std::span<const TrackedRecords::Occurrence> record,
              const SubsetSearch::Visit& visit) {
    sets_.reserve(records_.slots());
    if (tallies_.size() < records_.slots()) grow_metered(tallies_, records_.slots(), meter_);
    search_.run(record, min_count_, visit);
  }

  void leave() {
    search(records_.oldest(), [&](const Found& found) { count_out(found); });
    // The sets that leave are spelled at the end of the slide, and need their items till then.
    for (const auto& occurrence : records_.oldest()) {
      TrackedRecords::Entry& entry = records_[occurrence.slot];
      if (entry.count == 1 && std::exchange(entry.node, 1) == 0) pinned_.push_back(occurrence.slot);
    }
    records_.pop();
  }

  void count_in(const Found& found) {
    if (!may_matter(found)) return;
    const Id id = sets_.find(found.slots);
    const bool stays_out = kind_ == Kind::maximal &&
                           (found.rival != 0 || (found.count > min_count_ && sets_[id].count == 0));
    if (stays_out) return set_count(id, 0);
    set_count(id != SetTable::kNone ? id : sets_.add(found.slots), found.count);
  }

  // The record that leaves is still in the counts.
  void count_out(const Found& found) {
    if (!may_matter(found)) return;
    const Id id = sets_.find(found.slots);
    const std::uint32_t count = found.count - 1;
    if (count < min_count_) return set_count(id, 0);
    if (kind_ == Kind::closed) return set_count(id, stays_closed(sets_[id], found) ? count : 0);
    if (sets_[id].count != 0) return set_count(id, count);
    if (found.rival == min_count_ && rule_out_extensions(found, min_count_)) {
      set_count(id != SetTable::kNone ? id : sets_.add(found.slots), count);
    }
  }

  bool stays_closed(SetTable::Set& set, const Found& found) {
    if (set.witnessed && set.witness != records_.oldest_number()) return true;
    const std::optional<std::uint32_t> witness = rule_out_extensions(found, found.count - 1);
    set.witnessed = witness.has_value();
    set.witness = witness.value_or(0);
    return set.witnessed;
  }

  // Reads the set's records, but for the one that leaves, until it is clear whether another item is
  // in `enough` of them. If none is, returns the number of the oldest that it read.
  std::optional<std::uint32_t> rule_out_extensions(const Found& found, std::uint32_t enough) {
    const std::uint32_t leaving = records_.oldest_number();
    std::uint32_t unread = found.count - 1;
    std::int32_t most = 0;
    std::uint32_t oldest = ~0U;  // Less `leaving`.
    read_.clear();
    for (const Slot slot : found.slots) tallies_[slot] = -static_cast<std::int32_t>(unread);
    search_.for_each_holder(found, [&](std::uint32_t number) {
      if (number == leaving) return true;
      const auto record = records_.record(number);
      meter_.spend(8 + record.size());
      for (const auto& occurrence : record) most = std::max(most, ++tallies_[occurrence.slot]);
      read_.push_back(number);
      oldest = std::min(oldest, number - leaving);
      --unread;
      return std::cmp_less(most, enough) && most + unread >= enough;
    });
    for (const std::uint32_t number : read_) {
      for (const auto& occurrence : records_.record(number)) tallies_[occurrence.slot] = 0;
    }
    return std::cmp_less(most, enough) ? std::optional(leaving + oldest) : std::nullopt;
  }

  // Whether it can be in the answer, with the record or without. Every record that counts has the
  // required items, and so has every closed set.
  [[nodiscard]] bool may_matter(const Found& found) const {
    if (found.slots.size() < plan_.min_length) return false;
    if (kind_ != Kind::all) return kind_ == Kind::closed || found.rival <= min_count_;
    return std::ranges::all_of(plan_.with, [&](Item item) {
      return std::ranges::find(found.slots, records_.slot_of(item)) != found.slots.end();
    });
  }

  // `id` may be kNone with a count of 0.
  void set_count(Id id, std::uint32_t count) {
    SetTable::Set& set = sets_[id];
    if (notes_counts()) recount(id);
    if ((std::exchange(set.count, count) == 0) == (count == 0)) return;
    set.witnessed = false;
    if (!std::exchange(set.touched, true)) touched_.push_back(id);
  }

  void judge(Id id) {
    meter_.spend(2);
    SetTable::Set& set = sets_[id];
    set.touched = false;
    if (set.qualified == (set.count != 0)) return;
    set.qualified = !set.qualified;
    set.qualified ? qualify(id, set.length) : disqualify(id);
  }

  std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                              Buffer<Item>& room) override {
    return spell_sets(
        ids, out, room, [&](Id id) { return sets_[id].length; },
        [&](Id id, std::span<Item> items) {
          std::ranges::copy(sets_.slots(id), items.begin());
          records_.name_in_order(items);
          return sets_[id].count;
        });
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const Id id : ids) *out++ = sets_[id].count;
  }

  const Kind kind_ = plan_.query.kind;
  const Count threshold_;
  const std::uint32_t min_count_;  // The same, cut to the width of a count.

  TrackedRecords records_{plan_, budget_, meter_};
  SubsetSearch search_{records_, plan_, budget_, meter_};
  SetTable sets_{budget_, meter_};

  Buffer<std::int32_t> tallies_{budget_};  // By slot.
  Buffer<std::uint32_t> read_{budget_};
  Buffer<Id> touched_{budget_};  // May have entered or left the answer in this slide.
  Buffer<Slot> pinned_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_subset_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                             const Slide& window, const Patterns& answer) {
  return std::make_unique<SubsetTracker>(plan, budget, meter, window, answer);
}

}  // namespace miner
