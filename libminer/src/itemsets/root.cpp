#include "itemsets/root.h"

#include <miner/error.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "itemsets/costs.h"
#include "itemsets/locate.h"
#include "itemsets/merged_records.h"
#include "itemsets/twins.h"
#include "kernels/threshold.h"
#include "parallel/tasks.h"

namespace miner::itemsets {
namespace {

// A thread pays for itself with this much of the window to go through (the itemsets suite).
constexpr std::size_t kCellsPerPart = 100'000;
constexpr std::size_t kCellsPerSlotOfAPart = 4;

// After the rows of each part, for what is written or read past their end.
constexpr std::uint32_t kSpareCells = kernels::kListPadding;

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
        counts_(snapshot.counts.begin(), snapshot.counts.end(), budget),
        slots_(budget) {}

  std::optional<Node> build(Sink& sink) {
    root_.count = snapshot_.size;
    if (!plan_.with.empty()) select_records();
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
      list_rows();
    }
    return root_;
  }

 private:
  // Runs of segments, one for each thread that the window is large enough to pay for.
  [[nodiscard]] std::vector<std::span<const Segment>> parts() const {
    const std::span<const Segment> segments = snapshot_.segments;
    const std::size_t worth = cells_ / (kCellsPerPart + kCellsPerSlotOfAPart * counts_.size());
    const std::size_t size =
        std::clamp<std::size_t>(worth, 1, std::min<std::size_t>(plan_.threads, segments.size()));
    std::vector<std::span<const Segment>> parts;
    for (auto begin = segments.begin(); begin != segments.end();) {
      const std::size_t records = (parts.size() + 1) * snapshot_.size / size;
      const auto end = std::find_if(begin + 1, segments.end(),
                                    [&](const Segment& each) { return each.index >= records; });
      parts.emplace_back(std::exchange(begin, end), end);
    }
    return parts;
  }

  // Calls `visit(std::span<const Slot>)` for each record of `part` that holds all of `with`.
  template <class Visit>
  void for_each_row(std::span<const Segment> part, Visit visit) const {
    for (const Segment& segment : part) {
      budget_.check();
      const std::size_t first_bit = snapshot_.first_bit() + segment.index;
      const Block& block = *segment.block;
      for (std::size_t i = 0; i < segment.size(); ++i) {
        const std::size_t bit = first_bit + i;
        if (!selected_ || (selected_[bit / kWordBits] >> (bit % kWordBits) & 1) != 0) {
          visit(block.record(segment.begin + i));
        }
      }
    }
  }

  void select_records() {
    selected_ = locate_itemset(snapshot_, plan_.with);
    root_.count = 0;
    std::fill(counts_.begin(), counts_.end(), 0);
    for_each_row(snapshot_.segments, [&](std::span<const Slot> record) {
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
    sink.guess_floor(count_of_item(std::min(plan_.query.top / 3 + 1, kItemsAtFirst)),
                     added == 1 ? count_of_item(plan_.query.top) : 0);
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

    const Buffer<std::uint8_t> is_later_twin = link_twins(by_label);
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

  [[nodiscard]] bool has_wide_records(std::size_t frequent_items) const {
    if (frequent_items < kWideRecord) return false;
    Cost pairs = 0;
    std::size_t cells = 0;
    for_each_row(snapshot_.segments, [&](std::span<const Slot> record) {
      const std::size_t width = std::min(record.size(), frequent_items);
      cells += record.size();
      if (width >= kWideRecord) pairs += width * width;
    });
    return pairs >= kPairsToLookForTwins * cells;
  }

  // Returns a 1 for each label that an earlier one stands for.
  Buffer<std::uint8_t> link_twins(std::span<const Slot> by_label) {
    Buffer<std::uint8_t> is_later(by_label.size(), 0, budget_);
    if (plan_.query.kind == Kind::all || !has_wide_records(by_label.size())) return is_later;
    TwinFinder finder(counts_.size(), budget_);
    for_each_row(snapshot_.segments, [&](std::span<const Slot> record) { finder.add(record); });
    Buffer<Label> earliest(counts_.size() + 1, 0, budget_);  // By group.
    database_.next_twins.resize(by_label.size());
    for (Label label = by_label.size(); label-- > 0;) {
      const Label next = std::exchange(earliest[finder.group_of(by_label[label])], label);
      database_.next_twins[label] = next;
      if (next == 0) continue;
      is_later[next] = 1;
      ++database_.later_twins;
    }
    return is_later;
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
    const bool copied = root_.counts[root_.candidates - 1] >= snapshot_.size / (kDenseOneIn / 2);
    const auto shares = copied ? std::vector{std::span(snapshot_.segments)} : parts();
    parallel_for(plan_.threads, shares.size(), [&](std::size_t i) {
      snapshot_.bit_sequences(slots_, matrix, shares[i], [&] { budget_.check(); });
    });
    if (selected_) {
      std::copy_n(selected_.get(), words, rows);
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
      for_each_row({&segment, 1}, [&](std::span<const Slot> record) {
        if (merged.cells() <= cells_ / kLeastMerging) merged.add(record);
      });
      if (merged.cells() > cells_ / kLeastMerging) return false;
    }
    merged_shape.merged_words = merged.words();
    if (cost_as_wide(merged_shape) >= as_lists) return false;
    merged.write_columns(arena_, root_);
    return true;
  }

  // Where one part of the window writes its rows, and its share of each item's list.
  struct Share {
    Buffer<std::uint32_t> cursors;  // By column.
    std::uint32_t first_cell;
  };

  void list_rows() {
    const auto window_parts = parts();
    const std::size_t size = cells_ + root_.count + (window_parts.size() + 1) * kSpareCells;
    if (size > ~std::uint32_t{0}) {
      throw Error(
          ErrorCode::input_too_large,
          "the frequent items of a sparse window may occur at most 2^32 times in all; use a "
          "smaller window or a higher `min_count`");
    }
    database_.cells.resize(size);
    auto* const lists = arena_.take<std::size_t>(root_.candidates);
    const std::uint32_t spare = window_parts.size() * kSpareCells;
    auto* const starts = arena_.take<std::uint32_t>(cells_ + spare);
    for (std::uint32_t column = 0, next = 0; column < root_.candidates; ++column) {
      lists[column] = std::exchange(next, next + root_.counts[column]);
    }
    const std::vector<Share> shares = share_out(window_parts, lists);
    parallel_for(plan_.threads, shares.size(), [&](std::size_t i) {
      write_rows(window_parts[i], shares[i], starts, cells_ + spare - 1 - i * kSpareCells);
    });
    root_.form = Form::lists;
    root_.lists = {starts, lists, nullptr, 0};
  }

  // Each part starts where the one before it ends, which a count of that one tells.
  std::vector<Share> share_out(std::span<const std::span<const Segment>> window_parts,
                               const std::size_t* lists) const {
    std::vector<Share> shares(window_parts.size(), {Buffer<std::uint32_t>(budget_), 0});
    shares[0].cursors.assign(lists, lists + root_.candidates);
    parallel_for(plan_.threads, shares.size() - 1, [&](std::size_t i) {
      Buffer<std::uint32_t> counts(counts_.size(), 0, budget_);
      Share& next = shares[i + 1];
      std::uint32_t rows = 0;
      for_each_row(window_parts[i], [&](std::span<const Slot> record) {
        ++rows;
        for (const Slot slot : record) ++counts[slot];
      });
      next.cursors.reserve(slots_.size());
      for (const Slot slot : slots_) next.cursors.push_back(counts[slot]);
      next.first_cell = std::reduce(next.cursors.begin(), next.cursors.end(), rows + kSpareCells);
    });
    for (std::size_t i = 1; i < shares.size(); ++i) {
      shares[i].first_cell += shares[i - 1].first_cell;
      for (std::size_t column = 0; column < slots_.size(); ++column) {
        shares[i].cursors[column] += shares[i - 1].cursors[column];
      }
    }
    return shares;
  }

  // An infrequent item is written too, but its cursor stays on `spare`, so no branch sorts it out.
  void write_rows(std::span<const Segment> part, const Share& share, std::uint32_t* starts,
                  std::uint32_t spare) const {
    struct Place {
      std::uint32_t column;
      std::uint32_t cursor;
    };
    Buffer<Place> places(counts_.size(), Place{0, spare}, budget_);
    for (std::uint32_t column = 0; column < root_.candidates; ++column) {
      places[slots_[column]] = {column, share.cursors[column]};
    }
    std::uint32_t* const cells = database_.cells.data();
    std::uint32_t end = share.first_cell;
    for_each_row(part, [&, place_of = places.data()](std::span<const Slot> record) {
      const std::uint32_t start = end;
      std::uint32_t next = start + 1;
      for (const Slot slot : record) {
        const Place place = place_of[slot];
        const std::uint32_t frequent = place.cursor != spare ? 1 : 0;
        cells[next] = place.column;
        starts[place.cursor] = start;
        place_of[slot].cursor = place.cursor + frequent;
        next += frequent;
      }
      cells[start] = next - start - 1;
      end = next == start + 1 ? start : next;
    });
  }

  const Snapshot& snapshot_;
  const Plan& plan_;
  Budget& budget_;
  Arena& arena_;
  Database& database_;

  kernels::AlignedArray<Word> selected_;  // Null for all records.
  Buffer<std::uint32_t> counts_;          // By slot, within the selected records.
  Buffer<Slot> slots_;                    // By column.
  std::uint64_t cells_ = 0;
  Node root_{};
};

}  // namespace

std::optional<Node> make_root(const Snapshot& snapshot, Sink& sink, Database& database) {
  return RootBuilder(snapshot, sink.plan(), sink.budget(), database).build(sink);
}

}  // namespace miner::itemsets
