#include "output/writers/line_writer.h"

#include <fmt/compile.h>

#include <algorithm>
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

// Fewer rules do not pay for waking the threads, and a piece stays in cache (the writers suite).
constexpr std::size_t kFewRules = 4096;
constexpr std::size_t kPieceRules = 512;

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

char* put(char* out, std::string_view text) { return std::copy(text.begin(), text.end(), out); }

[[gnu::noinline]] char* spell_measure(char* out, double number) {
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

double ratio(Count part, Count whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

LineWriter::LineWriter(const OutputOptions& options, const Labels& labels, Channel& channel,
                       Threads& threads)
    : options_(options),
      format_(options.format),
      labels_(labels),
      channel_(channel),
      threads_(threads),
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

template <class Write>
void LineWriter::with_spare_pen(std::string& bytes, Write write) {
  Caches caches;
  if (const std::lock_guard lock(spare_mutex_); !spare_caches_.empty()) {
    caches = std::move(spare_caches_.back());
    spare_caches_.pop_back();
  }
  StringBuffer buffer(bytes);
  write(Pen{buffer, caches});
  const std::lock_guard lock(spare_mutex_);
  spare_caches_.push_back(std::move(caches));
}

void LineWriter::encode(std::span<const Pattern> patterns, std::string& bytes) {
  with_spare_pen(bytes, [&](Pen pen) { write_patterns(pen, patterns); });
}

inline void LineWriter::write_items(Pen pen, std::span<const Item> items) {
  if (is(Format::csv) && starts_formula(labels_.text(items.front()))) pen.out.append("'");
  spellings_.write(items, pen.out);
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

void LineWriter::write_patterns(Pen pen, std::span<const Pattern> patterns) {
  const std::string_view head = head_;
  const bool with_examples = options_.examples && has_fields();
  for (const Pattern& pattern : patterns) {
    if (!head.empty()) pen.out.append(head);
    write_items(pen, pattern.items);
    pen.caches.tails.write(size_ << 32 | pattern.count, pen.out,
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
  write_name(pen_, "examples");
  channel_.append(json ? '[' + list + ']' : csv_cell(list));
  end_line(pen_);
}

void LineWriter::patterns(const Stamp& stamp, Patterns& found) {
  channel_.append(begin(stamp, found.summary().position, found.summary().size));
  lines({found.begin(), found.end()});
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
  lines(patterns);
  head_.resize(shared);
}

void LineWriter::changes(const Stamp& stamp, const Changes& changes) {
  start_report(stamp, changes.summary.position);
  size_ = 0;
  write_changed(changes.left, false);
  size_ = changes.summary.size;
  write_changed(changes.entered, true);
}

[[gnu::always_inline]] inline void LineWriter::write_name(Pen pen, std::string_view name) const {
  char* out = pen.out.reserve(name.size() + 4);
  if (is(Format::jsonl)) {
    out = put(put(put(out, ",\""), name), "\":");
  } else {
    out = is(Format::csv) ? put(out, ",") : put(put(put(out, " "), name), " ");
  }
  pen.out.advance(out);
}

inline void LineWriter::write_number(Pen pen, Count number) {
  pen.out.advance(fmt::format_to(pen.out.reserve(kNumberBytes), FMT_COMPILE("{}"), number));
}

// No measure has an exponent of three digits, so its text fits a slot.
[[gnu::always_inline]] inline void LineWriter::write_number(Pen pen, double number) const {
  pen.caches.measures.write(std::bit_cast<std::uint64_t>(number), pen.out, [&](char* text) {
    return std::isinf(number) ? put(text, is(Format::jsonl) ? "null" : "inf")
                              : spell_measure(text, number);
  });
}

template <typename Number>
[[gnu::always_inline]] inline void LineWriter::write_field(Pen pen, std::string_view name,
                                                           Number number) const {
  write_name(pen, name);
  write_number(pen, number);
}

inline void LineWriter::end_line(Pen pen) const {
  is(Format::jsonl) ? pen.out.append("}\n") : pen.out.append("\n");
}

void LineWriter::summary(const Stamp& stamp, const Summary& summary) {
  set_head(stamp, summary.position);
  channel_.append(head_);
  write_field(pen_, "size", summary.size);
  write_field(pen_, "min_count", summary.min_count);
  write_field(pen_, "patterns", summary.patterns);
  end_line(pen_);
}

void LineWriter::rules(const Stamp& stamp, const Rules& rules) {
  start_report(stamp, rules.summary().position);
  if (has_fields()) head_ += is(Format::jsonl) ? R"(,"antecedents":[)" : ",\"";
  const std::size_t size = rules.size();
  if (size < kFewRules || threads_.count() == 1) return write_rules(pen_, rules, 0, size);

  struct Piece {
    std::size_t begin = 0;
    std::string lines;
  };
  std::vector<Piece> pieces(threads_.slots());
  std::size_t next = 0;
  threads_.in_order(
      [&](std::size_t slot) {
        return (pieces[slot].begin = std::exchange(next, next + kPieceRules)) < size;
      },
      [&](std::size_t slot) {
        Piece& piece = pieces[slot];
        piece.lines.clear();
        with_spare_pen(piece.lines, [&](Pen pen) {
          write_rules(pen, rules, piece.begin, std::min(piece.begin + kPieceRules, size));
        });
      },
      [&](std::size_t slot) { channel_.append(pieces[slot].lines); });
}

void LineWriter::write_rules(Pen pen, const Rules& rules, std::size_t begin, std::size_t end) {
  const bool json = is(Format::jsonl);
  const std::string_view arrow = json ? R"(],"consequents":[)" : has_fields() ? "\",\"" : " ==> ";
  for (std::size_t index = begin; index < end; ++index) {
    const Rule rule = rules[index];
    pen.out.append(head_);
    write_items(pen, rule.antecedents);
    pen.out.append(arrow);
    write_items(pen, rule.consequents);
    if (has_fields()) {
      pen.out.append(json ? "]" : "\"");
      write_field(pen, "count", rule.count);
      write_field(pen, "support", rule.support);
      write_field(pen, "confidence", rule.confidence);
      write_field(pen, "lift", rule.lift);
      write_field(pen, "leverage", rule.leverage);
      write_field(pen, "conviction", rule.conviction);
    } else if (is(Format::spmf)) {
      write_field(pen, "#SUP:", rule.count);
      write_field(pen, "#CONF:", rule.confidence);
      write_field(pen, "#LIFT:", rule.lift);
    } else {
      pen.out.append(" (");
      write_number(pen, rule.count);
      pen.out.append(", ");
      write_number(pen, rule.confidence);
      pen.out.append(")");
    }
    end_line(pen);
  }
}

void LineWriter::predictions(const Stamp& stamp, const Summary& window,
                             std::span<const Prediction> guesses) {
  start_report(stamp, window.position);
  for (const Prediction& guess : guesses) {
    if (!has_fields()) {
      const Pattern next{{&guess.symbol, 1}, guess.count};
      lines({&next, 1});
      continue;
    }
    const std::string_view label = labels_.text(guess.symbol);
    channel_.append(head_);
    write_name(pen_, "next");
    channel_.append(is(Format::jsonl) ? json_string(label) : csv_cell(label));
    write_field(pen_, "count", guess.count);
    write_field(pen_, "context_length", Count{guess.context_length});
    write_field(pen_, "context_count", guess.context_count);
    write_field(pen_, "probability", ratio(guess.count, guess.context_count));
    end_line(pen_);
  }
}

}  // namespace miner::app
