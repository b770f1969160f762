#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "input/options.h"
#include "input/rows/unit.h"
#include "labels/labels.h"

namespace miner::app {

/// All the rows of a file that is out of order, put into one that an Assembler takes.
class SortedRows {
 public:
  explicit SortedRows(const InputOptions& options) : options_(options) {}

  void add(const Unit& row);

  /// By time; or, for groups without --gap, so that each group's rows are neighbours, in the file's
  /// order, and the groups come as their last rows do (without --time, as their first).
  void sort();

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Unit operator[](std::size_t index) const;

 private:
  struct Row {
    Time time;
    Item key;
    Item group;
    std::uint64_t first_item : 40;
    std::uint64_t items : 24;
  };

  /// Rows look this far ahead at what they will need from memory (the readers suite).
  static constexpr std::size_t kAhead = 16;

  void name_group(std::size_t row);
  void bring_groups_together();

  const InputOptions& options_;
  std::vector<Row> rows_;
  std::vector<std::size_t> order_;  ///< Empty where rows_ itself is sorted.
  std::vector<Item> items_;
  Labels groups_;  ///< With --key, a group's label starts with the bytes of its key.
  std::array<std::string, kAhead> unnamed_;  ///< The groups of the last rows, not yet looked up.
};

}  // namespace miner::app
