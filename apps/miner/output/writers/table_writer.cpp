#include "output/writers/table_writer.h"

#include <fmt/compile.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>

#include "output/leaders.h"
#include "text/spell.h"

namespace miner::app {
namespace {

// The note, the heading, the column names, the count of rows left out, and the prompt.
constexpr std::size_t kLinesBesideRows = 5;
constexpr std::size_t kRulesAhead = 64;
constexpr std::size_t kBarWidth = 10;
constexpr std::size_t kWidestPaddedPattern = 60;

std::string comma_separated_item(std::string_view label) { return word(label, ","); }
std::string blank_separated_item(std::string_view label) { return word(label, " "); }

Spellings spellings_for(Subject subject, const Labels& labels) {
  if (subject == Subject::repeats) return {labels, blank_separated_item, " "};
  return {labels, comma_separated_item, ", "};
}

std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::size_t count_width(Count count) { return std::max<std::size_t>(5, grouped(count).size()); }

// As "{:.2f}", which is left only what lies too near a tie for a product to tell.
std::string two_places(double value) {
  const double hundredths = 100 * value;
  const auto whole = std::llround(hundredths);
  if (value > 1e6 || std::abs(hundredths - static_cast<double>(whole)) > 0.499)
    return fmt::format("{:.2f}", value);
  char text[16];
  return {text,
          fmt::format_to(text, FMT_COMPILE("{}.{}{}"), whole / 100, whole / 10 % 10, whole % 10)};
}

// Never rounded to 0 or to 100% unless it is that.
std::string percent(double share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  return two_places(share < 1 ? std::min(100 * share, 99.99) : 100.0) + '%';
}

std::string percent(Count part, Count whole) {
  return percent(static_cast<double>(part) / static_cast<double>(whole));
}

std::string bar(Count count, Count highest) {
  static constexpr std::string_view kEighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  Count eighths = std::max<Count>(1, count * kBarWidth * 8 / highest);
  std::string text;
  for (std::size_t cell = 0; cell < kBarWidth; ++cell) {
    text += kEighths[std::min<Count>(eighths, 8)];
    eighths -= std::min<Count>(eighths, 8);
  }
  return text;
}

void add_cell(std::string& line, std::string_view text, std::size_t width) {
  const std::size_t end = line.size() + std::max(width, text.size());
  line.resize(end + 2, ' ');
  text.copy(&line[end - text.size()], text.size());
}

// Ranking has scattered the rules, and fetched together their cache misses overlap.
void fetch(const Rules& rules, std::span<const std::uint32_t> indexes, std::span<Rule> into) {
  for (std::size_t at = 0; at < std::min(indexes.size(), into.size()); ++at) {
    into[at] = rules[indexes[at]];
  }
}

void add_padded(std::string& line, std::string_view text, std::size_t width) {
  line.append(text).append(width - std::min(width, width_of(text)) + 2, ' ');
}

}  // namespace

std::string assumed_top_note(Count top) {
  return fmt::format("No --min-count, --min-support or --top was given, so --top {} applies.", top);
}

TableWriter::TableWriter(const OutputOptions& options, const Labels& labels, Channel& channel)
    : options_(options),
      channel_(channel),
      spellings_(spellings_for(options.subject, labels)),
      terminal_(terminal_at(STDOUT_FILENO)) {}

void TableWriter::write_line(std::string_view text, Style style) {
  ++lines_;
  if (terminal_) {
    static constexpr std::string_view kCodes[] = {"", "\x1b[1m", "\x1b[2m", "\x1b[32m", "\x1b[31m"};
    const bool styled = terminal_->styled && style != Style::plain;
    if (options_.live) channel_.append("\x1b[K");
    if (styled) channel_.append(kCodes[static_cast<int>(style)]);
    channel_.append(fitted(text, terminal_->columns));
    if (styled) channel_.append("\x1b[0m");
  } else {
    channel_.append(text);
  }
  channel_.append("\n");
}

void TableWriter::write_note() {
  if (options_.assumed_top != 0) write_line(assumed_top_note(options_.assumed_top), Style::faint);
}

void TableWriter::wait_for_frame() {
  using namespace std::chrono;
  if (options_.pace == 0) return;
  const auto now = steady_clock::now();
  if (now < frame_due_) {
    // Unlike a sleep, this ends at Ctrl-C.
    poll(nullptr, 0, static_cast<int>(duration_cast<milliseconds>(frame_due_ - now).count()));
  }
  frame_due_ = std::max(now, frame_due_) +
               duration_cast<steady_clock::duration>(duration<double>(1 / options_.pace));
}

std::size_t TableWriter::open(const Stamp& stamp, const Summary& summary,
                              std::string_view contents) {
  spellings_.refresh();
  if (terminal_) terminal_ = terminal_at(STDOUT_FILENO);
  if (options_.live) wait_for_frame();
  if (first_) {
    write_note();
  } else if (options_.live) {
    channel_.append(fmt::format("\r\x1b[{}A", lines_));
  } else {
    write_line("");
  }
  first_ = false;
  lines_ = 0;

  line_ = "position " + grouped(summary.position);
  if (stamp.time) line_ += "  " + iso_time(*stamp.time);
  if (options_.keyed) line_ += "  key " + word(stamp.key, " ");
  line_ += fmt::format("  {}  (size {}", contents, grouped(summary.size));
  if (summary.min_count > 1) line_ += ", min count " + grouped(summary.min_count);
  write_line(line_ += ')', Style::heading);

  if (!terminal_) return std::numeric_limits<std::size_t>::max();
  return std::max(terminal_->rows, kLinesBesideRows + 1) - kLinesBesideRows;
}

void TableWriter::close(std::size_t rows_left_out) {
  if (rows_left_out != 0) {
    write_line(fmt::format("… {} left out; a pipe or a file gets them all",
                           counted(rows_left_out, "more row")),
               Style::faint);
  }
  if (options_.live) channel_.append("\x1b[J");
}

void TableWriter::add_items(std::span<const Item> items, std::string& text) {
  // More than these cannot fit a line.
  if (terminal_) items = items.first(std::min(items.size(), terminal_->columns));
  spellings_.write(items, text);
}

void TableWriter::widen(Layout& layout, std::span<const Pattern> rows) {
  if (!rows.empty()) layout.highest_count = std::max(layout.highest_count, rows.front().count);
  layout.count = count_width(layout.highest_count);
  if (!options_.examples) return;
  const std::size_t widest = terminal_ ? terminal_->columns / 2 : kWidestPaddedPattern;
  layout.pattern = std::max(layout.pattern, width_of("pattern"));
  for (const Pattern& row : rows) {
    line_.clear();
    add_items(row.items, line_);
    layout.pattern = std::max(layout.pattern, std::min(widest, width_of(line_)));
  }
}

void TableWriter::write_header(const Layout& layout) {
  line_ = options_.changes ? "  " : "";
  add_cell(line_, "count", layout.count);
  add_cell(line_, "support", 7);
  if (options_.live) add_cell(line_, "", kBarWidth);
  if (options_.subject == Subject::repeats) add_cell(line_, "length", 6);
  if (options_.examples) add_padded(line_, "pattern", layout.pattern);
  write_line(line_ += options_.examples ? "examples" : "pattern", Style::faint);
}

void TableWriter::write_rows(const Layout& layout, std::span<const Pattern> rows, Style style) {
  constexpr std::size_t kRowsAhead = 8;
  std::string numbers;  // Rows come by count, so most share these with the row above.
  Count numbers_count = 0;
  std::string items;
  for (const Pattern& row : rows) {
    // Ranking has scattered the items, and waiting for them took half the time (the writers suite).
    __builtin_prefetch(
        rows[std::min(&row - rows.data() + kRowsAhead, rows.size() - 1)].items.data());
    if (row.count != numbers_count) {
      numbers_count = row.count;
      numbers = style == Style::entered ? "+ " : style == Style::left ? "- " : "";
      add_cell(numbers, grouped(row.count), layout.count);
      add_cell(numbers, style == Style::left ? "" : percent(row.count, layout.size), 7);
      if (options_.live) numbers += bar(row.count, layout.highest_count) + "  ";
    }
    line_ = numbers;
    if (options_.subject == Subject::repeats) add_cell(line_, grouped(row.items.size()), 6);
    if (options_.examples && style != Style::left) {
      items.clear();
      add_items(row.items, items);
      add_padded(line_, items, layout.pattern);
      std::string_view separator;
      for (const std::string& example : options_.examples(row.items)) {
        line_.append(separator).append(visible(example));
        separator = "; ";
      }
    } else {
      add_items(row.items, line_);
    }
    write_line(line_, style);
  }
}

void TableWriter::patterns(const Stamp& stamp, Patterns& found) {
  const std::size_t shown =
      std::min(found.size(), open(stamp, found.summary(), counted(found.size(), "pattern")));
  if (shown != 0) {
    const bool whole = shown == found.size();
    if (whole) found.rank(options_.order);
    const Patterns leaders = whole ? found : leading_patterns(found, shown, options_.order);
    const std::span rows(leaders.begin(), shown);
    Layout layout{.size = found.summary().size};
    widen(layout, rows);
    write_header(layout);
    write_rows(layout, rows, Style::plain);
  }
  close(found.size() - shown);
}

void TableWriter::changes(const Stamp& stamp, const Changes& changes) {
  const std::size_t room = open(stamp, changes.summary,
                                fmt::format("{} entered, {} left", grouped(changes.entered.size()),
                                            grouped(changes.left.size())));
  // Each side has half of the room, and whatever the other does not need.
  const auto entered = changes.entered.first(
      std::min(changes.entered.size(), room - std::min(room / 2, changes.left.size())));
  const auto left = changes.left.first(std::min(changes.left.size(), room - entered.size()));
  Layout layout{.size = changes.summary.size};
  widen(layout, entered);
  widen(layout, left);
  write_header(layout);
  write_rows(layout, entered, Style::entered);
  write_rows(layout, left, Style::left);
  close(changes.entered.size() + changes.left.size() - entered.size() - left.size());
}

void TableWriter::summary(const Stamp& stamp, const Summary& summary) {
  const auto write_row = [this](std::string_view position, std::string_view size,
                                std::string_view min_count, std::string_view patterns,
                                std::string_view time, std::string_view key, Style style) {
    line_.clear();
    add_cell(line_, position, 13);
    add_cell(line_, size, 10);
    add_cell(line_, min_count, 9);
    add_cell(line_, patterns, 13);
    if (options_.timed) add_padded(line_, time, 20);
    if (options_.keyed) line_ += key;
    line_.erase(line_.find_last_not_of(' ') + 1);
    write_line(line_, style);
  };
  if (first_) {
    write_note();
    write_row("position", "size", "min count",
              options_.subject == Subject::rules ? "rules" : "patterns", "time", "key",
              Style::faint);
  }
  first_ = false;
  write_row(grouped(summary.position), grouped(summary.size), grouped(summary.min_count),
            grouped(summary.patterns), stamp.time ? iso_time(*stamp.time) : "",
            options_.keyed ? word(stamp.key, "") : "", Style::plain);
}

void TableWriter::rules(const Stamp& stamp, const Rules& rules) {
  const std::size_t room = open(stamp, rules.summary(), counted(rules.size(), "rule"));
  const std::vector<std::uint32_t> leaders = leading_rules(rules, room);
  if (!leaders.empty()) {
    const std::size_t lift_width = two_places(rules[leaders.front()].lift).size();
    const std::size_t width = count_width(rules.summary().size);
    write_line(fmt::format("{:>{}}  support  confidence  {:>{}}  rule", "count", width, "lift",
                           lift_width),
               Style::faint);
    std::array<Rule, kRulesAhead> ahead;
    for (std::size_t row = 0; row < leaders.size(); ++row) {
      if (row % kRulesAhead == 0) fetch(rules, std::span(leaders).subspan(row), ahead);
      const Rule& rule = ahead[row % kRulesAhead];
      line_.clear();
      add_cell(line_, grouped(rule.count), width);
      add_cell(line_, percent(rule.support), 7);
      add_cell(line_, percent(rule.confidence), 10);
      add_cell(line_, two_places(rule.lift), lift_width);
      add_items(rule.antecedents, line_);
      add_items(rule.consequents, line_ += " => ");
      write_line(line_);
    }
  }
  close(rules.size() - leaders.size());
}

void TableWriter::predictions(const Stamp& stamp, const Summary& window,
                              std::span<const Prediction> guesses) {
  const std::size_t room = open(stamp, window, counted(guesses.size(), "prediction"));
  const auto shown = guesses.first(std::min(guesses.size(), room));
  const std::size_t width = count_width(window.size);
  if (!shown.empty()) {
    write_line(fmt::format("context  {0:>{2}}  {1:>{2}}  probability  next", "count", "of", width),
               Style::faint);
  }
  for (const Prediction& guess : shown) {
    line_.clear();
    add_cell(line_, grouped(guess.context_length), 7);
    add_cell(line_, grouped(guess.count), width);
    add_cell(line_, grouped(guess.context_count), width);
    add_cell(line_, percent(guess.count, guess.context_count), 11);
    add_items({&guess.symbol, 1}, line_);
    write_line(line_);
  }
  close(guesses.size() - shown.size());
}

}  // namespace miner::app
