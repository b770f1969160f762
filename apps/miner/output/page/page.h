// The --html page. It keeps the leading rows of an even sample of the reports, so neither memory
// nor the file grows with the stream. page.html draws them.
#pragma once

#include <miner/patterns.h>
#include <miner/rules.h>

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "output/options.h"
#include "output/spellings.h"
#include "output/stamp.h"

namespace miner::app {

class Page {
 public:
  /// Throws a Failure at once if the file could not be written at the end.
  Page(const OutputOptions& options, const Labels& labels);

  void add(const Stamp& stamp, const Patterns& found);
  void add(const Stamp& stamp, const Rules& rules);

  /// Adds the latest report of `last`'s key so many `times` more, `every` apart, up to `last`.
  void repeat(const Stamp& last, std::chrono::microseconds every, Count times);

  void write() const;

 private:
  struct Row {
    std::string pattern;  ///< A JSON object, equal for equal patterns.
    Count count = 0;
    std::string details;  ///< JSON members for the last report's table.
  };

  struct Report {
    Summary summary;
    std::optional<Timestamp> time;
    std::vector<Row> rows;
  };

  /// One key's reports: every `stride`th, and the latest.
  struct Series {
    std::vector<Report> samples;
    Report latest;
    Count reports = 0;
    Count stride = 1;
  };

  /// The rows to fill for a new report, or null for a key that the page has no room for.
  std::vector<Row>* start_report(const Stamp& stamp, const Summary& summary);
  void sample_latest(Series& series) const;
  void add_items(std::string& json, std::string_view name, std::span<const Item> items);
  [[nodiscard]] std::string data() const;

  const OutputOptions& options_;
  Spellings spellings_;
  std::map<std::string, Series, std::less<>> series_;
  bool keys_left_out_ = false;
};

}  // namespace miner::app
