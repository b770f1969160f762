#include "replay/reporter.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "process/interrupt.h"
#include "process/note.h"
#include "text/scan.h"

namespace miner::app {
namespace {

// The kept answers of all keys have about this many rows at most, where each counts some more.
constexpr std::size_t kKeptRows = std::size_t{1} << 20;
constexpr std::size_t kRowsPerAnswer = 16;

}  // namespace

Reporter::Reporter(const ReplayOptions& options, Labels& labels, const Catalog* catalog)
    : options_(options),
      labels_(labels),
      threads_(options.query.itemsets.threads),
      question_(options, labels, [this] { return is_cancelled(); }),
      examples_(catalog != nullptr
                    ? std::optional<Examples>(std::in_place, *catalog, question_.query().order)
                    : std::nullopt),
      output_(make_output_options(), labels, threads_),
      streams_(output_.streams() && !options.output.periodic && !options.output.summary &&
               !options.output.changes &&
               (options.output.subject == Subject::itemsets ||
                options.output.subject == Subject::repeats)) {}

// A run that saves its state finishes its report first, so that the state follows a whole one.
bool Reporter::is_cancelled() const {
  return (interrupted() && options_.checkpoint.empty()) || look_ahead_.is_overdue();
}

OutputOptions Reporter::make_output_options() {
  OutputOptions output = options_.output;
  output.order = question_.query().order;
  if (examples_) {
    output.examples = [&examples = *examples_](auto pattern) { return examples.behind(pattern); };
  }
  return output;
}

void Reporter::report(Lane& lane, std::optional<Time> time, bool keep) try {
  if (options_.checkpoint.empty()) stop_if_interrupted();
  if (keep && !lane.answer) lane.answer = std::make_unique<Answer>(question_.ask(lane));
  const Stamp stamp = stamp_of(lane, time);
  if (lane.answer) {
    write(lane, stamp, *lane.answer);
  } else if (streams_) {
    output_.stream(stamp, lane.window(), question_.query());
  } else if (options_.output.changes && options_.output.html.empty() && !examples_) {
    // Making a whole answer would be a sixth of a slide (standing suite, repeats).
    write_changes(lane, stamp, question_.standing(lane).changes());
  } else {
    Answer answer = question_.ask(lane);
    write(lane, stamp, answer);
  }
  lane.reported_any = true;
  lane.reported_position = lane.position;
  lane.reported_size = lane.window().size();
  lane.reported_time = time.value_or(0);
  lane.reported_empty = false;
} catch (const Error& error) {
  throw_for(lane, error);
}

// Says which of a run's many reports failed.
void Reporter::throw_for(const Lane& lane, const Error& error) const {
  std::string place;
  if (options_.output.keyed) place = "for key " + excerpt(labels_.text(lane.key)) + ", ";
  if (options_.output.periodic) place += fmt::format("at position {}, ", lane.position);
  std::ranges::replace(place, '`', '\'');  // Those mark the names of options.
  throw Error(error.code(), place + error.what());
}

void Reporter::note_absent_labels(Lanes& lanes) const {
  const Query& query = question_.query();
  if (query.with.empty() && query.without.empty()) return;
  const std::vector<Lane*> all = lanes.in_order();
  for (const auto& [option, items] :
       {std::pair("--with", &query.with), std::pair("--without", &query.without)}) {
    for (const Item item : *items) {
      const auto holds = [item](Lane* lane) { return lane->window().count_of({&item, 1}) != 0; };
      if (std::ranges::none_of(all, holds)) {
        print_note(
            fmt::format("{} {} is not in the window. Labels match exactly, one to an option.",
                        option, excerpt(labels_.text(item))));
      }
    }
  }
}

void Reporter::report_each(std::span<Lane* const> lanes, std::optional<Time> time, bool keep) {
  keep &= !options_.output.changes;
  for (Lane* lane : lanes) {
    if (lane->answer && !lane->is_as_reported()) lane->answer.reset();
  }
  look_ahead_.for_each(lanes, question_, [&](Lane& lane) {
    report(lane, time, keep);
    if (!keep || lane.mute ||
        (lanes.size() > 1 && lane.answer->rows() + kRowsPerAnswer > kKeptRows / lanes.size())) {
      lane.answer.reset();
    }
  });
}

void Reporter::end_rest(Lane& lane, Time time) {
  if (!std::exchange(lane.rests, false)) return;
  const Time times = (time - lane.reported_time) / options_.every_time;
  lane.reported_time += times * options_.every_time;
  output_.chart_again(stamp_of(lane, lane.reported_time), options_.every_time, times);
}

inline Stamp Reporter::stamp_of(const Lane& lane, std::optional<Time> time) const {
  Stamp stamp;
  if (time) stamp.time = Timestamp(std::chrono::microseconds(*time));
  if (options_.output.keyed) stamp.key = labels_.text(lane.key);
  return stamp;
}

inline void Reporter::write_changes(Lane& lane, const Stamp& stamp, const Changes& changes) {
  const bool logs = !options_.checkpoint.empty() || !options_.resume.empty();
  output_.changes(stamp, logs ? lane.change_log.follow(changes, question_.query().order) : changes);
  lane.mute = true;
}

inline void Reporter::write(Lane& lane, const Stamp& stamp, Answer& answer) {
  const OutputOptions& output = options_.output;
  if (examples_) examples_->look_at(*lane.songs);
  if (output.changes) {
    write_changes(lane, stamp, answer.changes);
  } else if (output.summary) {
    output_.summary(stamp, answer.summary);
  } else if (answer.rules) {
    output_.rules(stamp, *answer.rules);
  } else if (output.subject == Subject::predictions) {
    output_.predictions(stamp, answer.summary, answer.guesses);
  } else {
    output_.patterns(stamp, answer.patterns);
  }
  if (!output.html.empty()) chart(lane, stamp, answer);
  // The other formats head even an empty report.
  const bool only_rows = output.format == OutputFormat::jsonl || output.format == OutputFormat::csv;
  lane.mute = output.changes || (only_rows && !output.summary && answer.rows() == 0);
}

void Reporter::chart(Lane& lane, const Stamp& stamp, const Answer& answer) {
  if (stamp.time && lane.is_as_reported() && lane.charted) return output_.chart_again(stamp, 0, 1);
  lane.charted = true;
  answer.rules ? output_.chart(stamp, *answer.rules) : output_.chart(stamp, answer.patterns);
}

}  // namespace miner::app
