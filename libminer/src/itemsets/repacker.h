// Gives a wide node a matrix of its own, with just its rows and items, and equal rows merged.
//
// A merged row's weight is spelt in binary: the row appears once for each set digit, among words
// whose popcounts are shifted by that digit.
#pragma once

#include <array>

#include "itemsets/workspace.h"

namespace miner::itemsets {

class Repacker {
 public:
  explicit Repacker(Workspace& work);

  void repack(Node& node);

 private:
  static constexpr std::size_t kDigits = 31;

  // Where the rows of each digit start. Weights of 2^top_digit or more are repeated in the top one.
  struct Layout {
    std::size_t top_digit = 0;
    std::array<std::size_t, kDigits + 1> first_word{};
  };

  template <bool kOneGroup>
  void merge_rows(const Node& node);
  [[nodiscard]] Layout choose_layout() const;
  void write_columns(const Layout& layout, Node& node);

  Workspace& work_;
  std::size_t groups_ = 0;  // Of 64 columns: the words of one row.
  Buffer<Word> tiles_;
  Buffer<Word> candidate_bits_;
  Buffer<Word> rows_;
  Buffer<std::uint32_t> weights_;
  Buffer<std::uint32_t> table_;
};

}  // namespace miner::itemsets
