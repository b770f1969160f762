#include "cli/replay_options.h"

#include <algorithm>

#include "cli/settle.h"
#include "cli/values.h"
#include "failure.h"
#include "text/scan.h"

namespace miner::app {
namespace {

void declare_window(Parser& parser, ReplayOptions& options) {
  parser.heading("Window (without one, the whole input)");
  parser.option(
      "--window", "N", "Keep the last N records or symbols", [&](const std::string& text) {
        if (!text.empty() && is_letter(text.back())) {
          throw Failure(ExitStatus::bad_options,
                        "--window takes a count, in digits alone; for a duration, use --span");
        }
        options.window.size = parse_count("--window", text, 1, kMaxWindowSize);
      });
  parser.duration("--span", options.window.span, 1, "Keep the last 30m, 1h, 7d...; needs --time");
  parser.option("--every", "N|DURATION", "Report this often, and not only at the end",
                [&](const std::string& text) {
                  if (std::none_of(text.begin(), text.end(), is_letter)) {
                    options.every_count = parse_count("--every", text, 1, Count{1} << 62);
                  } else {
                    options.every_time = parse_duration("--every", text);
                  }
                });
}

void declare_query(Parser& parser, ReplayOptions& options, bool& predict) {
  Query& query = options.query.itemsets;
  parser.heading("What to find (without a threshold or --top, --top 20)");
  parser.count("--min-count", query.min_count, 1, "The least count of a frequent pattern");
  parser.number("--min-support", query.min_support, "The least share of the window: 0.01 or 1%");
  parser.choice("--kind", query.kind,
                {{"all", Kind::all}, {"closed", Kind::closed}, {"maximal", Kind::maximal}},
                "Which frequent patterns");
  parser.count("--top", query.top, 1, "Only the N with the highest counts");
  parser.count("--min-length", query.min_length, 0, "Only patterns of at least N items");
  parser.count("--max-length", query.max_length, 1, "Only patterns of at most N items");
  parser.labels("--with", options.with, "Only patterns that hold this item; may repeat");
  parser.labels("--without", options.without, "Treat this item as absent; may repeat");
  if (options.output.subject == Subject::rules) {
    parser.number("--min-confidence", options.query.min_confidence, "The least confidence (0.8)");
    parser.number("--min-lift", options.query.min_lift, "The least lift");
    parser.count("--max-consequents", options.query.max_consequents, 1, "The most items in Y");
  } else if (options.output.subject == Subject::repeats) {
    parser.flag("--predict", predict, "Guess the next symbol, in place of listing repeats");
  }
}

void declare_input(Parser& parser, InputOptions& input, bool music) {
  parser.heading("Input");
  if (input.content == Content::symbols) {
    parser.choice("--format", input.format,
                  {{"words", Format::words},
                   {"sequences", Format::sequences},
                   {"lines", Format::lines},
                   {"chars", Format::chars},
                   {"fasta", Format::fasta},
                   {"spmf", Format::spmf},
                   {"long", Format::long_form}},
                  "The layout");
  } else if (music) {
    parser.choice("--format", input.format, {{"long", Format::long_form}}, "The layout");
  } else {
    parser.choice("--format", input.format,
                  {{"words", Format::words},
                   {"spmf", Format::spmf},
                   {"baskets", Format::baskets},
                   {"onehot", Format::onehot},
                   {"table", Format::table},
                   {"long", Format::long_form}},
                  "The layout");
  }
  parser.text("--item", "COL", input.item, "The column of items, in CSV or JSON Lines");
  if (music) parser.require("--item");
  parser.text("--time", "COL", input.time, "The column of dates, times or Unix times");
  parser.text("--key", "COL", input.key, "Keep one window for each value of this column");
  if (!music) {
    parser.text("--group", "COL", input.group, "Rows that agree here are one record or sequence");
    parser.duration("--gap", input.gap, 1, "A group ends after this long without a row");
  }
  parser.duration("--lateness", input.lateness, 0, "How far time may go back on a pipe (0)");
  parser.choice("--date-order", input.date_order,
                {{"dmy", DateOrder::dmy}, {"mdy", DateOrder::mdy}, {"ymd", DateOrder::ymd}},
                "How to read 01/02/03");
  parser.choice(
      "--time-unit", input.time_unit,
      {{"s", TimeUnit::seconds}, {"ms", TimeUnit::milliseconds}, {"days", TimeUnit::days}},
      "Of times that are numbers");
  parser.choice("--incomplete", input.skip_incomplete, {{"error", false}, {"skip", true}},
                "For a row without its time or group");
  parser.option("--separator", "CHAR", "Between cells, where the text does not tell: ';' or tab",
                [&](const auto& text) { input.separator = parse_separator("--separator", text); });
  parser.option("--skip-lines", "N", "Leave out the first lines, such as a title above baskets",
                [&](const auto& text) { input.skip_lines = parse_count("--skip-lines", text); });
  parser.option(
      "--skip-columns", "N", "Leave out the first cells of each basket, such as its id",
      [&](const auto& text) { input.skip_columns = parse_count("--skip-columns", text); });
  declare_encoding(parser, input.encoding);
}

void declare_music(Parser& parser, CatalogOptions& catalog) {
  declare_catalog(parser, catalog);
  parser.text("--catalog-title", "COL", catalog.title, "Its names for example songs (title)");
  parser.text("--catalog-key", "COL", catalog.key, "Its keys, for --transpose (key)");
  parser.flag("--transpose", catalog.transpose, "Name chords by their degree in the song's key");
  parser.choice("--unknown", catalog.skip_unknown, {{"error", false}, {"skip", true}},
                "For an id that the catalogue lacks");
}

void declare_output(Parser& parser, OutputOptions& output) {
  parser.heading("Output");
  parser.choice("--output", output.format,
                {{"table", OutputFormat::table},
                 {"jsonl", OutputFormat::jsonl},
                 {"csv", OutputFormat::csv},
                 {"fimi", OutputFormat::fimi},
                 {"spmf", OutputFormat::spmf}},
                "The format");
  parser.flag("--summary", output.summary, "One line a report, with the number found");
  if (output.subject != Subject::rules) {
    parser.flag("--changes", output.changes, "Only what entered or left since the last report");
  }
  parser.text("--html", "FILE", output.html, "Also write a page with charts");
  parser.flag("--live", output.live, "Draw each report over the last, on a terminal");
  parser.number("--pace", output.pace, "Live reports a second (5); 0 does not wait");
}

void declare_limits(Parser& parser, ReplayOptions& options) {
  Limits& limits = options.query.itemsets.limits;
  parser.heading("Limits (0 lifts one)");
  parser.count("--max-patterns", limits.max_patterns, 0, "In one report (10000000)");
  parser.option("--max-memory", "SIZE", "For one query, beyond the window (1G)",
                [&](const auto& text) { limits.max_memory = parse_size("--max-memory", text); });
  parser.option("--timeout", "DURATION", "For one report (none)", [&](const auto& text) {
    limits.timeout =
        std::chrono::microseconds(std::min(parse_duration("--timeout", text, 0), kCentury));
  });
  parser.count("--max-keys", options.max_keys, 0, "Windows that --key holds at once (100000)");
}

void declare_state(Parser& parser, ReplayOptions& options) {
  parser.heading("State");
  parser.text("--checkpoint", "STATE", options.checkpoint, "Save as it goes, and at the end");
  parser.duration("--checkpoint-every", options.checkpoint_every, 0, "How often to save (1s)");
  parser.text("--resume", "STATE", options.resume, "Start from there; FILE is what comes next");
  parser.flag("--same-input", options.same_input, "FILE is the saved run's own: skip what it took");
}

}  // namespace

void declare_encoding(Parser& parser, std::string& encoding) {
  parser.text("--encoding", "NAME", encoding, "If not UTF-8: windows-1252, utf-16...");
}

void declare_catalog(Parser& parser, CatalogOptions& catalog) {
  parser.heading("Catalogue");
  parser.text("--catalog", "FILE", catalog.path, "A CSV file of songs");
  parser.require("--catalog");
  parser.text("--catalog-id", "COL", catalog.id, "Its column of ids (id)");
  parser.text("--catalog-melody", "COL", catalog.melody, "Its bars, as in Dm7 G7 | CM7 (melody)");
}

void declare_engine(Parser& parser, unsigned& threads, std::string& simd) {
  parser.count("--threads", threads, 0, "The most threads to use (all)");
  parser.text("--simd", "TARGET", simd, "One that miner info lists (the best)");
}

Command parse_replay(Parser&& parser, Subject subject, bool music, int argc,
                     const char* const* argv) {
  ReplayOptions options;
  options.output.subject = subject;
  options.input.content = subject == Subject::repeats ? Content::symbols : Content::records;
  bool predict = false;
  parser.file(options.input.path);
  if (music) declare_music(parser, options.catalog);
  declare_window(parser, options);
  declare_query(parser, options, predict);
  declare_input(parser, options.input, music);
  declare_output(parser, options.output);
  parser.heading("Engine (these never change the answer)");
  declare_engine(parser, options.query.itemsets.threads, options.query.itemsets.simd);
  parser.choice("--strategy", options.strategy,
                {{"auto", Strategy::automatic},
                 {"remine", Strategy::remine},
                 {"incremental", Strategy::incremental}},
                "From one report to the next");
  declare_limits(parser, options);
  declare_state(parser, options);
  if (auto help = parser.parse(argc, argv)) return PrintText{*help};
  if (predict) options.output.subject = Subject::predictions;
  settle(options, [&](const char* name) { return parser.given(name); });
  return options;
}

}  // namespace miner::app
