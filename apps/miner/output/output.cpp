#include "output/output.h"

#include <unistd.h>

#include <optional>
#include <utility>

#include "failure.h"
#include "output/console/channel.h"
#include "output/console/progress.h"
#include "output/console/terminal.h"
#include "output/page/page.h"
#include "output/stream/streamer.h"
#include "output/writers/line_writer.h"
#include "output/writers/table_writer.h"
#include "process/note.h"

namespace miner::app {
namespace {

constexpr double kSlowestPace = 0.001;

OutputOptions checked(OutputOptions options) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw Failure(ExitStatus::bad_options, message);
  };
  require(!(options.summary && options.changes),
          "--summary and --changes are two kinds of report; give one of them");
  require(options.html.empty() || options.subject != Subject::predictions,
          "--html charts patterns and rules, not predictions; leave it out");
  if (options.live) {
    require(options.format == OutputFormat::table && !options.summary,
            "--live shows a table of patterns; leave out --output and --summary");
    require(options.pace == 0 || options.pace >= kSlowestPace,
            "--pace is in reports a second: give 0.001 or more, or 0 for no wait");
    const auto terminal = terminal_at(STDOUT_FILENO);
    require(terminal && terminal->moves_cursor,
            "--live needs a terminal; leave it out to print each report below the last");
  }
  return options;
}

}  // namespace

struct Output::Parts {
  Parts(OutputOptions given, const Labels& labels, Threads& threads)
      : options(checked(std::move(given))),
        progress(options.subject == Subject::itemsets || options.subject == Subject::rules
                     ? "records"
                     : "symbols"),
        channel(options.live ? nullptr : &progress, options.outlives_reader) {
    if (!options.html.empty()) page.emplace(options, labels);
    if (options.format == OutputFormat::table) {
      writer = std::make_unique<TableWriter>(options, labels, channel);
      return;
    }
    auto line_writer = std::make_unique<LineWriter>(options, labels, channel, threads);
    if (!page && !options.examples) streamer.emplace(labels, *line_writer, channel, threads);
    writer = std::move(line_writer);
    if (options.assumed_top != 0) print_note(assumed_top_note(options.assumed_top));
  }

  const OutputOptions options;
  Progress progress;
  Channel channel;
  std::optional<Page> page;
  std::unique_ptr<Writer> writer;
  std::optional<Streamer> streamer;
};

Output::Output(OutputOptions options, const Labels& labels, Threads& threads)
    : parts_(std::make_unique<Parts>(std::move(options), labels, threads)) {}

Output::~Output() = default;

void Output::patterns(const Stamp& stamp, Patterns& found) {
  parts_->writer->patterns(stamp, found);
  parts_->channel.commit();
}

bool Output::streams() const { return parts_->streamer.has_value(); }

void Output::stream(const Stamp& stamp, const Window& window, const Query& query) {
  if (auto& streamer = parts_->streamer) streamer->report(stamp, window, query);
  parts_->channel.commit();
}

void Output::summary(const Stamp& stamp, const Summary& summary) {
  parts_->writer->summary(stamp, summary);
  parts_->channel.commit();
}

void Output::changes(const Stamp& stamp, const Changes& changes) {
  if (!changes.entered.empty() || !changes.left.empty()) parts_->writer->changes(stamp, changes);
  parts_->channel.commit();
}

void Output::rules(const Stamp& stamp, const Rules& rules) {
  parts_->writer->rules(stamp, rules);
  parts_->channel.commit();
}

void Output::predictions(const Stamp& stamp, const Summary& window,
                         std::span<const Prediction> guesses) {
  parts_->writer->predictions(stamp, window, guesses);
  parts_->channel.commit();
}

void Output::chart(const Stamp& stamp, const Patterns& found) {
  if (auto& page = parts_->page) page->add(stamp, found);
}

void Output::chart(const Stamp& stamp, const Rules& rules) {
  if (auto& page = parts_->page) page->add(stamp, rules);
}

void Output::chart_again(const Stamp& last, Time every, Count times) {
  if (auto& page = parts_->page) page->repeat(last, std::chrono::microseconds(every), times);
}

void Output::progress(Count position, std::uint64_t done, std::uint64_t total) {
  parts_->progress.note(position, done, total);
}

void Output::flush() { parts_->channel.flush(); }

void Output::finish() {
  parts_->channel.commit();  // A CSV header is due even if no report was.
  parts_->channel.finish();
  if (const auto& page = parts_->page) page->write();
}

}  // namespace miner::app
