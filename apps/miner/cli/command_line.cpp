// The only file that includes CLI11. Only the command that is asked for declares its options, which
// keeps start-up short.
#include "cli/command_line.h"

#include <fmt/core.h>
#include <miner/info.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "cli/help.h"
#include "cli/settle.h"
#include "cli/values.h"
#include "failure.h"
#include "input/text.h"

namespace miner::app {
namespace {

template <class Value>
using Choices = std::vector<std::pair<std::string_view, Value>>;

/// Declares options under headings. Each value is read by cli/values.h, for its messages.
class Parser {
 public:
  Parser(const std::string& command, const char* purpose, const char* examples)
      : app_(purpose, "miner " + command) {
    app_.footer(examples);
    app_.get_formatter()->column_width(28);
  }

  void heading(const char* text) { heading_ = text; }

  void file(std::string& path) {
    app_.add_option("FILE", path, "The input, plain or gzip; - is standard input")
        ->type_name("")
        ->required();
  }

  CLI::Option* option(const char* name, const char* value, const std::string& help,
                      const std::function<void(const std::string&)>& take) {
    const auto take_all = [take](const CLI::results_t& texts) {
      for (const std::string& text : texts) take(text);
      return true;
    };
    return app_.add_option(name, take_all, help)->type_name(value)->group(heading_);
  }

  void flag(const char* name, bool& value, const char* help) {
    app_.add_flag_callback(
            name, [&value] { value = true; }, help)
        ->group(heading_);
  }

  CLI::Option* text(const char* name, const char* what, std::string& value, const char* help) {
    return option(name, what, help, [name, &value](const std::string& text) {
      if (text.empty()) throw Failure(ExitStatus::bad_options, fmt::format("{} is empty", name));
      value = text;
    });
  }

  void labels(const char* name, std::vector<std::string>& values, const char* help) {
    option(name, "ITEM", help, [&values](const std::string& text) {
      values.push_back(text);
    })->take_all();
  }

  template <class Number>
  void count(const char* name, Number& value, std::uint64_t least, const char* help) {
    option(name, "N", help, [name, least, &value](const std::string& text) {
      value =
          static_cast<Number>(parse_count(name, text, least, std::numeric_limits<Number>::max()));
    });
  }

  void number(const char* name, double& value, const char* help) {
    option(name, "F", help, [name, &value](const auto& text) { value = parse_number(name, text); });
  }

  void duration(const char* name, Time& value, Time least, const char* help) {
    option(name, "DURATION", help,
           [name, least, &value](const auto& text) { value = parse_duration(name, text, least); });
  }

  template <class Value>
  void choice(const char* name, Value& value, const Choices<Value>& choices, const char* help) {
    std::string names;
    for (const auto& choice : choices) names.append(names.empty() ? "" : ", ").append(choice.first);
    option(name, "NAME", fmt::format("{}: {}", help, names),
           [=, this, &value](const std::string& text) {
             for (const auto& [spelling, chosen] : choices) {
               if (!same_name(spelling, text)) continue;
               value = chosen;
               return;
             }
             throw Failure(ExitStatus::bad_options,
                           fmt::format("{} in {} takes one of {}; not {}", name, app_.get_name(),
                                       names, excerpt(text)));
           });
  }

  /// Reads the words after argv[0]. Returns the help if that was asked for.
  std::optional<PrintText> parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return PrintText{app_.help()};
    } catch (const CLI::ParseError& error) {
      throw Failure(ExitStatus::bad_options,
                    fmt::format("{}. See {} --help.", error.what(), app_.get_name()));
    }
    return std::nullopt;
  }

  [[nodiscard]] bool given(const std::string& name) const {
    const CLI::Option* option = app_.get_option_no_throw(name);
    return option != nullptr && option->count() > 0;
  }

 private:
  CLI::App app_;
  const char* heading_ = "Options";
};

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
  } else if (options.output.subject == Subject::repeats) {
    parser.flag("--predict", predict, "Guess the next symbol, in place of listing repeats");
  }
}

void declare_encoding(Parser& parser, std::string& encoding) {
  parser.text("--encoding", "NAME", encoding, "If not UTF-8: windows-1252, utf-16...");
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
  parser.text("--item", "COL", input.item, "The column of items, in CSV or JSON Lines")
      ->required(music);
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
  declare_encoding(parser, input.encoding);
}

void declare_catalog(Parser& parser, CatalogOptions& catalog) {
  parser.heading("Catalogue");
  parser.text("--catalog", "FILE", catalog.path, "A CSV file of songs")->required();
  parser.text("--catalog-id", "COL", catalog.id, "Its column of ids (id)");
  parser.text("--catalog-melody", "COL", catalog.melody, "Its bars, as in Dm7 G7 | CM7 (melody)");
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

void declare_engine(Parser& parser, unsigned& threads, std::string& simd) {
  parser.count("--threads", threads, 0, "The most threads to use (all)");
  parser.text("--simd", "TARGET", simd, "One that miner info lists (the best)");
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
  if (auto help = parser.parse(argc, argv)) return *help;
  if (predict) options.output.subject = Subject::predictions;
  settle(options, [&](const char* name) { return parser.given(name); });
  return options;
}

template <class Options>
Command parse_quest(Parser&& parser, const char* count_help, int argc, const char* const* argv) {
  Options options;
  parser.count("--count", options.count, 0, count_help);
  parser.count("--items", options.model.items, 0, "Distinct items");
  parser.count("--patterns", options.model.patterns, 0, "Potential patterns in the pool");
  parser.number("--length", options.model.mean_length, "The mean length of a line");
  parser.number("--pattern-length", options.model.mean_pattern_length, "That of a pattern");
  parser.count("--seed", options.model.seed, 0, "Picks the stream (1)");
  if (auto help = parser.parse(argc, argv)) return *help;
  return options;
}

Command parse_queries(Parser&& parser, int argc, const char* const* argv) {
  GenerateCatalogQueries options;
  parser.count("--count", options.queries.count, 0, "Queries (100000)");
  parser.count("--customers", options.queries.customers, 0, "Distinct customers (1000)");
  parser.number("--rate", options.queries.rate, "Queries a second, on average (1)");
  parser.count("--drift", options.queries.drift, 0, "Queries until another song leads (2000)");
  parser.count("--seed", options.queries.seed, 0, "Picks the stream (1)");
  declare_catalog(parser, options.catalog);
  declare_encoding(parser, options.encoding);
  if (auto help = parser.parse(argc, argv)) return *help;
  return options;
}

bool asks_for_help(std::string_view word) {
  return word == "--help" || word == "-h" || word == "help";
}

Command parse_generate(int argc, const char* const* argv) {
  const std::string stream = argc > 1 ? argv[1] : "";
  const auto parser = [&](const char* purpose) {
    return Parser("generate " + stream, purpose, help::kGenerate);
  };
  if (stream == "baskets") {
    return parse_quest<GenerateBaskets>(parser("Writes baskets by the IBM Quest model."),
                                        "Baskets (100000)", argc - 1, argv + 1);
  }
  if (stream == "symbols") {
    return parse_quest<GenerateSymbols>(parser("Writes sequences by the IBM Quest model."),
                                        "Symbols in all (500000)", argc - 1, argv + 1);
  }
  if (stream == "queries") {
    return parse_queries(parser("Writes drifting requests for songs."), argc - 1, argv + 1);
  }
  if (asks_for_help(stream)) {
    return PrintText{
        fmt::format("Writes a seeded synthetic stream. Each stream has its own --help.\n"
                    "Usage: miner generate baskets|symbols|queries [options]\n\n{}\n",
                    help::kGenerate)};
  }
  throw Failure(ExitStatus::bad_options, "say what to generate: baskets, symbols or queries");
}

Command parse_info(int argc, const char* const* argv) {
  Parser parser("info", "Prints the version, the SIMD targets and the threads.", "");
  PrintInfo info;
  parser.choice("--output", info.format,
                {{"table", OutputFormat::table}, {"jsonl", OutputFormat::jsonl}}, "The format");
  declare_engine(parser, info.threads, info.simd);
  if (auto help = parser.parse(argc, argv)) return *help;
  validate(Query{.min_count = 1, .simd = info.simd});
  return info;
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  const auto replay = [&](Subject subject, const char* purpose, const char* examples) {
    return parse_replay(Parser(command, purpose, examples), subject, command == "music", argc - 1,
                        argv + 1);
  };
  if (command == "itemsets") {
    return replay(Subject::itemsets, "Finds items that come together in records.", help::kItemsets);
  }
  if (command == "repeats") {
    return replay(Subject::repeats, "Finds runs of symbols that repeat.", help::kRepeats);
  }
  if (command == "rules") return replay(Subject::rules, "Finds association rules.", help::kRules);
  if (command == "music") {
    return replay(Subject::itemsets, "Finds chords that come together in the songs asked for.",
                  help::kMusic);
  }
  if (command == "generate") return parse_generate(argc - 1, argv + 1);
  if (command == "info") return parse_info(argc - 1, argv + 1);
  if (command == "--version") return PrintText{fmt::format("miner {}\n", version())};
  if (asks_for_help(command)) return PrintText{help::kOverview};
  throw Failure(
      ExitStatus::bad_options,
      fmt::format(
          "{}: itemsets, repeats, rules, music, generate or info. See miner --help.",
          command.empty() ? "give a command" : excerpt(command) + " is none of the commands"));
}

}  // namespace miner::app
