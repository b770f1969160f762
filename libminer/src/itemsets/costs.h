// Which form suits a projection. Costs are in nanoseconds, fitted on the itemsets suite of
// `./run bench` as a mean of AVX2 and AVX-512. The choice of lists shows in the order of an answer,
// so it rests on the data alone, in whole numbers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "itemsets/node.h"

#include <cstdlib>
#define TUNE(n,v) ([]{ static const std::uint64_t x = getenv("T_" #n) ? atoll(getenv("T_" #n)) : v; return x; }())
namespace miner::itemsets {

struct Shape {
  std::uint64_t rows = 0;
  std::uint64_t candidates = 0;
  std::uint64_t excluded = 0;
  std::uint64_t candidate_cells = 0;  ///< The sum of the candidates' counts.
  std::uint64_t candidate_words = 0;  ///< The same, with each count capped at a column's words.
  std::uint64_t scanned_cells = 0;    ///< What reading the rows as lists goes through.
};

/// The form in which the level below a projection is cheapest to count.
inline Form cheapest_form(const Shape& shape, bool narrow_allowed) {
  __extension__ using Cost = unsigned __int128;
  const Cost words = kernels::words_for(shape.rows);
  const Cost columns = shape.candidates + shape.excluded;
  const Cost counted_each = shape.candidates / 2 + shape.excluded;
  const Cost matrix = words * columns / 4;

  const Cost lists = Cost{shape.candidate_cells} * TUNE(list_row,4) +
                     Cost{shape.candidate_cells} * shape.scanned_cells / shape.rows * TUNE(list_cell,8) / 8 +
                     shape.candidates * TUNE(list_child,64);
  const Cost wide = matrix + shape.candidates * counted_each * (words + 24) / TUNE(wide,16);
  const Cost narrow = matrix + shape.candidates * words / 2 +
                      shape.candidate_words * (counted_each + TUNE(narrow_fixed,32)) / TUNE(narrow,8);
  // Narrow matrices are copied at each step, which only pays while most words drop out.
  const bool sparse = shape.rows <= TUNE(narrow_rows,256) || shape.candidate_cells < shape.candidates * words * TUNE(dense,4);
  if (narrow_allowed && sparse && narrow <= wide) return narrow < lists ? Form::narrow : Form::lists;
  return wide < lists ? Form::wide : Form::lists;
}

/// Whether a wide node has so few rows left that they fold into a few words.
inline bool should_narrow(const Node& node) {
  return node.count <= TUNE(fold_rows,256) && node.candidates >= TUNE(fold_candidates,4);
}

/// Whether to repack a wide node under which about `column_counts` columns will be counted.
inline bool should_repack(const Node& node, std::uint64_t column_counts) {
  const std::uint64_t words = node.wide.words;
  const std::uint64_t rows = std::min<std::uint64_t>(node.count, words * kWordBits);
  const std::uint64_t groups = kernels::words_for(node.total);
  const std::uint64_t repacking = groups * (words * 24 + rows * 4) + 500;
  return words > TUNE(min_words,16) && column_counts / TUNE(repack,32) * (words - 8) > repacking;
}

}  // namespace miner::itemsets
