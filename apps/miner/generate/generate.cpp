#include "generate/generate.h"

#include <fmt/compile.h>

#include <chrono>
#include <numeric>
#include <utility>
#include <vector>

#include "failure.h"
#include "output/console/channel.h"
#include "text/spell.h"

namespace miner::app {
namespace {

constexpr std::size_t kNumberBytes = 16;

void require_within(const char* option, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw Failure(ExitStatus::bad_options,
                fmt::format("{} must be from {} to {}, not {}", option, least, most, value));
}

const QuestOptions& checked(const QuestOptions& model) {
  require_within("--items", model.items, 1, 4e9);
  require_within("--patterns", model.patterns, 1, 1e6);
  require_within("--length", model.mean_length, 1, 1e5);
  require_within("--pattern-length", model.mean_pattern_length, 1, 100);
  return model;
}

void write_line(std::span<const std::uint32_t> items, Channel& channel) {
  char* out = channel.reserve(items.size() * kNumberBytes);
  for (const std::uint32_t item : items) out = fmt::format_to(out, FMT_COMPILE("{} "), item);
  out[-1] = '\n';
  channel.advance(out);
  channel.commit();
}

// Ids are join keys, so they are quoted where need be and otherwise kept exactly.
std::string id_cell(const std::string& id) {
  if (id.find_first_of("\",;\t\r\n") == std::string::npos) return id;
  std::string cell = "\"";
  for (const char character : id) cell.append(character == '"' ? 2 : 1, character);
  return cell + '"';
}

/// A chart of songs, asked for by Zipf's law. As it drifts, a random song jumps to the top and
/// those that it passes each move down a place.
class SongChart {
 public:
  SongChart(std::size_t songs, Random& random) : random_(random), songs_(songs) {
    std::iota(songs_.begin(), songs_.end(), std::size_t{0});
    for (std::size_t place = 0; place < songs; ++place) {
      std::swap(songs_[place], songs_[random_.below(place + 1)]);
      places_.add((std::uint64_t{1} << 40) / (place + 1));
    }
  }

  std::size_t pick() { return songs_[places_.pick(random_)]; }

  void drift() {
    if (songs_.size() == 1) return;
    const auto hit =
        songs_.begin() + 1 + static_cast<std::ptrdiff_t>(random_.below(songs_.size() - 1));
    std::rotate(songs_.begin(), hit, hit + 1);
  }

 private:
  Random& random_;
  std::vector<std::size_t> songs_;
  WeightedChoice places_;
};

}  // namespace

void generate(const GenerateBaskets& options) {
  BasketModel model(checked(options.model));
  Channel channel;
  for (std::uint64_t made = 0; made < options.count; ++made) write_line(model.next(), channel);
  channel.finish();
}

void generate(const GenerateSymbols& options) {
  SequenceModel model(checked(options.model));
  Channel channel;
  for (std::uint64_t wanted = options.count; wanted != 0;) {
    auto sequence = model.next();
    sequence = sequence.first(std::min<std::uint64_t>(sequence.size(), wanted));
    write_line(sequence, channel);
    wanted -= sequence.size();
  }
  channel.finish();
}

void generate(const GenerateQueries& options, std::span<const std::string> ids) {
  using namespace std::chrono;
  require_within("--customers", options.customers, 1, 4e9);
  require_within("--rate", options.rate, 1e-4, 1e6);
  if (ids.empty()) throw Failure(ExitStatus::bad_input, "the catalogue has no songs to ask for");

  Random random(options.seed);
  SongChart chart(ids.size(), random);
  const auto mean_gap = static_cast<__int128_t>(1e6 / options.rate);
  Timestamp time = sys_days(2024y / January / 1);
  Channel channel;
  channel.append("time,customer,id\n");
  for (std::uint64_t made = 0; made < options.count; ++made) {
    if (options.drift != 0 && made != 0 && made % options.drift == 0) chart.drift();
    const std::uint64_t customer = 1 + random.below(options.customers);
    channel.append(fmt::format(FMT_COMPILE("{},{},{}\n"), iso_time(floor<seconds>(time)), customer,
                               id_cell(ids[chart.pick()])));
    channel.commit();
    time += microseconds(
        static_cast<std::int64_t>((mean_gap * random.exponential() + kFixedOne / 2) / kFixedOne));
  }
  channel.commit();
  channel.finish();
}

}  // namespace miner::app
