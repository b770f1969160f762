#pragma once

#include <miner/query.h>
#include <miner/types.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace miner::app {

enum class OutputFormat { table, jsonl, csv, fimi, spmf };

/// What a run's reports list.
enum class Subject { itemsets, repeats, rules, predictions };

struct OutputOptions {
  OutputFormat format = OutputFormat::table;  ///< --output
  bool summary = false;                       ///< --summary
  bool changes = false;                       ///< --changes
  std::string html{};                         ///< --html FILE
  bool live = false;                          ///< --live
  double pace = 5;                            ///< --pace: live reports a second; 0 is no wait.

  Subject subject = Subject::itemsets;
  bool periodic = false;         ///< --every was given.
  bool timed = false;            ///< Reports carry a time.
  bool keyed = false;            ///< Reports carry a key.
  bool outlives_reader = false;  ///< A closed pipe does not end the run, which has a page to make.
  Count assumed_top = 0;         ///< Set where no threshold was given, and the output then says so.
  std::string title{};           ///< Heads the page and the live view: the input's name.

  /// The query's order, for ties when patterns are ranked.
  ItemOrder order{};

  /// If set, names a few songs behind a pattern of the report being written, and each row shows
  /// them. It is not asked about patterns that have left, nor about rows that are left out.
  std::function<std::vector<std::string>(std::span<const Item>)> examples{};
};

}  // namespace miner::app
