// The aligned table for people. Numbers come first and text last, so that no label moves a column.
// On a terminal a report fits the screen and says what it left out; elsewhere it is whole.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "output/console/channel.h"
#include "output/console/terminal.h"
#include "output/options.h"
#include "output/spellings.h"
#include "output/writers/writer.h"

namespace miner::app {

/// What is said of OutputOptions::assumed_top.
std::string assumed_top_note(Count top);

class TableWriter final : public Writer {
 public:
  TableWriter(const OutputOptions& options, const Labels& labels, Channel& channel);

  void patterns(const Stamp& stamp, Patterns& found) override;
  void summary(const Stamp& stamp, const Summary& summary) override;
  void changes(const Stamp& stamp, const Changes& changes) override;
  void rules(const Stamp& stamp, const Rules& rules) override;
  void predictions(const Stamp& stamp, const Summary& window,
                   std::span<const Prediction> guesses) override;

 private:
  enum class Style { plain, heading, faint, entered, left };

  /// The widths of a report's columns of patterns. An absent column has 0.
  struct Layout {
    Count size = 0;
    Count highest_count = 0;
    std::size_t count = 0;
    std::size_t pattern = 0;  ///< Set where examples follow.
  };

  /// Writes the heading, and returns how many rows there is room for.
  std::size_t open(const Stamp& stamp, const Summary& summary, std::string_view contents);
  void close(std::size_t rows_left_out);
  void write_note();
  void wait_for_frame();

  void widen(Layout& layout, std::span<const Pattern> rows);
  void write_header(const Layout& layout);
  void write_rows(const Layout& layout, std::span<const Pattern> rows, Style style);
  void add_items(std::span<const Item> items, std::string& text);
  void write_line(std::string_view text, Style style = Style::plain);

  const OutputOptions& options_;
  Channel& channel_;
  Spellings spellings_;
  std::optional<Terminal> terminal_;
  bool first_ = true;
  std::size_t lines_ = 0;  ///< Written since the heading, which the next live frame draws over.
  std::chrono::steady_clock::time_point frame_due_{};
  std::string line_;
};

}  // namespace miner::app
