#pragma once

#include <miner/error.h>

#include <optional>
#include <span>

#include "labels/labels.h"
#include "labels/marks.h"
#include "music/catalog.h"
#include "music/examples.h"
#include "output/output.h"
#include "replay/lane.h"
#include "replay/lanes.h"
#include "replay/look_ahead.h"
#include "replay/options.h"
#include "replay/question.h"

namespace miner::app {

/// Asks windows the run's question, writes the answers, and notes in each Lane what was reported.
class Reporter {
 public:
  /// Throws for a query that contradicts itself. `catalog` may be null.
  Reporter(const ReplayOptions& options, Labels& labels, const Catalog* catalog);

  /// For a lane that has no `answer`, or a current one.
  void report(Lane& lane, std::optional<Time> time) { report(lane, time, false); }

  /// The same for each of `lanes`, in their order. With `keep`, answers are kept where there is
  /// room, for as long as their windows do not change.
  void report_each(std::span<Lane* const> lanes, std::optional<Time> time, bool keep);

  /// Accounts for the report times up to `time` at which `lane` has rested.
  void end_rest(Lane& lane, Time time);

  /// Points out each label of --with and --without that no window holds, which is often a typo.
  void note_absent_labels(Lanes& lanes) const;

  void mark(Marks& marks) const { question_.mark(marks); }

  [[nodiscard]] Output& output() { return output_; }
  [[nodiscard]] Threads& threads() { return threads_; }

 private:
  [[nodiscard]] bool is_cancelled() const;
  void report(Lane& lane, std::optional<Time> time, bool keep);
  [[noreturn]] void throw_for(const Lane& lane, const Error& error) const;
  OutputOptions make_output_options();
  [[nodiscard]] Stamp stamp_of(const Lane& lane, std::optional<Time> time) const;
  void write_changes(Lane& lane, const Stamp& stamp, const Changes& changes);
  void write(Lane& lane, const Stamp& stamp, Answer& answer);
  void chart(Lane& lane, const Stamp& stamp, const Answer& answer);

  const ReplayOptions& options_;
  const Labels& labels_;
  Threads threads_;
  LookAhead look_ahead_{threads_};
  const Question question_;
  std::optional<Examples> examples_;
  Output output_;
  const bool streams_;
};

}  // namespace miner::app
