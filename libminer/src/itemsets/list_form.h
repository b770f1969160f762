// Form::lists: occurrence deliver, as in LCM. All nodes share one copy of the rows, and a child is
// counted by reading the rows that hold its item. Its cost follows the rows' content, where bit
// columns would cost rows times items. Columns keep the root's order, so that a child's candidates
// are just the columns below its own.
#pragma once

#include <span>

#include "itemsets/workspace.h"

namespace miner::itemsets {

class ListForm {
 public:
  explicit ListForm(Workspace& work);

  /// Counts the extensions of child `index`; their positions are the root's columns. False if an
  /// excluded item is in all its rows.
  bool count(const Node& parent, std::uint32_t index, Extensions& found);

  /// Builds the child that count() was last called for, in the cheapest form.
  void project(const Node& parent, std::uint32_t index, const Extensions& found, Node& child);

  /// Gives a narrow child that project() has just built its rows as bits, if they pay. Its items
  /// must be in their final order.
  void add_row_bits(Node& child);

 private:
  void flatten(std::uint32_t bound);
  std::size_t find_frequent(std::uint32_t bound, std::span<const std::uint32_t> held);
  template <class Visit>
  void for_each_cell(const Node& node, Visit visit);
  Word* take_zeroed(std::size_t words);
  void deliver_rows(Node& child);
  void build_bands(Node& child);
  void build_columns(Node& child);

  Workspace& work_;
  const kernels::ListKernels& kernels_;
  std::span<const std::uint32_t> starts_;  // Of the child's rows.
  std::size_t cells_ = 0;                  // Those rows, flattened:
  Buffer<std::uint32_t> cell_columns_;
  Buffer<std::uint32_t> cell_rows_;
  bool cells_sifted_ = false;
  Buffer<std::uint32_t> by_column_;  // Counts, then places. All 0 between calls.
  Buffer<std::uint32_t> reached_;
  Buffer<std::size_t> cursors_;
};

}  // namespace miner::itemsets
