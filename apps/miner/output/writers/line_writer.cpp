#include "output/writers/line_writer.h"

#include <fmt/compile.h>

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "labels/labels.h"
#include "text/spell.h"

namespace miner::app {
namespace {

using Format = OutputFormat;

constexpr std::size_t kNumberBytes = 32;

// A tail's key holds a size and a count.
static_assert(kMaxWindowSize <= std::numeric_limits<std::uint32_t>::max());

// A cell's items are joined by bars, so a bar within one is escaped.
std::string csv_item(std::string_view label) {
  std::string text;
  for (const char character : label) {
    if (character == '|' || character == '\\') text += '\\';
    text += character;
  }
  return csv_escaped(text);
}

// A line that starts with # is a heading.
std::string blank_separated_item(std::string_view label) {
  return label.starts_with('#') ? json_string(label) : word(label, " ");
}

Spellings spellings_for(Format format, const Labels& labels) {
  if (format == Format::jsonl) return {labels, json_string, ","};
  if (format == Format::csv) return {labels, csv_item, " | "};
  return {labels, blank_separated_item, " "};
}

double ratio(Count part, Count whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

LineWriter::LineWriter(const OutputOptions& options, const Labels& labels, Channel& channel)
    : options_(options),
      format_(options.format),
      labels_(labels),
      channel_(channel),
      spellings_(spellings_for(format_, labels)) {
  if (is(Format::csv)) write_csv_header();
}

void LineWriter::write_csv_header() {
  channel_.append("position");
  if (options_.timed) channel_.append(",time");
  if (options_.keyed) channel_.append(",key");
  if (options_.summary) {
    channel_.append(",size,min_count,patterns");
  } else if (options_.subject == Subject::predictions) {
    channel_.append(",next,count,context_length,context_count,probability");
  } else {
    if (options_.changes) channel_.append(",change");
    channel_.append(
        options_.subject == Subject::rules
            ? ",antecedents,consequents,count,support,confidence,lift,leverage,conviction"
            : ",items,count,support");
    if (options_.examples) channel_.append(",examples");
  }
  channel_.append("\n");
}

void LineWriter::set_head(const Stamp& stamp, Count position) {
  const auto add_name = [this](std::string_view json, std::string_view csv,
                               std::string_view plain) {
    head_ += is(Format::jsonl) ? json : is(Format::csv) ? csv : plain;
  };
  head_.clear();
  add_name("{\"position\":", "", "# position ");
  const fmt::format_int digits(position);
  head_.append(digits.data(), digits.size());
  if (stamp.time) {
    if (time_text_.empty() || time_ != *stamp.time) time_text_ = iso_time(time_ = *stamp.time);
    add_name(R"(,"time":")", ",", " time ");
    head_ += time_text_;
    add_name("\"", "", "");
  } else if (options_.timed) {
    add_name("", ",", "");
  }
  if (options_.keyed) {
    add_name(",\"key\":", ",", " key ");
    head_ += is(Format::csv) ? csv_cell(stamp.key) : json_string(stamp.key);
  }
}

std::string LineWriter::heading(const Stamp& stamp, Count position) {
  spellings_.refresh();
  // Lines without fields need a heading to tell reports apart. One window's changes need none.
  if (!has_fields() && !options_.keyed && (!options_.periodic || options_.changes)) {
    head_.clear();
    return {};
  }
  set_head(stamp, position);
  return has_fields() ? std::string() : std::exchange(head_, {}) + '\n';
}

void LineWriter::start_report(const Stamp& stamp, Count position) {
  channel_.append(heading(stamp, position));
}

std::string LineWriter::begin(const Stamp& stamp, Count position, Count size) {
  std::string above = heading(stamp, position);
  if (has_fields()) head_ += is(Format::jsonl) ? R"(,"items":[)" : ",\"";
  size_ = size;
  return above;
}

void LineWriter::encode(std::span<const Pattern> patterns, std::string& bytes) {
  Tails tails;
  if (const std::lock_guard lock(spare_mutex_); !spare_tails_.empty()) {
    tails = std::move(spare_tails_.back());
    spare_tails_.pop_back();
  }
  StringBuffer buffer(bytes);
  write_patterns(patterns, tails, buffer);
  const std::lock_guard lock(spare_mutex_);
  spare_tails_.push_back(std::move(tails));
}

inline void LineWriter::write_items(std::span<const Item> items, Buffer& buffer) {
  if (is(Format::csv) && starts_formula(labels_.text(items.front()))) buffer.append("'");
  spellings_.write(items, buffer);
}

char* LineWriter::spell_tail(char* out, Count count) const {
  if (is(Format::fimi)) return fmt::format_to(out, FMT_COMPILE(" ({})\n"), count);
  if (is(Format::spmf)) return fmt::format_to(out, FMT_COMPILE(" #SUP: {}\n"), count);
  const bool json = is(Format::jsonl);
  out = json ? fmt::format_to(out, FMT_COMPILE("],\"count\":{},\"support\":"), count)
             : fmt::format_to(out, FMT_COMPILE("\",{},"), count);
  out = size_ != 0 ? fmt::format_to(out, FMT_COMPILE("{}"), ratio(count, size_))
                   : fmt::format_to(out, FMT_COMPILE("{}"), json ? "null" : "");
  return options_.examples ? out : fmt::format_to(out, FMT_COMPILE("{}"), json ? "}\n" : "\n");
}

void LineWriter::write_patterns(std::span<const Pattern> patterns, Tails& tails, Buffer& buffer) {
  const std::string_view head = head_;
  const bool with_examples = options_.examples && has_fields();
  for (const Pattern& pattern : patterns) {
    if (!head.empty()) buffer.append(head);
    write_items(pattern.items, buffer);
    tails.write(size_ << 32 | pattern.count, buffer,
                [&](char* text) { return spell_tail(text, pattern.count); });
    if (with_examples) [[unlikely]] {
      write_examples(pattern.items);
    }
  }
}

void LineWriter::write_examples(std::span<const Item> items) {
  const bool json = is(Format::jsonl);
  std::string list;
  if (size_ != 0) {
    for (const std::string& example : options_.examples(items)) {
      if (!list.empty()) list += json ? "," : " | ";
      list += json ? json_string(example) : example;
    }
  }
  write_name("examples");
  channel_.append(json ? '[' + list + ']' : csv_cell(list));
  end_line();
}

void LineWriter::patterns(const Stamp& stamp, Patterns& found) {
  channel_.append(begin(stamp, found.summary().position, found.summary().size));
  write_patterns({found.begin(), found.end()}, tails_, channel_);
}

void LineWriter::write_changed(std::span<const Pattern> patterns, bool entered) {
  if (patterns.empty()) return;
  const std::size_t shared = head_.size();
  if (is(Format::jsonl)) {
    head_ += entered ? R"(,"change":"entered","items":[)" : R"(,"change":"left","items":[)";
  } else if (is(Format::csv)) {
    head_ += entered ? ",entered,\"" : ",left,\"";
  } else {
    head_ += entered ? "+ " : "- ";
  }
  write_patterns(patterns, tails_, channel_);
  head_.resize(shared);
}

void LineWriter::changes(const Stamp& stamp, const Changes& changes) {
  start_report(stamp, changes.summary.position);
  size_ = 0;
  write_changed(changes.left, false);
  size_ = changes.summary.size;
  write_changed(changes.entered, true);
}

inline void LineWriter::write_name(std::string_view name) {
  if (is(Format::csv)) return channel_.append(",");
  const bool json = is(Format::jsonl);
  json ? channel_.append(",\"") : channel_.append(" ");
  channel_.append(name);
  json ? channel_.append("\":") : channel_.append(" ");
}

inline void LineWriter::write_number(Count number) {
  channel_.advance(fmt::format_to(channel_.reserve(kNumberBytes), FMT_COMPILE("{}"), number));
}

// No measure has an exponent of three digits, so its text fits a slot.
inline void LineWriter::write_number(double number) {
  measures_.write(std::bit_cast<std::uint64_t>(number), channel_, [&](char* text) {
    return std::isinf(number)
               ? fmt::format_to(text, FMT_COMPILE("{}"), is(Format::jsonl) ? "null" : "inf")
               : fmt::format_to(text, FMT_COMPILE("{}"), number);
  });
}

template <typename Number>
[[gnu::always_inline]] inline void LineWriter::write_field(std::string_view name, Number number) {
  write_name(name);
  write_number(number);
}

void LineWriter::end_line() { is(Format::jsonl) ? channel_.append("}\n") : channel_.append("\n"); }

void LineWriter::summary(const Stamp& stamp, const Summary& summary) {
  set_head(stamp, summary.position);
  channel_.append(head_);
  write_field("size", summary.size);
  write_field("min_count", summary.min_count);
  write_field("patterns", summary.patterns);
  end_line();
}

void LineWriter::rules(const Stamp& stamp, const Rules& rules) {
  start_report(stamp, rules.summary().position);
  const bool json = is(Format::jsonl);
  if (has_fields()) head_ += json ? R"(,"antecedents":[)" : ",\"";
  const std::string_view arrow = json ? R"(],"consequents":[)" : has_fields() ? "\",\"" : " ==> ";
  for (std::size_t index = 0, size = rules.size(); index < size; ++index) {
    const Rule rule = rules[index];
    channel_.append(head_);
    write_items(rule.antecedents, channel_);
    channel_.append(arrow);
    write_items(rule.consequents, channel_);
    if (has_fields()) {
      channel_.append(json ? "]" : "\"");
      write_field("count", rule.count);
      write_field("support", rule.support);
      write_field("confidence", rule.confidence);
      write_field("lift", rule.lift);
      write_field("leverage", rule.leverage);
      write_field("conviction", rule.conviction);
    } else if (is(Format::spmf)) {
      write_field("#SUP:", rule.count);
      write_field("#CONF:", rule.confidence);
      write_field("#LIFT:", rule.lift);
    } else {
      channel_.append(" (");
      write_number(rule.count);
      channel_.append(", ");
      write_number(rule.confidence);
      channel_.append(")");
    }
    end_line();
  }
}

void LineWriter::predictions(const Stamp& stamp, const Summary& window,
                             std::span<const Prediction> guesses) {
  start_report(stamp, window.position);
  for (const Prediction& guess : guesses) {
    if (!has_fields()) {
      const Pattern next{{&guess.symbol, 1}, guess.count};
      write_patterns({&next, 1}, tails_, channel_);
      continue;
    }
    const std::string_view label = labels_.text(guess.symbol);
    channel_.append(head_);
    write_name("next");
    channel_.append(is(Format::jsonl) ? json_string(label) : csv_cell(label));
    write_field("count", guess.count);
    write_field("context_length", Count{guess.context_length});
    write_field("context_count", guess.context_count);
    write_field("probability", ratio(guess.count, guess.context_count));
    end_line();
  }
}

}  // namespace miner::app
