#include "itemsets/list_form.h"

#include <algorithm>
#include <utility>

#include "itemsets/costs.h"
#include "kernels/threshold.h"

namespace miner::itemsets {

using kernels::count_of;
using kernels::Key;
using kernels::position_of;

ListForm::ListForm(Workspace& work)
    : work_(work),
      kernels_(kernels::list_kernels(work.plan.target)),
      cell_columns_(work.budget),
      cell_rows_(work.budget),
      by_column_(work.budget),
      reached_(work.budget),
      cursors_(work.budget) {}

bool ListForm::count(const Node& parent, std::uint32_t index, Extensions& found) {
  if (by_column_.empty()) {
    by_column_.assign(work_.database.columns, 0);
    reached_.resize(work_.database.columns + 1);
    cell_columns_.resize(4096);
    cell_rows_.resize(4096);
  }
  const std::uint32_t own = parent.columns[index];
  const std::uint32_t bound = work_.kind == Kind::all ? own : work_.database.columns;
  starts_ = {parent.lists.starts + parent.lists.lists[index], parent.counts[index]};
  flatten(bound);
  work_.effort += 4 * starts_.size() + 2 * cells_;

  const std::size_t reached = find_frequent(bound, {parent.lists.held, parent.lists.held_size});
  std::uint32_t* const counts = by_column_.data();
  std::uint32_t* const first = reached_.data();
  std::uint32_t* const excluded =
      std::partition(first, first + reached, [&](std::uint32_t column) { return column < own; });
  counts[own] = 0;
  kernels::Tally tally = work_.tally(parent.counts[index]);
  for (const std::uint32_t* at = first; at != excluded; ++at) tally.add(*at, counts[*at]);
  found = {tally.perfect, tally.perfect_size, tally.frequent, tally.frequent_size};
  for (const std::uint32_t* at = excluded; at != first + reached; ++at) tally.add(*at, counts[*at]);
  found.total = tally.frequent_size;

  if (bound <= 16 * cells_) {
    std::fill_n(counts, bound, 0);
  } else {
    for (const std::uint32_t column : std::span(cell_columns_.data(), cells_)) counts[column] = 0;
  }
  return tally.perfect_size == found.perfect_size;
}

void ListForm::flatten(std::uint32_t bound) {
  cells_ = 0;
  cells_sifted_ = false;
  work_.in_slices(starts_.size(), 64, [&](std::size_t row, std::size_t end) {
    while (true) {
      kernels::Flattened out{cell_columns_.data(), cell_rows_.data(), cells_,
                             cell_columns_.size() - kernels::kListPadding};
      row = kernels_.flatten(work_.database.cells.data(), starts_.data(), row, end, bound, out);
      cells_ = out.size;
      if (row == end) return;
      work_.budget.check();
      cell_columns_.resize(2 * cell_columns_.size());
      cell_rows_.resize(cell_columns_.size());
    }
  });
}

// Counts each column, with 0 for those `held`, and lists at least those that are frequent.
std::size_t ListForm::find_frequent(std::uint32_t bound, std::span<const std::uint32_t> held) {
  const std::uint32_t* const columns = cell_columns_.data();
  std::uint32_t* const counts = by_column_.data();
  std::uint32_t* const reached = reached_.data();
  const std::uint32_t min_count = work_.min_count;
  std::size_t size = 0;
  work_.in_slices(cells_, 1, [&](std::size_t begin, std::size_t end) {
    if (bound <= cells_) {
      for (std::size_t i = begin; i < end; ++i) ++counts[columns[i]];
      return;
    }
    std::size_t listed = size;
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint32_t column = columns[i];
      reached[listed] = column;
      listed += ++counts[column] == min_count ? 1 : 0;
    }
    size = listed;
  });
  for (const std::uint32_t column : held) counts[column] = 0;
  return bound <= cells_ ? kernels::indices_reaching(counts, bound, min_count, reached) : size;
}

void ListForm::project(const Node& parent, std::uint32_t index, const Extensions& found,
                       Node& child) {
  Shape shape{.min_count = work_.min_count,
              .rows = starts_.size(),
              .candidates = found.candidates,
              .excluded = found.total - found.candidates,
              .scanned_cells = work_.kind == Kind::all ? cells_ / 2 : cells_};
  for (const Key key : std::span(found.keys, found.candidates)) {
    shape.candidate_cells += count_of(key);
    shape.candidate_words += std::min<std::size_t>(count_of(key), kernels::words_for(shape.rows));
  }
  const Form form = cheapest_form(shape, true);
  if (form != Form::lists) {
    work_.narrow.sort_keys(found.keys, found.candidates);
    adopt(found, nullptr, found.total, work_.arena, child);
    return form == Form::wide ? build_columns(child) : build_bands(child);
  }

  std::sort(found.keys, found.keys + found.candidates,
            [](Key a, Key b) { return position_of(a) < position_of(b); });
  adopt({.keys = found.keys, .candidates = found.candidates, .total = found.candidates}, nullptr,
        found.candidates, work_.arena, child);
  child.lists.held_size = parent.lists.held_size + found.perfect_size + 1;
  auto* const held = work_.arena.take<std::uint32_t>(child.lists.held_size);
  held[0] = parent.columns[index];
  std::copy_n(found.perfect, found.perfect_size,
              std::copy_n(parent.lists.held, parent.lists.held_size, held + 1));
  child.lists.held = held;
  deliver_rows(child);
}

// Calls `visit(position, row)` for each cell of the node's items. The first call for a child drops
// all other cells.
template <class Visit>
void ListForm::for_each_cell(const Node& node, Visit visit) {
  std::uint32_t* const places = by_column_.data();
  std::uint32_t* const columns = cell_columns_.data();
  std::uint32_t* const rows = cell_rows_.data();
  for (std::uint32_t i = 0; i < node.total; ++i) places[node.columns[i]] = i + 1;
  if (!std::exchange(cells_sifted_, true)) {
    kernels::Flattened kept{columns, rows};
    work_.in_slices(cells_, 1, [&](std::size_t begin, std::size_t end) {
      kernels_.sift(places, begin, end, kept);
    });
    cells_ = kept.size;
  }
  work_.in_slices(cells_, 2, [=](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) visit(places[columns[i]] - 1, std::size_t{rows[i]});
  });
  for (std::uint32_t i = 0; i < node.total; ++i) places[node.columns[i]] = 0;
}

Word* ListForm::take_zeroed(std::size_t words) {
  Word* const memory = work_.arena.take<Word>(words);
  work_.in_slices(words, 1,
                  [&](auto begin, auto end) { std::fill(memory + begin, memory + end, 0); });
  return memory;
}

void ListForm::deliver_rows(Node& child) {
  auto* const lists = work_.arena.take<std::size_t>(child.candidates);
  cursors_.resize(child.candidates);
  std::size_t size = 0;
  for (std::uint32_t i = 0; i < child.candidates; size += child.counts[i++]) {
    lists[i] = cursors_[i] = size;
  }
  auto* const starts = work_.arena.take<std::uint32_t>(size);
  for_each_cell(child,
                [starts, cursors = cursors_.data(), start_of = starts_](auto position, auto row) {
                  starts[cursors[position]++] = start_of[row];
                });
  child.form = Form::lists;
  child.lists.starts = starts;
  child.lists.lists = lists;
}

void ListForm::build_bands(Node& child) {
  const std::size_t size = kernels::words_for(starts_.size());
  const std::size_t stride = kernels::round_up_to_line(child.total);
  Word* const matrix = take_zeroed(size * stride);
  for_each_cell(child, [=](std::size_t position, std::size_t row) {
    matrix[row / kWordBits * stride + position] |= Word{1} << (row % kWordBits);
  });
  child.form = Form::narrow;
  child.narrow = {work_.arena.take<kernels::Band>(size), size, {}};
  // Rows past the last are selected too, but no column has them.
  for (std::size_t i = 0; i < size; ++i) child.narrow.bands[i] = {matrix + i * stride, ~Word{0}, 0};
}

void ListForm::add_row_bits(Node& child) {
  if (!should_keep_row_bits(child, cells_)) return;
  const std::size_t stride = kernels::words_for(child.total);
  Word* const bits = take_zeroed((starts_.size() + 1) * stride + kernels::kLineWords);
  for_each_cell(child, [=](std::size_t position, std::size_t row) {
    bits[(row + 1) * stride + position / kWordBits] |= Word{1} << (position % kWordBits);
  });
  child.narrow.by_row = {bits, stride};
}

void ListForm::build_columns(Node& child) {
  const std::size_t used_words = kernels::words_for(starts_.size());
  const std::size_t words = kernels::round_up_to_line(used_words);
  Word* const rows = take_zeroed((child.total + 1) * words);
  Word* const matrix = rows + words;
  std::fill_n(rows, used_words, ~Word{0});
  for_each_cell(child, [=](std::size_t position, std::size_t row) {
    matrix[position * words + row / kWordBits] |= Word{1} << (row % kWordBits);
  });
  child.form = Form::wide;
  child.wide = {matrix, words, nullptr, rows};
  auto* const labels = work_.arena.take<Label>(child.total);
  for (std::uint32_t i = 0; i < child.total; ++i) {
    labels[i] = child.label(i);
    child.columns[i] = i;
  }
  child.labels = labels;
}

}  // namespace miner::itemsets
