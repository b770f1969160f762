#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/narrow.h"
#include "kernels/wide.h"

namespace miner::itemsets {

using kernels::kWordBits;
using kernels::Word;

/// A frequent item's place in Query::order.
using Label = std::uint32_t;

/// Some items, ascending. A search that only counts keeps the size alone.
struct LabelSet {
  const Label* labels;
  std::uint32_t size;
};

/// How a node holds its projection: the rows that contain its itemset.
enum class Form : std::uint8_t {
  none,    ///< Not at all, because nothing below it needs counting.
  lists,   ///< For each candidate, a list of its rows. For large sparse projections.
  wide,    ///< A selection of rows, over long bit columns. For dense ones.
  narrow,  ///< Its own short bit columns. For small ones.
};

/// An itemset of the search tree, and what its children need. It points into the arena of its job
/// or of a job before that, and nothing that it points to changes once it has children.
struct Node {
  std::uint32_t count;

  /// The itemset. For Kind::all its perfect extensions are kept apart, since any subset of them
  /// may be added.
  LabelSet required;
  LabelSet optional;

  /// The items that may extend it, by position. Child i adds the item at i, and may go on to add
  /// those before i. The items after i are excluded from that child: they only tell whether a set
  /// is closed or maximal. So are those from `candidates` up to `total`, which an ancestor
  /// excluded.
  std::uint32_t candidates;
  std::uint32_t total;
  std::uint32_t* columns;  ///< Each item's index into `labels`, and into the form's columns.
  std::uint32_t* counts;   ///< Exact for a candidate; at least the true count for the rest.
  const Label* labels;

  /// The children that are still to be visited.
  std::uint32_t next;
  std::uint32_t end;

  Form form;
  union {
    struct {
      const std::uint32_t* starts;  ///< Of the rows of each candidate, one list after another.
      const std::size_t* lists;     ///< Where each list begins.
      const std::uint32_t* held;    ///< The columns that the itemset already holds.
      std::uint32_t held_size;
    } lists;
    struct {
      const Word* matrix;
      std::size_t words;
      const Word* shifts;
      const Word* rows;
    } wide;
    struct {
      kernels::Band* bands;
      std::size_t size;
      kernels::RowBits by_row;  ///< The same bits again, where most words are empty; or null.
    } narrow;
  };

  [[nodiscard]] Label label(std::uint32_t position) const { return labels[columns[position]]; }

  [[nodiscard]] kernels::WideColumns wide_columns() const {
    return {wide.matrix, wide.words, wide.shifts, columns};
  }
};

}  // namespace miner::itemsets
