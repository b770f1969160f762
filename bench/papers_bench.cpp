// papers_bench baskets WINDOW MIN_COUNT
// papers_bench symbols WINDOW MIN_COUNT PATTERNS ITEMS
//
// One setting of a paper's experiment, on one thread. Prints a line of JSON for each method, with
// seconds and bytes of heap, and fails if they disagree. papers.py runs it.
#include <miner/miner.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "apps/miner/generate/quest.h"
#include "paper_baselines.h"
#include "tests/support/heap.h"

namespace miner::bench {
namespace {

constexpr std::size_t kBaskets = 1'000'000;  // D1000K
constexpr std::size_t kSequences = 50'000;

// The papers' methods, and mining anew, take too long for every slide of the stream.
constexpr std::size_t kSlowSlides = 200;

// The mean is taken over this many stretches of the stream.
constexpr std::size_t kSamples = 5;

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void require_equal(Count engine, Count paper) {
  if (engine == paper) return;
  throw std::logic_error("the engine finds " + std::to_string(engine) +
                         " patterns, and the paper's method " + std::to_string(paper));
}

struct Baskets {
  Baskets() {
    app::BasketModel model;
    while (offsets.size() <= kBaskets) {
      const auto basket = model.next();
      items.insert(items.end(), basket.begin(), basket.end());
      offsets.push_back(items.size());
    }
  }

  template <class W>
  double push(W& window, std::size_t begin, std::size_t count) const {
    return seconds_of([&] {
      for (std::size_t i = begin; i < begin + count; ++i) {
        window.push(std::span(items).subspan(offsets[i], offsets[i + 1] - offsets[i]));
      }
    });
  }

  std::vector<Item> items;
  std::vector<std::size_t> offsets{0};
};

// Li et al.'s three phases. Each sample mines the same window, however many slides lead to it.
template <class Make, class Mine>
Count run_phases(const char* method, const Baskets& baskets, std::size_t size, std::size_t slides,
                 Make make, Mine mine) {
  double fill = 0, slide = 0, mining = 0;
  std::size_t fill_bytes = 0, slide_bytes = 0, mining_bytes = 0;
  Count patterns = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const std::size_t begin = (sample + 1) * kBaskets / kSamples - size - slides;
    const std::size_t before = heap::bytes();
    const auto note_peak = [&](std::size_t& most) {
      most = std::max(most, heap::take_peak() - before);
    };
    heap::take_peak();
    auto window = make();
    fill += baskets.push(window, begin, size) / kSamples;
    note_peak(fill_bytes);
    slide += baskets.push(window, begin + size, slides) / static_cast<double>(slides * kSamples);
    note_peak(slide_bytes);
    mining += seconds_of([&] { patterns += mine(window); }) / kSamples;
    note_peak(mining_bytes);
  }
  std::printf(R"({"method":"%s","patterns":%lu,"fill":%g,"slide":%g,"mine":%g,)"
              R"("fill_bytes":%zu,"slide_bytes":%zu,"mine_bytes":%zu})"
              "\n",
              method, patterns / kSamples, fill, slide, mining, fill_bytes, slide_bytes,
              mining_bytes);
  return patterns;
}

void run_baskets(std::size_t size, Count min_count) {
  const Baskets baskets;
  const Count paper = run_phases(
      "FTP-MQS", baskets, size, kSlowSlides, [&] { return ShiftingWindow(size); },
      [&](const ShiftingWindow& window) { return window.mine_itemsets(min_count); });
  const Count engine = run_phases(
      "libminer", baskets, size, size, [&] { return ItemsetWindow({.size = size}); },
      [&](const Window& window) {
        return window.mine({.min_count = min_count, .threads = 1}).size();
      });
  require_equal(engine, paper);
}

// `start(first window)` gives a function that slides by one symbol and returns a number, and
// this returns their sum. Takes `slides` in each sample.
template <class Start>
Count run_slides(const char* method, std::span<const Item> symbols, std::size_t size,
                 std::size_t slides, Start start) {
  double seconds = 0;
  std::size_t bytes = 0;
  Count sum = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const auto stretch = symbols.subspan(sample * ((symbols.size() - size) / kSamples));
    const std::size_t before = heap::bytes();
    heap::take_peak();
    auto slide = start(stretch.first(size));
    seconds += seconds_of([&] {
      for (const Item symbol : stretch.subspan(size, slides)) sum += slide(symbol);
    });
    bytes = std::max(bytes, heap::take_peak() - before);
  }
  const auto steps = static_cast<double>(slides * kSamples);
  std::printf(R"({"method":"%s","patterns":%g,"slide":%g,"bytes":%zu})"
              "\n",
              method, static_cast<double>(sum) / steps, seconds / steps, bytes);
  return sum;
}

void run_symbols(std::size_t size, Count min_count, std::uint32_t pool, std::uint32_t items) {
  app::QuestOptions options = app::kQuestSequences;
  options.patterns = pool;
  options.items = items;
  app::SequenceModel model(options);
  std::vector<Item> symbols;
  for (std::size_t i = 0; i < kSequences; ++i) {
    const auto sequence = model.next();
    symbols.insert(symbols.end(), sequence.begin(), sequence.end());
  }

  const Count paper = run_slides("Re-mining", symbols, size, kSlowSlides, [&](auto first) {
    ShiftingWindow window(size);
    for (const Item& symbol : first) window.push({&symbol, 1});
    return [min_count, window = std::move(window)](Item symbol) mutable {
      window.push({&symbol, 1});
      return window.mine_repeats(min_count);
    };
  });
  const auto filled = [&](std::span<const Item> first) {
    RepeatWindow window({.size = size});
    window.push(first);
    return window;
  };
  const Count engine = run_slides("libminer anew", symbols, size, kSlowSlides, [&](auto first) {
    return [query = Query{.min_count = min_count, .threads = 1},
            window = filled(first)](Item symbol) mutable {
      window.push(symbol);
      return window.mine(query).size();
    };
  });
  require_equal(engine, paper);

  for (const Kind kind : {Kind::maximal, Kind::closed}) {
    const char* method = kind == Kind::maximal ? "I-Maximum" : "I-Closed";
    run_slides(method, symbols, size, (symbols.size() - size) / kSamples, [&](auto first) {
      RepeatWindow window = filled(first);
      StandingQuery standing =
          window.watch({.min_count = min_count, .kind = kind, .threads = 1}, Strategy::incremental);
      standing.changes();
      return [window = std::move(window), standing = std::move(standing)](Item symbol) mutable {
        window.push(symbol);
        return standing.changes().summary.patterns;
      };
    });
  }
}

}  // namespace
}  // namespace miner::bench

int main(int argc, char** argv) try {
  const auto number = [&](int index) { return std::stoul(argv[index]); };
  if (argc == 4 && argv[1] == std::string("baskets")) {
    miner::bench::run_baskets(number(2), number(3));
  } else if (argc == 6 && argv[1] == std::string("symbols")) {
    miner::bench::run_symbols(number(2), number(3), number(4), number(5));
  } else {
    throw std::invalid_argument("run this through ./run papers");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
