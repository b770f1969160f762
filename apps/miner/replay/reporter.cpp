#include "replay/reporter.h"

#include <vector>

#include "interrupt.h"
#include "music/chords.h"

namespace miner::app {
namespace {

// A streamed report of up to this many items is printed only once it is whole.
constexpr std::size_t kHeldItems = std::size_t{1} << 20;

/// The first patterns of a report.
class HeldPatterns {
 public:
  /// False if there is no room.
  bool add(Pattern pattern) {
    if (items_.size() + pattern.items.size() > kHeldItems) return false;
    items_.insert(items_.end(), pattern.items.begin(), pattern.items.end());
    entries_.push_back({static_cast<std::uint32_t>(pattern.items.size()),
                        static_cast<std::uint32_t>(pattern.count)});
    return true;
  }

  void write(Output& output) const {
    const Item* items = items_.data();
    for (const auto [length, count] : entries_) {
      output.pattern({{items, length}, count});
      items += length;
    }
  }

 private:
  struct Entry {
    std::uint32_t length;
    std::uint32_t count;
  };

  std::vector<Item> items_;
  std::vector<Entry> entries_;
};

}  // namespace

Reporter::Reporter(const ReplayOptions& options, Labels& labels, const Catalog* catalog)
    : options_(options),
      query_(make_query(labels, catalog != nullptr)),
      charts_(!options.output.html.empty()),
      logs_changes_(!options.checkpoint.empty() || !options.resume.empty()),
      examples_(catalog != nullptr
                    ? std::optional<Examples>(std::in_place, *catalog, query_.itemsets.order)
                    : std::nullopt),
      output_(make_output_options(), labels) {}

RuleQuery Reporter::make_query(Labels& labels, bool music) const {
  RuleQuery rules = options_.query;
  Query& query = rules.itemsets;
  const auto item = [&](const std::string& label) {
    return labels.intern(music ? chord_set(label) : label);
  };
  for (const std::string& label : options_.with) query.with.push_back(item(label));
  for (const std::string& label : options_.without) query.without.push_back(item(label));
  query.order = labels.order();
  // A run that saves its state finishes its report first, so that the state follows a whole one.
  if (options_.checkpoint.empty()) query.limits.cancelled = interrupted;
  options_.output.subject == Subject::rules ? validate(rules) : validate(query);
  return rules;
}

OutputOptions Reporter::make_output_options() {
  OutputOptions output = options_.output;
  output.order = query_.itemsets.order;
  if (examples_) {
    output.examples = [&examples = *examples_](auto pattern) { return examples.behind(pattern); };
  }
  return output;
}

void Reporter::report(Lane& lane, const Stamp& stamp) {
  if (examples_) examples_->look_at(*lane.songs);
  if (options_.output.changes) return report_changes(lane, stamp);
  if (options_.output.subject == Subject::rules) return report_rules(*lane.records, stamp);
  if (options_.output.subject != Subject::predictions) return report_patterns(lane, stamp);
  output_.predictions(stamp, {.position = lane.position, .size = lane.symbols->size()},
                      lane.symbols->predict(query_.itemsets));
}

bool Reporter::silent_when_empty() const {
  const OutputOptions& output = options_.output;
  return !output.summary && !charts_ &&
         (output.changes || output.format == OutputFormat::jsonl ||
          output.format == OutputFormat::csv);
}

void Reporter::mark(Marks& marks) const {
  marks.add(query_.itemsets.with);
  marks.add(query_.itemsets.without);
}

StandingQuery& Reporter::standing(Lane& lane) const {
  if (!lane.standing) [[unlikely]] {
    lane.standing =
        std::make_unique<StandingQuery>(lane.window().watch(query_.itemsets, options_.strategy));
  }
  return *lane.standing;
}

void Reporter::report_changes(Lane& lane, const Stamp& stamp) {
  const Changes changes = standing(lane).changes();
  if (logs_changes_) {
    output_.changes(stamp, lane.change_log.follow(changes, query_.itemsets.order));
  } else {
    output_.changes(stamp, changes);
  }
  if (charts_) output_.chart(stamp, standing(lane).patterns());
}

void Reporter::report_patterns(Lane& lane, const Stamp& stamp) {
  const bool periodic = options_.output.periodic;
  const auto patterns = [&] {
    return periodic ? standing(lane).patterns() : lane.window().mine(query_.itemsets);
  };
  if (options_.output.summary) {
    output_.summary(stamp,
                    periodic ? standing(lane).count() : lane.window().count(query_.itemsets));
    if (charts_) output_.chart(stamp, patterns());
  } else if (!periodic && output_.streams() && !examples_) {
    stream(lane.window(), stamp);
  } else {
    output_.patterns(stamp, patterns());
  }
}

void Reporter::report_rules(const ItemsetWindow& window, const Stamp& stamp) {
  if (!options_.output.summary) return output_.rules(stamp, window.rules(query_));
  output_.summary(stamp, window.count_rules(query_));
  if (charts_) output_.chart(stamp, window.rules(query_));
}

// A query that explodes should fail before it has printed gigabytes. So where finding a pattern
// costs little beside printing it, a large report is first searched through without printing.
void Reporter::stream(const Window& window, const Stamp& stamp) {
  const Query& query = query_.itemsets;
  const bool rehearses = query.limits.max_patterns != 0 && query.top == 0 &&
                         (query.kind == Kind::all || options_.input.content == Content::symbols);
  const Count position = window.position();
  const Count size = window.size();
  HeldPatterns held;
  const auto write_held = [&] {
    output_.begin(stamp, position, size);
    held.write(output_);
  };
  bool large = false;
  window.stream(query, [&](Pattern pattern) {
    if (!large) {
      if (held.add(pattern)) return;
      large = true;
      if (!rehearses) write_held();
    }
    if (!rehearses) output_.pattern(pattern);
  });
  if (!large) {
    write_held();
  } else if (rehearses) {
    output_.begin(stamp, position, size);
    window.stream(query, [&](Pattern pattern) { output_.pattern(pattern); });
  }
  output_.end();
}

}  // namespace miner::app
