#include "itemsets/root.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "itemsets/costs.h"
#include "itemsets/merged_records.h"
#include "itemsets/root_lists.h"
#include "itemsets/selected_records.h"
#include "itemsets/twins.h"
#include "kernels/threshold.h"
#include "parallel/tasks.h"

namespace miner::itemsets {
namespace {

// Records are merged if that leaves at most one cell in this many. The attempt costs this share of
// a pass over the window.
constexpr std::size_t kLeastMerging = 8;

class RootBuilder {
 public:
  RootBuilder(const Snapshot& snapshot, const Plan& plan, Budget& budget, Database& database)
      : snapshot_(snapshot),
        plan_(plan),
        budget_(budget),
        arena_(database.arena),
        database_(database),
        records_(snapshot, plan, budget),
        counts_(snapshot.counts.begin(), snapshot.counts.end(), budget),
        slots_(budget) {}

  std::optional<Node> build(Sink& sink) {
    root_.count = snapshot_.size;
    if (records_.bits() != nullptr) count_selected();
    if (root_.count < plan_.min_count) return std::nullopt;
    for (const Slot slot : snapshot_.slots_of(plan_.without)) {
      if (slot != ItemTable::kNone) counts_[slot] = 0;
    }
    if (plan_.query.top != 0 && plan_.query.kind != Kind::maximal) guess_floor(sink);
    const auto min_count = static_cast<std::uint32_t>(sink.floor());
    find_items(min_count, !sink.counting());
    if (root_.candidates == 0) return root_;
    // The search narrows a wide root of few rows.
    if (cheapest_form(shape(min_count), snapshot_.size <= kMostRowsToNarrow) != Form::lists) {
      unroll_bit_sequences();
    } else if (!merge_records(shape(min_count))) {
      list_root_rows(records_, slots_, plan_.threads, database_, root_);
    }
    return root_;
  }

 private:
  // Whether the ring most likely keeps one for an item with this count.
  [[nodiscard]] bool has_bit_sequence(Count count) const {
    return count >= snapshot_.size / (kDenseOneIn / 2);
  }

  void count_selected() {
    root_.count = 0;
    std::fill(counts_.begin(), counts_.end(), 0);
    records_.for_each([&](std::span<const Slot> record) {
      ++root_.count;
      for (const Slot slot : record) ++counts_[slot];
    });
  }

  // The count of the Kth item is reached by K itemsets, if they may be that short.
  void guess_floor(Sink& sink) const {
    constexpr Count kItemsAtFirst = 48;
    const std::size_t given = plan_.with.size();
    const std::size_t added = std::max(plan_.min_length, given + 1) - given;
    Buffer<std::uint32_t> counts = counts_;
    const auto count_of_item = [&](Count rank) -> Count {
      if (rank > counts.size() / added || rank * added + given > counts.size()) return 0;
      const auto at = counts.begin() + static_cast<std::ptrdiff_t>(rank * added + given - 1);
      std::nth_element(counts.begin(), at, counts.end(), std::greater<>());
      return *at;
    };
    const Count top = plan_.query.top;
    const Count first = count_of_item(std::min(top / 3 + 1, kItemsAtFirst));
    const Count likely = added == 1 ? count_of_item(top) : 0;
    // With few items, a search is mostly the reading of the window, so one is enough.
    const bool once = top <= kItemsAtFirst && likely != 0 && !has_bit_sequence(first);
    sink.guess_floor(once ? likely : first, likely);
  }

  void find_items(std::uint32_t min_count, bool ordered) {
    Buffer<Slot> by_label(counts_.size() + 1, budget_);
    by_label.resize(
        kernels::indices_reaching(counts_.data(), counts_.size(), min_count, by_label.data()));
    if (ordered) {
      sort_within_budget(by_label, budget_, [&](Slot a, Slot b) {
        return plan_.before(snapshot_.items[a], snapshot_.items[b]);
      });
    }

    Buffer<std::uint8_t> is_later_twin(by_label.size(), 0, budget_);
    if (plan_.query.kind != Kind::all) link_twins(records_, by_label, database_, is_later_twin);

    Label* const required = arena_.take<Label>(by_label.size());
    Label* const optional = arena_.take<Label>(by_label.size());
    root_.required = {required, 0};
    root_.optional = {optional, 0};
    Buffer<kernels::Key> keys(budget_);
    keys.reserve(by_label.size());
    database_.items.resize(by_label.size());
    for (Label label = 0; label < by_label.size(); ++label) {
      const Item item = database_.items[label] = snapshot_.items[by_label[label]];
      if (counts_[by_label[label]] != root_.count) {
        if (is_later_twin[label] == 0)
          keys.push_back(kernels::make_key(label, counts_[by_label[label]]));
      } else if (plan_.query.kind != Kind::all ||
                 std::binary_search(plan_.with.begin(), plan_.with.end(), item)) {
        required[root_.required.size++] = label;
      } else {
        optional[root_.optional.size++] = label;
      }
    }
    sort_within_budget(keys, budget_, std::greater<>());

    database_.columns = static_cast<std::uint32_t>(keys.size());
    adopt({.keys = keys.data(), .candidates = database_.columns, .total = database_.columns},
          nullptr, keys.size(), arena_, root_);
    Label* const labels = arena_.take<Label>(keys.size());
    slots_.resize(keys.size());
    for (std::uint32_t column = 0; column < keys.size(); ++column) {
      labels[column] = std::exchange(root_.columns[column], column);
      slots_[column] = by_label[labels[column]];
      cells_ += root_.counts[column];
    }
    root_.labels = labels;
  }

  [[nodiscard]] Shape shape(std::uint32_t min_count) const {
    // Bit-sequences span the whole window, while lists hold just the selected records.
    const std::uint64_t scanned = cells_ * snapshot_.size / root_.count;
    return {
        .min_count = min_count,
        .rows = snapshot_.size,
        .candidates = root_.candidates,
        .candidate_cells = cells_,
        .candidate_words = std::min(cells_, root_.candidates * kernels::words_for(snapshot_.size)),
        .scanned_cells = plan_.query.kind == Kind::all ? scanned / 2 : scanned};
  }

  void unroll_bit_sequences() {
    const std::size_t words = snapshot_.words();
    Word* const rows = arena_.take<Word>(words);
    Word* const matrix = arena_.take<Word>(slots_.size() * words);
    // Copying the ring's own bit-sequences is too quick to share out.
    const bool copied = has_bit_sequence(root_.counts[root_.candidates - 1]);
    const auto shares =
        copied ? std::vector{std::span(snapshot_.segments)} : records_.parts(cells_);
    parallel_for(plan_.threads, shares.size(), [&](std::size_t i) {
      snapshot_.bit_sequences(slots_, matrix, shares[i], [&] { budget_.check(); });
    });
    if (records_.bits() != nullptr) {
      std::copy_n(records_.bits(), words, rows);
    } else {
      std::fill_n(rows, words, ~Word{0});
    }
    root_.form = Form::wide;
    root_.wide = {matrix, words, nullptr, rows};
  }

  // False if that does not pay. With few equal records, an early segment already shows it.
  bool merge_records(Shape merged_shape) {
    const Cost as_lists = cost_as_lists(merged_shape);
    merged_shape.merged_words = 1;
    if (cost_as_wide(merged_shape) + cost_of_merging(merged_shape) >= as_lists) return false;
    MergedRecords merged(slots_, counts_.size(), budget_);
    for (const Segment& segment : snapshot_.segments) {
      records_.for_each({&segment, 1}, [&](std::span<const Slot> record) {
        if (merged.cells() <= cells_ / kLeastMerging) merged.add(record);
      });
      if (merged.cells() > cells_ / kLeastMerging) return false;
    }
    merged_shape.merged_words = merged.words();
    if (cost_as_wide(merged_shape) >= as_lists) return false;
    merged.write_columns(arena_, root_);
    return true;
  }

  const Snapshot& snapshot_;
  const Plan& plan_;
  Budget& budget_;
  Arena& arena_;
  Database& database_;

  const SelectedRecords records_;
  Buffer<std::uint32_t> counts_;  // By slot, within the selected records.
  Buffer<Slot> slots_;            // By column.
  std::uint64_t cells_ = 0;
  Node root_{};
};

}  // namespace

std::optional<Node> make_root(const Snapshot& snapshot, Sink& sink, Database& database) {
  return RootBuilder(snapshot, sink.plan(), sink.budget(), database).build(sink);
}

}  // namespace miner::itemsets
