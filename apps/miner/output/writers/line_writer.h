// The formats for programs, with one line a pattern: jsonl, csv, fimi and spmf.
//
// A pattern's line is three copies: a head that the whole report shares, the items' spellings, and
// a tail that depends only on the count and the size. Tails are cached, so no number is formatted.
#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "output/console/channel.h"
#include "output/options.h"
#include "output/spellings.h"
#include "output/writers/text_cache.h"
#include "output/writers/writer.h"

namespace miner::app {

class LineWriter final : public Writer {
 public:
  LineWriter(const OutputOptions& options, const Labels& labels, Channel& channel);

  /// Starts a report whose lines come from encode(), and returns what stands above them.
  std::string begin(const Stamp& stamp, Count position, Count size);

  /// Appends the lines of `patterns`, without examples. For any threads at once.
  void encode(std::span<const Pattern> patterns, std::string& bytes);

  void patterns(const Stamp& stamp, Patterns& found) override;
  void summary(const Stamp& stamp, const Summary& summary) override;
  void changes(const Stamp& stamp, const Changes& changes) override;
  void rules(const Stamp& stamp, const Rules& rules) override;
  void predictions(const Stamp& stamp, const Summary& window,
                   std::span<const Prediction> guesses) override;

 private:
  using Tails = TextCache<64>;

  [[nodiscard]] bool is(OutputFormat format) const { return format_ == format; }
  [[nodiscard]] bool has_fields() const { return is(OutputFormat::jsonl) || is(OutputFormat::csv); }

  void write_csv_header();
  void set_head(const Stamp& stamp, Count position);
  [[nodiscard]] std::string heading(const Stamp& stamp, Count position);
  void start_report(const Stamp& stamp, Count position);
  void write_changed(std::span<const Pattern> patterns, bool entered);
  void write_patterns(std::span<const Pattern> patterns, Tails& tails, Buffer& buffer);
  void write_items(std::span<const Item> items, Buffer& buffer);
  char* spell_tail(char* out, Count count) const;
  void write_examples(std::span<const Item> items);
  void write_name(std::string_view name);
  void write_number(Count number);
  void write_number(double number);
  template <typename Number>
  void write_field(std::string_view name, Number number);
  void end_line();

  const OutputOptions& options_;
  const OutputFormat format_;
  const Labels& labels_;
  Channel& channel_;
  Spellings spellings_;
  std::string head_;
  Count size_ = 0;  ///< 0 where counts are not current, and so give no support.
  Tails tails_;
  TextCache<32> measures_;
  std::mutex spare_mutex_;
  std::vector<Tails> spare_tails_;  ///< Each call of encode() borrows one.
  Timestamp time_{};
  std::string time_text_;
};

}  // namespace miner::app
