#include "input/batches/readers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "input/csv/baskets.h"
#include "input/csv/reader.h"
#include "input/limits.h"
#include "process/note.h"
#include "text/scan.h"

namespace miner::app {
namespace {

/// Gathers a batch for a reader that finds one item at a time.
class BatchBuilder {
 public:
  void add(Item item) { items_.push_back(item); }

  /// Ends a sequence, or a record.
  void close() { offsets_.push_back(items_.size()); }

  /// How many items came since the last close().
  [[nodiscard]] std::size_t open_items() const { return items_.size() - offsets_.back(); }

  void flush(const BatchSink& sink) {
    sink({items_, offsets_});
    items_.clear();
    offsets_.resize(1);
  }

 private:
  std::vector<Item> items_;
  std::vector<std::size_t> offsets_{0};
};

// For formats that can be cut after any character. Empty at the end of the input.
std::string_view take_all(TextSource& source) {
  while (source.text().empty() && source.fill()) {
  }
  const std::string_view text = source.text();
  source.consume(text.size());
  return text;
}

std::size_t character_bytes(char first) {
  return std::max(1, std::countl_one(static_cast<unsigned char>(first)));
}

void read_spmf_line(TextSource& source, std::string_view line, Content content,
                    const SpmfNames& names, Labels& labels, BatchBuilder& batch) {
  const char* const place = line.data();
  bool step_taken = false;
  for (std::string_view word; !(word = take_word(line)).empty();) {
    if (word == "-1" || word == "-2") {
      step_taken = false;
      if (word == "-2" && batch.open_items() > 0) batch.close();
      continue;
    }
    if (!std::all_of(word.begin(), word.end(), is_digit)) {
      throw source.failure_at(place, fmt::format("{} is not an SPMF item, which is a whole number. "
                                                 "For other labels, use --format words.",
                                                 excerpt(word)));
    }
    if (content == Content::symbols && step_taken) {
      throw source.failure_at(place,
                              "two items have no -1 between them, but a repeat has one symbol at "
                              "each step. For plain lines of symbols, use --format sequences.");
    }
    step_taken = true;
    const auto name = names.find(word);
    batch.add(labels.intern(name == names.end() ? word : name->second));
    if (content == Content::records && batch.open_items() > kMaxRecordWidth) {
      throw source.failure_at(place, too_wide(), ExitStatus::limit);
    }
  }
  if (batch.open_items() > 0) batch.close();
}

void read_lines(TextSource& source, Labels& labels, const BatchSink& sink) {
  BatchBuilder batch;
  for (std::string_view text; !(text = source.take_lines()).empty();) {
    while (!text.empty()) {
      const std::string_view line = trim(take_until(text, '\n'));
      if (!line.empty()) batch.add(labels.intern(line));
    }
    batch.flush(sink);
  }
}

/// For formats in which a byte is a symbol: each is looked up once a batch.
class ByteItems {
 public:
  explicit ByteItems(Labels& labels) : labels_(labels) { items_.fill(kUnknown); }

  Item operator[](char byte) {
    Item& item = items_[static_cast<unsigned char>(byte)];
    if (item == kUnknown) [[unlikely]]
      item = labels_.intern({&byte, 1});
    return item;
  }

 private:
  static constexpr Item kUnknown = ~Item{0};

  Labels& labels_;
  std::array<Item, 256> items_;
};

void read_chars(TextSource& source, Labels& labels, const BatchSink& sink) {
  constexpr std::size_t kStart[] = {0};
  std::vector<Item> items;
  for (std::string_view text; !(text = take_all(source)).empty();) {
    ByteItems byte_items(labels);
    items.resize(std::max(items.size(), text.size()));
    Item* next = items.data();
    for (std::size_t index = 0; index < text.size(); ++index) {
      if ((text[index] & 0x80) != 0) {
        const std::size_t size = character_bytes(text[index]);
        *next++ = labels.intern(text.substr(index, size));
        index += size - 1;
      } else if (text[index] != '\n') {
        *next++ = byte_items[text[index]];
      }
    }
    sink({{items.data(), next}, kStart});
  }
}

void read_fasta(TextSource& source, Labels& labels, const BatchSink& sink) {
  std::vector<Item> items;
  std::vector<std::size_t> offsets;
  bool in_remark = false;
  for (std::string_view text; !(text = take_all(source)).empty();) {
    ByteItems byte_items(labels);
    items.resize(std::max(items.size(), text.size()));
    offsets.assign(1, 0);
    Item* next = items.data();
    for (std::size_t index = 0; index < text.size(); ++index) {
      if (in_remark) {
        index = text.find('\n', index);
        if (index == std::string_view::npos) break;
        in_remark = false;
      }
      const char byte = text[index];
      if (is_letter(byte)) [[likely]] {
        *next++ = byte_items[static_cast<char>(byte & ~' ')];
      } else if (byte == '*' || byte == '-' || byte == '.') {
        *next++ = byte_items[byte];
      } else if (byte == '>' || byte == ';') {
        if (byte == '>') offsets.push_back(next - items.data());
        in_remark = true;
      } else if (!is_blank(byte)) {
        throw source.failure_at(
            &text[index],
            fmt::format("{} is not a base or residue. For any text, use --format chars.",
                        excerpt(text.substr(index, character_bytes(byte)))));
      }
    }
    sink({{items.data(), next}, offsets});
  }
}

void read_spmf(TextSource& source, Content content, SpmfNames& names, Labels& labels,
               const BatchSink& sink) {
  constexpr std::string_view kNaming = "@ITEM=";
  BatchBuilder batch;
  for (std::string_view text; !(text = source.take_lines()).empty();) {
    while (!text.empty()) {
      std::string_view line = trim(take_until(text, '\n'));
      if (same_name(line.substr(0, kNaming.size()), kNaming)) {
        line.remove_prefix(kNaming.size());
        const std::string_view number = trim(take_until(line, '='));
        if (!trim(line).empty()) names[std::string(number)] = trim(line);
      } else if (!line.empty() && line[0] != '#' && line[0] != '%' && line[0] != '@') {
        read_spmf_line(source, line, content, names, labels, batch);
      }
    }
    batch.flush(sink);
  }
}

void read_baskets(TextSource& source, const InputOptions& options, Labels& labels,
                  const BatchSink& sink) {
  CsvReader reader(source, find_basket_separator(source, options));
  const std::size_t skipped = options.skip_columns.value_or(0);
  BatchBuilder batch;
  do {
    while (reader.next_at_hand()) {
      for (const std::string_view cell :
           reader.cells().subspan(std::min(skipped, reader.cells().size()))) {
        if (const std::string_view label = trim(cell); !label.empty()) {
          batch.add(labels.intern(label));
        }
      }
      if (batch.open_items() > 0) batch.close();
    }
    batch.flush(sink);
  } while (reader.fill());
}

// Any text can be read as words, so a likelier format is only pointed out.
void suggest_format(TextSource& source, Content content) {
  constexpr std::size_t kBytesLookedAt = 4096;
  while (source.text().empty() && source.fill()) {
  }
  const std::string_view start = trim(source.text().substr(0, kBytesLookedAt));
  std::size_t lines = 0;
  std::size_t with_cells = 0;
  for (std::string_view text = start; !text.empty(); ++lines) {
    const std::string_view line = take_until(text, '\n');
    with_cells += std::ranges::adjacent_find(line, [](char byte, char next) {
                    return (byte == ',' || byte == ';') && !is_blank(next);
                  }) != line.end();
  }
  const char* advice = nullptr;
  if (2 * with_cells > lines) {
    advice = content == Content::records ? "CSV, give --format baskets or --item COL"
                                         : "CSV, give --item COL";
  }
  if (start.starts_with('{')) advice = "JSON Lines, give --item FIELD";
  if (start.starts_with('>') && content == Content::symbols) advice = "FASTA, give --format fasta";
  if (advice != nullptr) {
    print_note(
        fmt::format("{} is read as words between blanks. If it is {}.", source.name(), advice));
  }
}

}  // namespace

void read_batches(TextSource& source, const InputOptions& options, SpmfNames& names, Labels& labels,
                  const BatchSink& sink) {
  source.skip_lines(options.skip_lines.value_or(0));
  switch (options.format) {
    case Format::sequences:
      return read_words(source, LineEnd::ends_sequence, labels, sink);
    case Format::lines:
      return read_lines(source, labels, sink);
    case Format::chars:
      return read_chars(source, labels, sink);
    case Format::fasta:
      return read_fasta(source, labels, sink);
    case Format::spmf:
      return read_spmf(source, options.content, names, labels, sink);
    case Format::baskets:
      return read_baskets(source, options, labels, sink);
    default:
      if (!options.format_given) suggest_format(source, options.content);
      return read_words(source,
                        options.content == Content::records ? LineEnd::ends_record : LineEnd::blank,
                        labels, sink);
  }
}

}  // namespace miner::app
