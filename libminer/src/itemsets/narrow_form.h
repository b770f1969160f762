// Form::narrow. Each node has its own matrix of just its items and, nearly, just its rows, so a
// step costs a few vector operations across all columns at once.
#pragma once

#include "itemsets/costs.h"
#include "itemsets/workspace.h"

namespace miner::itemsets {

class NarrowForm {
 public:
  explicit NarrowForm(Workspace& work)
      : work_(work),
        bands_(work.budget),
        folds_(work.budget),
        offsets_(work.budget),
        starts_(work.budget) {}

  /// Counts the extensions of child `index`. False if an excluded item is in all its rows.
  bool count(const Node& parent, std::uint32_t index, Extensions& found) {
    const auto [bands, size, by_row] = parent.narrow;
    const std::uint32_t end = work_.kind == Kind::all ? index : parent.total;
    kernels::Tally tally = work_.tally(parent.counts[index]);
    const bool sums_rows = by_row.bits != nullptr && should_sum_rows(tally.whole, size, end);
    if (sums_rows) {
      starts_.resize(std::max(starts_.size(), tally.whole + kernels::kLineWords));
      work_.narrow.list_rows(bands, size, index, by_row.stride, starts_.data());
      if (work_.narrow.covered_by_rows(by_row.bits, starts_.data(), tally.whole, index + 1, end)) {
        return false;
      }
    }
    reserve(size, parent.total);
    selected_ = work_.narrow.select(bands, size, index, bands_.data());
    if (!sums_rows && end > index && should_look_for_cover(parent, covered_share_) &&
        work_.narrow.covered(bands_.data(), selected_, index + 1, end)) {
      work_.effort += size + (end - index) / 32;
      return note_outcome(false);
    }
    const std::uint32_t candidates =
        sums_rows ? work_.narrow.tally_by_rows(by_row.bits, starts_.data(), bands_.data(),
                                               selected_, end, index, tally)
                  : work_.narrow.tally(bands_.data(), selected_, end, index, tally);
    work_.effort += parent.narrow.size + selected_ * end / 8;
    found = {tally.perfect, tally.perfect_size, tally.frequent, candidates, tally.frequent_size};
    return note_outcome(tally.perfect_size == 0 || tally.perfect[tally.perfect_size - 1] < index);
  }

  /// Builds the child that count() was last called for.
  void project(const Node& parent, const Extensions& found, Node& child) {
    if (found.candidates > 1) work_.narrow.sort_keys(found.keys, found.candidates);
    adopt(found, parent.columns, found.total, work_.arena, child);
    for (std::uint32_t i = 0; i < found.total; ++i)
      offsets_[i] = kernels::position_of(found.keys[i]);
    fold_selected(child);
  }

  /// Turns a wide node into a narrow one.
  void convert(Node& node) {
    const auto [matrix, words, shifts, rows] = node.wide;
    reserve(words, node.total);
    selected_ = 0;
    for (std::size_t i = 0; i < words; ++i) {
      // Folding only reads these cells.
      bands_[selected_] = {const_cast<Word*>(matrix + i), rows[i],
                           shifts != nullptr ? shifts[i] : 0};
      selected_ += rows[i] != 0 ? 1 : 0;
    }
    for (std::uint32_t i = 0; i < node.total; ++i) offsets_[i] = node.columns[i] * words;
    fold_selected(node);
  }

  /// The greedy look-ahead; see WideKernels::grow.
  kernels::Grown grow(const Node& node, std::uint32_t* taken) {
    reserve(node.narrow.size, node.total);
    return work_.narrow.grow(node.narrow.bands, node.narrow.size, node.candidates, node.counts[0],
                             work_.min_count, taken, bands_.data());
  }

  /// Whether an excluded item is frequent together with all that grow() took.
  bool grown_extends(const Node& node, kernels::Grown grown) {
    if (node.total == node.candidates) return false;
    kernels::Tally tally = work_.tally(grown.count);
    work_.narrow.tally(bands_.data(), node.narrow.size, node.total, node.total, tally);
    return tally.frequent_size != 0 || tally.perfect_size != grown.size;
  }

 private:
  bool note_outcome(bool kept) {
    constexpr std::uint32_t kChildrenRemembered = 32;
    covered_share_ -= covered_share_ / kChildrenRemembered;
    covered_share_ += kept ? 0 : kWholeShare / kChildrenRemembered;
    return kept;
  }

  void reserve(std::size_t bands, std::size_t columns) {
    if (bands > folds_.size()) [[unlikely]] {
      bands_.resize(2 * bands);
      folds_.resize(bands);
    }
    if (columns > offsets_.size()) [[unlikely]]
      offsets_.resize(columns);
  }

  void fold_selected(Node& node) {
    kernels::Band* const planned = bands_.data() + selected_;
    const std::size_t size =
        work_.narrow.plan_folds(bands_.data(), selected_, folds_.data(), planned);
    const std::size_t stride = kernels::round_up_to_line(node.total);
    auto* const bands = work_.arena.take<kernels::Band>(size);
    Word* const cells = work_.arena.take<Word>(size * stride);
    for (std::size_t i = 0; i < size; ++i) {
      bands[i] = {cells + i * stride, planned[i].rows, planned[i].shift};
    }
    work_.narrow.fold(bands_.data(), selected_, folds_.data(), offsets_.data(), node.total, bands);
    work_.effort += selected_ * node.total / 2;
    node.form = Form::narrow;
    node.narrow = {bands, size, {}};
  }

  Workspace& work_;
  std::uint32_t covered_share_ = 0;  // Of the latest children.
  Buffer<kernels::Band> bands_;      // The selected ones, and room to plan their folds.
  std::size_t selected_ = 0;
  Buffer<kernels::Fold> folds_;
  Buffer<std::size_t> offsets_;
  Buffer<std::uint32_t> starts_;
};

}  // namespace miner::itemsets
