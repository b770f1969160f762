// Each feature through the C++ and the C interface. suites/_features.py defines the features.
//
//   interfaces_bench [BENCHMARK OPTIONS] itemsets|repeats FILE FEATURE...
//
// A FEATURE is "ACTION KIND MIN_COUNT TOP MIN_LENGTH MAX_LENGTH WITH WITHOUT SIZE EVERY", with 0
// for what is not set. Case "C++/3" or "C/3" is the feature of that index.
#include <miner/miner_c.h>

#include <memory>
#include <stdexcept>

#include "bench/cases.h"

namespace miner::bench {
namespace {

/// Entry i is a record or one symbol, and has the time i.
struct Stream {
  std::vector<Item> items;
  std::vector<std::size_t> offsets{0};
  std::vector<Time> times;

  Stream(const char* path, bool of_symbols) {
    for (const std::vector<Item>& line : read_records(path)) {
      for (const Item& item : line) {
        items.push_back(item);
        if (of_symbols || &item == &line.back()) {
          times.push_back(static_cast<Time>(times.size()));
          offsets.push_back(items.size());
        }
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return times.size(); }
  [[nodiscard]] std::span<const Item> operator[](std::size_t i) const {
    return {&items[offsets[i]], offsets[i + 1] - offsets[i]};
  }
};

struct Feature {
  std::string action;
  Query query{.threads = 1};
  Count size = 0;
  std::size_t every = 0;

  explicit Feature(const std::string& text) {
    std::string kind;
    Item with = 0;
    Item without = 0;
    std::istringstream(text) >> action >> kind >> query.min_count >> query.top >>
        query.min_length >> query.max_length >> with >> without >> size >> every;
    query.kind = kind_named(kind);
    if (with != 0) query.with = {with};
    if (without != 0) query.without = {without};
  }
};

// ThroughCpp and ThroughC have the same members, and each question returns its answer's size.
template <bool kOfSymbols>
class ThroughCpp {
 public:
  explicit ThroughCpp(WindowOptions options = {}) : window_(options) {}
  explicit ThroughCpp(const std::vector<std::byte>& saved) : window_(Held::load(saved)) {}

  void push(std::span<const Item> entry) {
    if constexpr (kOfSymbols) {
      window_.push(entry[0]);
    } else {
      window_.push(entry);
    }
  }

  void push(const Stream& stream, std::size_t count, bool timed) {
    const auto times = std::span(stream.times).first(timed ? count : 0);
    if constexpr (kOfSymbols) {
      window_.push(std::span(stream.items).first(count), times);
    } else {
      window_.push(RecordBatch{stream.items, std::span(stream.offsets).first(count + 1), times});
    }
  }

  [[nodiscard]] Count size() const { return window_.size(); }
  [[nodiscard]] Count mine(const Query& query) const { return window_.mine(query).size(); }
  [[nodiscard]] Count count(const Query& query) const { return window_.count(query).patterns; }
  [[nodiscard]] Count infer(const Query& query) const {
    if constexpr (kOfSymbols) {
      return window_.predict(query).size();
    } else {
      return window_.rules({query}).size();
    }
  }
  [[nodiscard]] Count count_of(std::span<const Item> items) const {
    return window_.count_of(items);
  }
  [[nodiscard]] Count positions_of(std::span<const Item> items) const {
    return window_.positions_of(items).size();
  }
  [[nodiscard]] std::vector<std::byte> save() const { return window_.save(); }

  void watch(const Query& query) { standing_ = window_.watch(query); }
  Count patterns() { return standing_->patterns().size(); }
  Count changes() {
    const Changes changes = standing_->changes();
    return changes.entered.size() + changes.left.size();
  }

 private:
  using Held = std::conditional_t<kOfSymbols, RepeatWindow, ItemsetWindow>;
  Held window_;
  std::optional<StandingQuery> standing_;
};

// Makes a C call whose last arguments are its result and its error, and owns that result.
template <class Result, auto kFree = miner_free, class Call, class... Arguments>
auto owned(Call call, Arguments... arguments) {
  Result* result = nullptr;
  miner_error error;
  if (call(arguments..., &result, &error) != MINER_OK) throw std::runtime_error(error.message);
  return std::unique_ptr<Result, void (*)(Result*)>(result, [](Result* each) { kFree(each); });
}

// A call that fails unchecked shows as a count that differs from that of C++.
template <bool kOfSymbols>
class ThroughC {
 public:
  using Saved = std::unique_ptr<miner_checkpoint, void (*)(miner_checkpoint*)>;

  explicit ThroughC(WindowOptions options = {})
      : window_(owned<miner_window, miner_window_free>(miner_window_new, kContent, options.size,
                                                       options.span)) {}
  explicit ThroughC(const Saved& saved)
      : window_(owned<miner_window, miner_window_free>(miner_window_load, kContent, saved->bytes,
                                                       saved->size)) {}

  void push(std::span<const Item> entry) {
    kOfSymbols ? miner_push_symbols(window_.get(), entry.data(), nullptr, 1, nullptr)
               : miner_push_record(window_.get(), entry.data(), entry.size(), 0, nullptr);
  }

  void push(const Stream& stream, std::size_t count, bool timed) {
    const Time* times = timed ? stream.times.data() : nullptr;
    kOfSymbols ? miner_push_symbols(window_.get(), stream.items.data(), times, count, nullptr)
               : miner_push_records(window_.get(), stream.items.data(), stream.items.size(),
                                    stream.offsets.data(), times, count, nullptr);
  }

  [[nodiscard]] Count size() const {
    miner_statistics statistics{};
    miner_window_statistics(window_.get(), &statistics, nullptr);
    return statistics.size;
  }
  [[nodiscard]] Count mine(const Query& query) const {
    const miner_query flat = in_c(query);
    return owned<miner_patterns>(miner_mine, window_.get(), &flat)->size;
  }
  [[nodiscard]] Count count(const Query& query) const {
    const miner_query flat = in_c(query);
    miner_summary summary{};
    miner_count(window_.get(), &flat, &summary, nullptr);
    return summary.patterns;
  }
  [[nodiscard]] Count infer(const Query& query) const {
    const miner_query flat = in_c(query);
    return kOfSymbols ? owned<miner_predictions>(miner_predict, window_.get(), &flat)->size
                      : owned<miner_rules>(miner_mine_rules, window_.get(), &flat, 0.8, 0.0)->size;
  }
  [[nodiscard]] Count count_of(std::span<const Item> items) const {
    Count count = 0;
    miner_count_of(window_.get(), items.data(), items.size(), &count, nullptr);
    return count;
  }
  [[nodiscard]] Count positions_of(std::span<const Item> items) const {
    return owned<miner_positions>(miner_positions_of, window_.get(), items.data(), items.size())
        ->size;
  }
  [[nodiscard]] Saved save() const {
    return owned<miner_checkpoint>(miner_window_save, window_.get());
  }

  void watch(const Query& query) {
    const miner_query flat = in_c(query);
    standing_ = owned<miner_standing, miner_standing_free>(miner_watch, window_.get(), &flat,
                                                           MINER_AUTOMATIC);
  }
  Count patterns() { return owned<miner_patterns>(miner_standing_patterns, standing_.get())->size; }
  Count changes() {
    return owned<miner_changes>(miner_standing_changes, standing_.get())->patterns.size;
  }

 private:
  static constexpr std::int32_t kContent = kOfSymbols ? MINER_SYMBOLS : MINER_RECORDS;

  static miner_query in_c(const Query& query) {
    return {.min_count = query.min_count,
            .kind = static_cast<std::int32_t>(query.kind),
            .threads = query.threads,
            .top = query.top,
            .min_length = query.min_length,
            .max_length = query.max_length,
            .with_items = query.with.data(),
            .with_count = query.with.size(),
            .without_items = query.without.data(),
            .without_count = query.without.size()};
  }

  std::unique_ptr<miner_window, void (*)(miner_window*)> window_;
  std::unique_ptr<miner_standing, void (*)(miner_standing*)> standing_{nullptr, nullptr};
};

// The actions that start from an empty window.
template <class Through>
Count replay(const Feature& feature, const Stream& stream) {
  const bool timed = feature.action == "span";
  Count found = 0;
  if (feature.action == "keys") {
    std::vector<Through> windows(feature.size);
    for (std::size_t i = 0; i < stream.size(); ++i) {
      windows[i / feature.every % feature.size].push(stream[i]);
    }
    for (const Through& window : windows) found += window.mine(feature.query);
    return found;
  }
  Through window(timed ? WindowOptions{.span = static_cast<Time>(feature.size)}
                       : WindowOptions{.size = feature.size});
  if (feature.action == "push") {
    for (std::size_t i = 0; i < stream.size(); ++i) window.push(stream[i]);
    return window.size();
  }
  if (feature.action == "batch" || timed) {
    window.push(stream, stream.size(), timed);
    return window.size();
  }
  const auto read = feature.action == "changes" ? &Through::changes : &Through::patterns;
  window.push(stream, feature.size, false);
  window.watch(feature.query);
  found = (window.*read)();
  for (std::size_t i = feature.size; i < 2 * feature.size;) {
    for (const std::size_t end = i + feature.every; i < end; ++i) window.push(stream[i]);
    found += (window.*read)();
  }
  return found;
}

template <class Through>
void add_features(const std::string& prefix, const Stream& stream, std::span<char*> texts) {
  const auto full = std::make_shared<Through>();
  full->push(stream, stream.size(), false);
  const auto saved = std::make_shared<decltype(full->save())>(full->save());
  const auto pair = std::span(stream.items).first(2);
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const Feature feature(texts[index]);
    const Query& query = feature.query;
    const std::string name = prefix + std::to_string(index);
    if (feature.action == "mine") {
      add(name, [=] { return full->mine(query); });
    } else if (feature.action == "count") {
      add(name, [=] { return full->count(query); });
    } else if (feature.action == "rules" || feature.action == "predict") {
      add(name, [=] { return full->infer(query); });
    } else if (feature.action == "count_of") {
      add(name, [=] { return full->count_of(pair); });
    } else if (feature.action == "positions_of") {
      add(name, [=] { return full->positions_of(pair); });
    } else if (feature.action == "save") {
      add(name, [=] { return benchmark::DoNotOptimize(full->save()), full->size(); });
    } else if (feature.action == "load") {
      add(name, [=] { return Through(*saved).size(); });
    } else {
      add(name, [feature, &stream] { return replay<Through>(feature, stream); });
    }
  }
}

template <bool kOfSymbols>
void run(const char* path, std::span<char*> features) {
  const Stream stream(path, kOfSymbols);
  add_features<ThroughCpp<kOfSymbols>>("C++/", stream, features);
  add_features<ThroughC<kOfSymbols>>("C/", stream, features);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace miner::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 4) return 2;
  const auto run =
      std::string(argv[1]) == "repeats" ? miner::bench::run<true> : miner::bench::run<false>;
  run(argv[2], {argv + 3, argv + argc});
}
