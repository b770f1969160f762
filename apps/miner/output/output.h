// Everything that a replay shows: reports on standard output, progress on standard error, the page.
//
// Reports are buffered, and a background thread passes each finished one on within milliseconds,
// so a report costs no system call and never waits for the next one. A write fault throws Failure,
// and a closed pipe throws OutputClosed (where SIGPIPE is ignored). One thread at a time may call.
#pragma once

#include <miner/patterns.h>
#include <miner/rules.h>
#include <miner/standing.h>
#include <miner/window.h>

#include <cstdint>
#include <memory>
#include <span>

#include "output/console/closed.h"
#include "output/options.h"
#include "output/stamp.h"

namespace miner::app {

class Labels;
class Threads;

class Output {
 public:
  /// Throws a Failure for options that contradict each other, or a page that cannot be created.
  Output(OutputOptions options, const Labels& labels, Threads& threads);

  /// Passes on the finished reports and erases the progress line: destroy it, or call finish(),
  /// before printing an error.
  ~Output();

  /// A whole report. The table ranks it; the other formats keep its order.
  void patterns(const Stamp& stamp, Patterns& found);

  /// Whether the format lets stream() take the place of patterns().
  [[nodiscard]] bool streams() const;

  /// Finds a report and writes it, in memory that does not grow with it. If the search fails,
  /// nothing is written, unless it has no limit on its patterns or time.
  void stream(const Stamp& stamp, const Window& window, const Query& query);

  /// The report of --summary, for patterns and for rules.
  void summary(const Stamp& stamp, const Summary& summary);

  /// The report of --changes. An empty one costs a few nanoseconds.
  void changes(const Stamp& stamp, const Changes& changes);

  void rules(const Stamp& stamp, const Rules& rules);

  /// Reads `position` and `size` of `window`.
  void predictions(const Stamp& stamp, const Summary& window, std::span<const Prediction> guesses);

  /// With --html, give each report here too, with its current counts.
  void chart(const Stamp& stamp, const Patterns& found);
  void chart(const Stamp& stamp, const Rules& rules);

  /// Charts the last report of `last`'s key so many `times` more, `every` apart, up to `last`.
  void chart_again(const Stamp& last, Time every, Count times);

  /// Notes how far the replay is. Cheap: call it for each batch. `done` and `total` are in any one
  /// unit, such as bytes of the file; `total` is 0 where it is unknown.
  void progress(Count position, std::uint64_t done, std::uint64_t total);

  /// Returns once every finished report is written. Call it before saving a checkpoint.
  void flush();

  /// Flushes, erases the progress line and writes the page. Call it after Ctrl-C too.
  void finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace miner::app
