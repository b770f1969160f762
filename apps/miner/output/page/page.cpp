#include "output/page/page.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <unordered_map>

#include "failure.h"
#include "output/leaders.h"
#include "text/spell.h"

namespace miner::app {
namespace {

// The build turns page.html into one string literal.
constexpr std::string_view kTemplate =
#include "page_html.inc"
    ;
constexpr std::string_view kDataMark = "{{data}}";

constexpr std::size_t kLatestRows = 2000;
constexpr std::size_t kSampleRows = 300;
constexpr std::size_t kMostSamples = 256;  // Of one key. Keys share four times as many.
constexpr std::size_t kMostKeys = 64;
constexpr std::size_t kItemsShown = 50;

[[noreturn]] void fail_to_write(const std::string& path, int error) {
  throw Failure(ExitStatus::bad_input,
                fmt::format("cannot write the page {}: {}; give --html another path", path,
                            std::generic_category().message(error)));
}

// A comma goes before each element but the first.
std::string& next_element(std::string& json) { return json.back() == '[' ? json : json += ','; }

}  // namespace

Page::Page(const OutputOptions& options, const Labels& labels)
    : options_(options), spellings_(labels, json_string, ",") {
  // An older page stays until the new one is whole, so this only looks.
  const std::filesystem::path path(options.html);
  std::error_code ignored;
  if (is_directory(path, ignored)) fail_to_write(options.html, EISDIR);
  const auto target = exists(path, ignored) ? path : path.parent_path() / ".";
  if (access(target.c_str(), W_OK) != 0) fail_to_write(options.html, errno);
}

void Page::sample_latest(Series& series) const {
  if (series.reports == 0 || (series.reports - 1) % series.stride != 0) return;
  const Report& latest = series.latest;
  Report& sample = series.samples.emplace_back(Report{latest.summary, latest.time, {}});
  sample.rows.reserve(std::min(latest.rows.size(), kSampleRows));
  for (const Row& row : std::span(latest.rows).first(std::min(latest.rows.size(), kSampleRows))) {
    sample.rows.push_back({row.pattern, row.count, {}});
  }

  if (series.samples.size() < std::min(kMostSamples, 4 * kMostSamples / series_.size())) return;
  const std::size_t kept = (series.samples.size() + 1) / 2;
  for (std::size_t index = 1; index < kept; ++index) {
    series.samples[index] = std::move(series.samples[2 * index]);
  }
  series.samples.resize(kept);
  series.stride *= 2;
}

std::vector<Page::Row>* Page::start_report(const Stamp& stamp, const Summary& summary) {
  const std::string_view key = options_.keyed ? stamp.key : "";
  if (series_.size() == kMostKeys && !series_.contains(key)) {
    keys_left_out_ = true;
    return nullptr;
  }
  Series& series = series_[std::string(key)];
  sample_latest(series);
  ++series.reports;
  series.latest = {summary, stamp.time, {}};
  spellings_.refresh();
  return &series.latest.rows;
}

void Page::add_items(std::string& json, std::string_view name, std::span<const Item> items) {
  const std::size_t shown = std::min(items.size(), kItemsShown);
  json += json.empty() ? "\"" : ",\"";
  spellings_.write(items.first(shown), json.append(name).append("\":["));
  if (shown < items.size()) json += fmt::format(",\"… {} more\"", grouped(items.size() - shown));
  json += ']';
  if (shown == items.size()) return;
  // Long patterns that start alike must not pass for one.
  std::string rest;
  spellings_.write(items.subspan(shown), rest);
  json += fmt::format(R"(,"{}Rest":"{:x}")", name, std::hash<std::string>()(rest));
}

void Page::add(const Stamp& stamp, const Patterns& found) {
  std::vector<Row>* rows = start_report(stamp, found.summary());
  if (rows == nullptr) return;
  for (const Pattern& pattern : leading_patterns(found, kLatestRows, options_.order)) {
    Row& row = rows->emplace_back(Row{.count = pattern.count});
    add_items(row.pattern, "items", pattern.items);
    row.details = fmt::format("\"length\":{}", pattern.items.size());
    if (!options_.examples) continue;
    row.details += ",\"examples\":[";
    for (const std::string& example : options_.examples(pattern.items)) {
      next_element(row.details) += json_string(example);
    }
    row.details += ']';
  }
}

void Page::add(const Stamp& stamp, const Rules& rules) {
  std::vector<Row>* rows = start_report(stamp, rules.summary());
  if (rows == nullptr) return;
  for (const std::size_t index : leading_rules(rules, kLatestRows)) {
    const Rule rule = rules[index];
    Row& row = rows->emplace_back(Row{.count = rule.count});
    add_items(row.pattern, "items", rule.antecedents);
    add_items(row.pattern, "consequents", rule.consequents);
    row.details = fmt::format(R"("confidence":{},"lift":{})", rule.confidence, rule.lift);
  }
}

void Page::repeat(const Stamp& last, std::chrono::microseconds every, Count times) {
  const auto found = series_.find(options_.keyed ? last.key : "");
  if (found == series_.end()) return;
  for (Series& series = found->second; times != 0;) {
    sample_latest(series);
    const Count to_next_sample =
        std::min(times, series.stride - (series.reports - 1) % series.stride);
    series.reports += to_next_sample;
    times -= to_next_sample;
    if (last.time) series.latest.time = *last.time - static_cast<Time>(times) * every;
  }
}

std::string Page::data() const {
  std::unordered_map<std::string_view, std::size_t> numbers;
  std::string patterns = "[";
  std::string json = "[";
  const auto add_report = [&](const Report& report) {
    next_element(json) += fmt::format(
        R"({{"position":{},"size":{},"minCount":{},"total":{},"time":{},"rows":[)",
        report.summary.position, report.summary.size, report.summary.min_count,
        report.summary.patterns, report.time ? json_string(iso_time(*report.time)) : "null");
    for (const Row& row : report.rows) {
      const auto [number, added] = numbers.try_emplace(row.pattern, numbers.size());
      if (added) next_element(patterns) += '{' + row.pattern + '}';
      next_element(json) += fmt::format("[{},{}", number->second, row.count);
      json += row.details.empty() ? "]" : ",{" + row.details + "}]";
    }
    json += "]}";
  };
  for (const auto& [key, series] : series_) {
    next_element(json) +=
        fmt::format(R"({{"key":{},"made":{},"reports":[)", json_string(key), series.reports);
    for (const Report& sample : series.samples) add_report(sample);
    add_report(series.latest);
    json += "]}";
  }
  const char* subject = options_.subject == Subject::rules     ? "rules"
                        : options_.subject == Subject::repeats ? "repeats"
                                                               : "itemsets";
  return fmt::format(R"({{"title":{},"subject":"{}","assumedTop":{},"keyed":{},"keysLeftOut":{},)"
                     R"("patterns":{}],"series":{}]}})",
                     json_string(options_.title), subject, options_.assumed_top, options_.keyed,
                     keys_left_out_, patterns, json);
}

void Page::write() const {
  const std::size_t mark = kTemplate.find(kDataMark);
  std::string html(kTemplate.substr(0, mark));
  // With no < in the data, no label can end the script element that holds it.
  for (const char character : data()) character == '<' ? html += "\\u003c" : html += character;
  html += kTemplate.substr(mark + kDataMark.size());

  std::ofstream file(options_.html, std::ios::binary);
  file << html;
  file.close();
  if (!file) fail_to_write(options_.html, errno);
}

}  // namespace miner::app
