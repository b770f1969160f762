#include "replay/question.h"

#include <utility>

#include "music/chords.h"

namespace miner::app {

Question::Question(const ReplayOptions& options, Labels& labels, std::function<bool()> cancelled)
    : options_(options), query_(options.query) {
  Query& query = query_.itemsets;
  const auto item = [&](const std::string& label) {
    return labels.intern(options.catalog.path.empty() ? label : chord_set(label));
  };
  for (const std::string& label : options.with) query.with.push_back(item(label));
  for (const std::string& label : options.without) query.without.push_back(item(label));
  query.order = labels.order();
  query.limits.cancelled = std::move(cancelled);
  options.output.subject == Subject::rules ? validate(query_) : validate(query);
}

Answer Question::ask(Lane& lane) const {
  const OutputOptions& output = options_.output;
  const bool lists = !(output.summary || output.changes) || !output.html.empty();
  Answer answer;
  if (output.subject == Subject::predictions) {
    answer.summary = {.position = lane.position, .size = lane.symbols->size()};
    answer.guesses = lane.symbols->predict(query());
  } else if (output.subject == Subject::rules) {
    if (lists) answer.rules = lane.records->rules(query_);
    answer.summary = answer.rules ? answer.rules->summary() : lane.records->count_rules(query_);
  } else {
    const bool stands = output.periodic || output.changes;
    if (lists) {
      answer.patterns = stands ? standing(lane).patterns() : lane.window().mine(query());
      answer.summary = answer.patterns.summary();
    } else if (output.summary) {
      answer.summary = stands ? standing(lane).count() : lane.window().count(query());
    }
    // Last, since it moves on what counts as reported.
    if (output.changes) answer.changes = standing(lane).changes();
  }
  return answer;
}

void Question::mark(Marks& marks) const {
  marks.add(query().with);
  marks.add(query().without);
}

StandingQuery& Question::standing(Lane& lane) const {
  if (!lane.standing) [[unlikely]] {
    lane.standing =
        std::make_unique<StandingQuery>(lane.window().watch(query(), options_.strategy));
  }
  return *lane.standing;
}

}  // namespace miner::app
