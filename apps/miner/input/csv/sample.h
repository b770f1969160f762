// A CSV file's first rows, which tell its layout.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/source/text_source.h"

namespace miner::app {

inline constexpr std::string_view kSeparators = "\t;,|";
inline constexpr std::size_t kMostTitleRows = 5;

struct SampleRow {
  std::vector<std::string> cells;
  std::size_t filled = 0;
  std::size_t extent = 0;  ///< Up to the last filled cell.
  std::string_view text;
  bool empty_above = false;
};

/// The sample as one separator splits it, without its empty rows.
struct Reading {
  char separator = ',';
  std::vector<SampleRow> rows;
  std::size_t quoted_cells = 0;
};

using Rows = std::span<const SampleRow* const>;

Reading read_sample(std::string_view text, char separator);

/// One reading for the separator that the user or the file gives, or else one for each of
/// kSeparators. Consumes a spreadsheet's first line that names it, as in `sep=;`.
std::vector<Reading> read_samples(TextSource& source, char separator);

/// The separator that the file's name suggests.
char usual_separator(const TextSource& source);

std::vector<const SampleRow*> filled_rows(const Reading& reading);

/// What --skip-lines takes to start at `row`.
std::size_t lines_above(const TextSource& source, const SampleRow& row);

bool share_a_cell(Rows some, Rows others);

/// How many rows at the start look like a title: a few that stand above the only empty ones, and
/// share no cell with those below.
std::size_t title_rows(Rows rows);

}  // namespace miner::app
