#include "cli/settle.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "failure.h"
#include "input/source/text_source.h"
#include "text/scan.h"

namespace miner::app {
namespace {

constexpr Count kAssumedTop = 20;

void require(bool holds, std::string_view message) {
  if (!holds) throw Failure(ExitStatus::bad_options, std::string(message));
}

bool named_as(std::string_view path, std::initializer_list<std::string_view> endings) {
  const auto ends_with = [&](std::string_view ending) {
    return path.size() > ending.size() &&
           same_name(path.substr(path.size() - ending.size()), ending);
  };
  if (ends_with(".gz")) path.remove_suffix(3);
  return std::any_of(endings.begin(), endings.end(), ends_with);
}

[[noreturn]] void refuse_unstated_shape(const InputOptions& input, bool json) {
  TextSource source(input.path, input.encoding);
  std::string_view sample = trim(source.sample());
  const char* const choices =
      json ? "  --item FIELD       a line is one item; add --group FIELD to gather lines"
      : input.content == Content::symbols
          ? "  --item COL         a row is one symbol; add --group COL to gather rows into "
            "sequences\n"
            "  --format lines     a whole line is one symbol"
          : "  --item COL         a row is one item; add --group COL to gather rows into records\n"
            "  --format baskets   a row is a record, a cell is an item, and there is no header\n"
            "  --format onehot    a true cell is its column's item\n"
            "  --format table     a cell is the item column=value";
  throw Failure(
      ExitStatus::bad_options,
      fmt::format("{} can be read in several ways. Its first row is {}. Give one of these:",
                  input.path, excerpt(take_until(sample, '\n'))),
      choices);
}

Format implied_format(const InputOptions& input) {
  if (!input.item.empty()) return Format::long_form;
  if (named_as(input.path, {".csv", ".tsv"})) refuse_unstated_shape(input, false);
  if (named_as(input.path, {".jsonl", ".ndjson"})) refuse_unstated_shape(input, true);
  if (named_as(input.path, {".spmf"})) return Format::spmf;
  if (!named_as(input.path, {".fa", ".fasta", ".fna", ".faa", ".ffn", ".fas"}))
    return Format::words;
  require(input.content == Content::symbols,
          "a FASTA file holds symbols, not records; use miner repeats, or give --format");
  return Format::fasta;
}

void settle_input(InputOptions& input, const Given& given) {
  input.format_given = given("--format");
  if (!input.format_given) input.format = implied_format(input);
  require(!input.skip_columns || input.format == Format::baskets,
          "--skip-columns goes with --format baskets");
  if (input.format == Format::long_form) {
    require(!input.item.empty(), "--format long needs --item COL, the column of items");
  } else {
    require(input.item.empty(), "--item goes with --format long; leave out one of the two options");
  }
  if (has_columns(input.format)) return;
  for (const char* option : {"--time", "--group", "--key", "--incomplete"}) {
    if (!given(option)) continue;
    require(false, fmt::format("{} needs an input with columns; add --item COL", option));
  }
  require(input.separator == 0 || input.format == Format::baskets,
          "--separator is for CSV; add --item COL, or a CSV --format");
}

void check_pairs(const Given& given) {
  constexpr std::pair<const char*, const char*> kNeeds[] = {{"--span", "--time"},
                                                            {"--gap", "--time"},
                                                            {"--gap", "--group"},
                                                            {"--lateness", "--time"},
                                                            {"--date-order", "--time"},
                                                            {"--time-unit", "--time"},
                                                            {"--pace", "--live"},
                                                            {"--same-input", "--resume"},
                                                            {"--checkpoint-every", "--checkpoint"},
                                                            {"--catalog-key", "--transpose"}};
  for (const auto& [option, needed] : kNeeds) {
    if (given(option) && !given(needed)) require(false, fmt::format("{} needs {}", option, needed));
  }
  constexpr std::pair<const char*, const char*> kExcludes[] = {
      {"--window", "--span"}, {"--predict", "--changes"}, {"--predict", "--summary"}};
  for (const auto& [one, other] : kExcludes) {
    if (!given(one) || !given(other)) continue;
    require(false, fmt::format("{} and {} do not go together; give one of them", one, other));
  }
}

// Spells an option's item as the format's reader does.
void settle_label(std::string& label, Format format, std::string_view option) {
  if (format != Format::chars || !trim(label).empty()) label = std::string(trim(label));
  if (format != Format::chars && format != Format::fasta) return;
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  require(
      std::count_if(label.begin(), label.end(), starts_character) == 1,
      fmt::format("{} takes one character with this format, not {}; give the option once for each",
                  option, excerpt(label)));
  if (format == Format::fasta && is_letter(label[0])) label[0] = static_cast<char>(label[0] & ~' ');
}

void settle_query(ReplayOptions& options, const Given& given) {
  Query& query = options.query.itemsets;
  require(!given("--min-support") || (query.min_support > 0 && query.min_support <= 1),
          "--min-support is a fraction above 0 and at most 1, as in 0.05 or 5%; for a count, use "
          "--min-count");
  if (query.min_count == 0 && query.min_support == 0 && query.top == 0) {
    options.output.assumed_top = query.top = kAssumedTop;
  }
  for (std::string& label : options.with) settle_label(label, options.input.format, "--with");
  for (std::string& label : options.without) settle_label(label, options.input.format, "--without");
}

bool same_file(const std::string& one, const std::string& other) {
  if (one.empty() || other.empty()) return false;
  struct stat first {};
  struct stat second {};
  return one == other || (stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
                          first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

}  // namespace

void settle(ReplayOptions& options, const Given& given) {
  check_pairs(given);
  require(options.every_time == 0 || given("--time"),
          "--every with a duration needs --time; for a count, give digits alone");
  require(options.catalog.path != "-" || options.input.path != "-",
          "the queries and the catalogue cannot both be standard input");
  for (const auto* kept :
       {&options.input.path, &options.catalog.path, &options.checkpoint, &options.resume}) {
    require(!same_file(options.output.html, *kept),
            "--html would overwrite a file that this run needs; give it another name");
  }
  settle_input(options.input, given);
  settle_query(options, given);

  OutputOptions& output = options.output;
  output.periodic = given("--every");
  output.outlives_reader = !output.html.empty() && options.checkpoint.empty();
  output.timed = given("--time");
  output.keyed = given("--key");
  output.title = options.input.path == "-" ? "standard input" : options.input.path;
}

}  // namespace miner::app
