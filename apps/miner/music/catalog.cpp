#include "music/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "input/csv/table.h"
#include "input/limits.h"
#include "music/chords.h"
#include "process/interrupt.h"

namespace miner::app {
namespace {

std::vector<Item> chord_sets(std::string_view melody, std::optional<int> tonic, Labels& labels) {
  std::vector<Item> items;
  while (!melody.empty()) {
    const std::string label = chord_set(take_until(melody, '|'), tonic);
    if (!label.empty()) items.push_back(labels.intern(label));
  }
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

}  // namespace

Catalog::Catalog(const CatalogOptions& options, const std::string& encoding, Labels& labels) {
  std::vector<ColumnName> wanted{{"--catalog-id", options.id},
                                 {"--catalog-melody", options.melody}};
  if (options.transpose) wanted.push_back({"--catalog-key", options.key});
  if (!options.title.empty()) wanted.push_back({"--catalog-title", options.title});
  TextSource source(options.path, encoding);
  source.bytes().on_wait(stop_if_interrupted);
  CsvTable table(source, find_named_header(source, 0, wanted, /*may_have_title=*/false),
                 /*header_is_no_row=*/true);
  const auto column = [&](std::string_view name) {
    return table.header().find(name).value_or(table.header().names.size());
  };
  const std::size_t ids = column(options.id);
  const std::size_t melodies = column(options.melody);
  const std::size_t keys = column(options.key);
  const std::size_t titles = column(options.title.empty() ? "title" : options.title);

  while (table.next()) {
    const auto fail = [&](const std::string& message, ExitStatus status = ExitStatus::bad_input) {
      throw source.failure_at(table.place(), message, status);
    };
    const std::string_view id = table.cell(ids);
    if (id.empty()) fail("this song has no id. Give it one, or remove the row.");
    const auto tonic = options.transpose ? tonic_of(table.cell(keys)) : std::nullopt;
    if (options.transpose && !tonic) {
      fail(
          fmt::format("{} is not a key such as C, Bb or F#m. Correct it, or leave out --transpose.",
                      excerpt(table.cell(keys))));
    }
    const Song song{std::string(table.cell(titles).empty() ? id : table.cell(titles)),
                    chord_sets(table.cell(melodies), tonic, labels)};
    if (song.melody.size() > kMaxRecordWidth) fail(too_wide(), ExitStatus::limit);
    const auto [held, added] = songs_.emplace(labels.intern(id), song);
    if (added) ids_.emplace_back(id);
    if (held->second.melody != song.melody) {
      fail(fmt::format("the id {} has another melody above. Keep one of them.", excerpt(id)));
    }
  }
}

std::span<const Item> Catalog::melody(Item id) const {
  const auto song = songs_.find(id);
  return song == songs_.end() ? std::span<const Item>() : song->second.melody;
}

void Catalog::mark(Marks& marks) const {
  for (const auto& [id, song] : songs_) {
    marks.add(id);
    marks.add(song.melody);
  }
}

}  // namespace miner::app
