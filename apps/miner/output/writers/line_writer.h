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
#include "process/threads.h"

namespace miner::app {

class LineWriter final : public Writer {
 public:
  LineWriter(const OutputOptions& options, const Labels& labels, Channel& channel,
             Threads& threads);

  /// Starts a report whose lines come from the next two, and returns what stands above them.
  std::string begin(const Stamp& stamp, Count position, Count size);

  void lines(std::span<const Pattern> patterns) { write_patterns(pen_, patterns); }

  /// The same to `bytes`, and without examples. For any threads at once.
  void encode(std::span<const Pattern> patterns, std::string& bytes);

  void patterns(const Stamp& stamp, Patterns& found) override;
  void summary(const Stamp& stamp, const Summary& summary) override;
  void changes(const Stamp& stamp, const Changes& changes) override;
  void rules(const Stamp& stamp, const Rules& rules) override;
  void predictions(const Stamp& stamp, const Summary& window,
                   std::span<const Prediction> guesses) override;

 private:
  /// What one thread needs to write lines.
  struct Caches {
    TextCache<64> tails;
    TextCache<32> measures;
  };

  struct Pen {
    Buffer& out;
    Caches& caches;
  };

  [[nodiscard]] bool is(OutputFormat format) const { return format_ == format; }
  [[nodiscard]] bool has_fields() const { return is(OutputFormat::jsonl) || is(OutputFormat::csv); }

  void write_csv_header();
  void set_head(const Stamp& stamp, Count position);
  [[nodiscard]] std::string heading(const Stamp& stamp, Count position);
  void start_report(const Stamp& stamp, Count position);
  void write_changed(std::span<const Pattern> patterns, bool entered);
  char* spell_tail(char* out, Count count) const;
  void write_examples(std::span<const Item> items);

  /// Calls `write(Pen)` with one that appends to `bytes`. For any threads at once, as are the rest.
  template <class Write>
  void with_spare_pen(std::string& bytes, Write write);
  void write_patterns(Pen pen, std::span<const Pattern> patterns);
  void write_rules(Pen pen, const Rules& rules, std::size_t begin, std::size_t end);
  void write_items(Pen pen, std::span<const Item> items);
  void write_name(Pen pen, std::string_view name) const;
  static void write_number(Pen pen, Count number);
  void write_number(Pen pen, double number) const;
  template <typename Number>
  void write_field(Pen pen, std::string_view name, Number number) const;
  void end_line(Pen pen) const;

  const OutputOptions& options_;
  const OutputFormat format_;
  const Labels& labels_;
  Channel& channel_;
  Threads& threads_;
  Spellings spellings_;
  std::string head_;
  Count size_ = 0;  ///< 0 where counts are not current, and so give no support.
  Caches caches_;
  Pen pen_{channel_, caches_};
  std::mutex spare_mutex_;
  std::vector<Caches> spare_caches_;
  Timestamp time_{};
  std::string time_text_;
};

}  // namespace miner::app
