// Users' text, spelled so that it stays text wherever it is written.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace miner::app {

/// With each character that a terminal would act on, or that reorders a line, shown as an escape
/// such as \n or \u001b.
std::string visible(std::string_view text);

/// A JSON string that decodes to exactly `text`, and holds nothing that visible() would escape.
std::string json_string(std::string_view text);

/// `text` as it is, or as a JSON string if it holds one of `separators` or anything unusual.
std::string word(std::string_view text, std::string_view separators);

/// Whether a spreadsheet would run a cell that starts with `text`.
bool starts_formula(std::string_view text);

/// visible(), with quotes doubled for the inside of a quoted CSV cell.
std::string csv_escaped(std::string_view text);

/// A quoted CSV cell, with an apostrophe in front of what would be a formula.
std::string csv_cell(std::string_view text);

/// The terminal columns that visible text takes.
std::size_t width_of(std::string_view text);

/// Visible text cut to `width` columns, ending in an ellipsis if it was cut.
std::string fitted(std::string_view text, std::size_t width);

/// 1234567 as 1,234,567.
std::string grouped(std::uint64_t number);

using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// As 2024-03-01T09:00:00Z, with milliseconds or microseconds where there are any.
std::string iso_time(Timestamp time);

}  // namespace miner::app
