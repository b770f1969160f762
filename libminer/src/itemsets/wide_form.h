// Form::wide: the papers' AND and popcount. A node is only a selection of rows, and shares its
// columns with its ancestors until they are worth repacking.
#pragma once

#include "itemsets/workspace.h"

namespace miner::itemsets {

class WideForm {
 public:
  explicit WideForm(Workspace& work) : work_(work), grown_rows_(work.budget) {}

  /// Counts the candidates of child `index`. False if an excluded item is in all its rows.
  bool count(const Node& parent, std::uint32_t index, Extensions& found) {
    const kernels::WideColumns columns = parent.wide_columns();
    const std::uint32_t count = parent.counts[index];
    rows_ = work_.arena.take<Word>(columns.words);
    work_.wide.intersect(parent.wide.rows, columns.at(index), rows_, columns.words);
    work_.effort += columns.words / 8;
    if (work_.kind != Kind::all &&
        work_.wide.covered(columns, rows_, index + 1, parent.total, parent.counts, count)) {
      return false;
    }
    kernels::Tally tally = work_.tally(count);
    count_columns(columns, rows_, 0, index, tally);
    found = {tally.perfect, tally.perfect_size, tally.frequent, tally.frequent_size,
             tally.frequent_size};
    return true;
  }

  /// Builds the child that count() was last called for. It inherits the excluded items uncounted.
  void project(const Node& parent, std::uint32_t index, const Extensions& found, Node& child) {
    if (found.candidates > 1) work_.narrow.sort_keys(found.keys, found.candidates);
    const std::uint32_t excluded = work_.kind == Kind::all ? 0 : parent.total - index - 1;
    adopt(found, parent.columns, found.total + excluded, work_.arena, child);
    if (excluded != 0) {
      std::copy_n(parent.columns + index + 1, excluded, child.columns + found.total);
      std::copy_n(parent.counts + index + 1, excluded, child.counts + found.total);
      child.total += excluded;
    }
    child.form = Form::wide;
    child.wide = parent.wide;
    child.wide.rows = rows_;
  }

  /// Whether an excluded item is frequent in the child that count() was last called for.
  bool child_extends(const Node& parent, std::uint32_t index) {
    return any_frequent(parent, rows_, index + 1);
  }

  /// Drops the excluded items that are not frequent, since they can cover nothing below.
  void drop_infrequent(Node& node) {
    kernels::Tally tally = work_.tally(node.count);
    count_columns(node.wide_columns(), node.wide.rows, node.candidates, node.total, tally);
    node.total = node.candidates;
    for (std::uint32_t i = 0; i < tally.frequent_size; ++i, ++node.total) {
      node.columns[node.total] = node.columns[kernels::position_of(tally.frequent[i])];
      node.counts[node.total] = kernels::count_of(tally.frequent[i]);
    }
  }

  /// The greedy look-ahead; see WideKernels::grow.
  kernels::Grown grow(const Node& node, std::uint32_t* taken) {
    if (node.wide.words > grown_rows_.size()) [[unlikely]]
      grown_rows_.resize(node.wide.words);
    note_counts(node.candidates, node.wide.words);
    return work_.wide.grow(node.wide_columns(), node.wide.rows, node.candidates, node.counts[0],
                           work_.min_count, taken, grown_rows_.data());
  }

  /// Whether an excluded item is frequent together with all that grow() took.
  bool grown_extends(const Node& node) {
    return any_frequent(node, grown_rows_.data(), node.candidates);
  }

 private:
  void note_counts(std::size_t columns, std::size_t words) {
    work_.column_counts += columns;
    work_.effort += columns * (1 + words / 16);
  }

  void count_columns(const kernels::WideColumns& columns, const Word* rows, std::uint32_t first,
                     std::uint32_t last, kernels::Tally& tally) {
    note_counts(last - first, columns.words);
    work_.in_slices(last - first, columns.words, [&](std::size_t begin, std::size_t end) {
      work_.wide.tally(columns, rows, first + begin, first + end, tally);
    });
  }

  bool any_frequent(const Node& node, const Word* rows, std::uint32_t first) {
    note_counts((node.total - first) / 2, node.wide.words);
    return work_.wide.any_frequent(node.wide_columns(), rows, first, node.total, work_.min_count);
  }

  Workspace& work_;
  Word* rows_ = nullptr;
  Buffer<Word> grown_rows_;
};

}  // namespace miner::itemsets
