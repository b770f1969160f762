#pragma once

#include <miner/rules.h>

#include <optional>

#include "labels/labels.h"
#include "labels/marks.h"
#include "music/catalog.h"
#include "music/examples.h"
#include "output/output.h"
#include "replay/lane.h"
#include "replay/options.h"

namespace miner::app {

/// Asks a window the run's question, and writes the answer.
class Reporter {
 public:
  /// Throws for a query that contradicts itself. `catalog` may be null.
  Reporter(const ReplayOptions& options, Labels& labels, const Catalog* catalog);

  void report(Lane& lane, const Stamp& stamp);

  /// Whether one more report on an empty window would show nothing.
  [[nodiscard]] bool silent_when_empty() const;

  /// The same for a window that has not changed since its last report.
  [[nodiscard]] bool silent_when_unchanged() const { return options_.output.changes && !charts_; }

  void mark(Marks& marks) const;

  [[nodiscard]] Output& output() { return output_; }

 private:
  RuleQuery make_query(Labels& labels, bool music) const;
  OutputOptions make_output_options();
  StandingQuery& standing(Lane& lane) const;
  void report_changes(Lane& lane, const Stamp& stamp);
  void report_patterns(Lane& lane, const Stamp& stamp);
  void report_rules(const ItemsetWindow& window, const Stamp& stamp);
  void stream(const Window& window, const Stamp& stamp);

  const ReplayOptions& options_;
  const RuleQuery query_;
  const bool charts_;
  const bool logs_changes_;
  std::optional<Examples> examples_;
  Output output_;
};

}  // namespace miner::app
