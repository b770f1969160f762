// Picks the command. Only that one declares its options, which keeps start-up short.
#include "cli/command_line.h"

#include <fmt/core.h>
#include <miner/info.h>

#include "cli/help.h"
#include "cli/parser.h"
#include "cli/replay_options.h"
#include "failure.h"
#include "text/scan.h"

namespace miner::app {
namespace {

template <class Options>
Command parse_quest(Parser&& parser, const char* count_help, int argc, const char* const* argv) {
  Options options;
  parser.count("--count", options.count, 0, count_help);
  parser.count("--items", options.model.items, 0, "Distinct items");
  parser.count("--patterns", options.model.patterns, 0, "Potential patterns in the pool");
  parser.number("--length", options.model.mean_length, "The mean length of a line");
  parser.number("--pattern-length", options.model.mean_pattern_length, "That of a pattern");
  parser.count("--seed", options.model.seed, 0, "Picks the stream (1)");
  if (auto help = parser.parse(argc, argv)) return PrintText{*help};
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
  if (auto help = parser.parse(argc, argv)) return PrintText{*help};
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
  if (auto help = parser.parse(argc, argv)) return PrintText{*help};
  Query any_query;
  any_query.min_count = 1;
  any_query.simd = info.simd;
  validate(any_query);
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
