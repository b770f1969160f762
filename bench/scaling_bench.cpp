// scaling_bench MINER FILE KIND MIN_COUNT CALL KEYS THREADS...
//
// Times one search of a file of words at each number of threads, and prints a line of JSON for
// each. With several KEYS, the lines are dealt out to that many windows, and each task fills and
// mines one. Built with MINER_VIRTUAL_CORES, it prints a recording instead. scaling.py runs both.
#include <miner/miner.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "parallel/tasks.h"
#include "virtual_cores.h"

namespace miner::bench {
namespace {

constexpr int kRuns = 2;

struct Lines {
  std::vector<Item> items;
  std::vector<std::size_t> offsets{0};
};

std::vector<Lines> read_words(const std::string& path, std::size_t keys) {
  std::ifstream file(path);
  if (!file) throw Error(ErrorCode::invalid_input, "cannot open " + path);
  std::vector<Lines> by_key(keys);
  std::unordered_map<std::string, Item> items;
  std::size_t number = 0;
  for (std::string line, word; std::getline(file, line);) {
    Lines& lines = by_key[number++ % keys];
    for (std::istringstream words(line); words >> word;) {
      lines.items.push_back(items.try_emplace(word, items.size()).first->second);
    }
    lines.offsets.push_back(lines.items.size());
  }
  return by_key;
}

template <class W>
W window_of(const Lines& lines) {
  W window;
  if constexpr (std::is_same_v<W, ItemsetWindow>) {
    window.push(RecordBatch{lines.items, lines.offsets});
  } else {
    window.push(lines.items);
  }
  return window;
}

// The answer goes to `kept`, so that the time to free it is not counted.
Count ask(const Window& window, const Query& query, const std::string& call, Patterns& kept) {
  if (call == "count") return window.count(query).patterns;
  if (call == "mine") return (kept = window.mine(query)).size();
  return window.stream(query, [](Pattern) {}).patterns;
}

using Search = std::function<Count(const Query&, Patterns& kept)>;

#ifdef MINER_VIRTUAL_CORES

void report(Query query, unsigned threads, const Search& search) {
  query.limits.cancelled = take_turns;
  Count patterns = 0;
  Recording best;
  double least = 1e9;
  for (int run = 0; run < kRuns; ++run) {
    Patterns kept;
    Recording recording = record_on(threads, [&] { patterns = search(query, kept); });
    double seconds = 0;
    for (const Stretch& stretch : recording) seconds = std::max(seconds, stretch.end);
    if (seconds < least) std::tie(least, best) = std::pair(seconds, std::move(recording));
  }
  std::printf(R"({"threads":%u,"patterns":%lu,"seconds":%g,"stretches":[)", threads, patterns,
              least);
  for (const char* comma = ""; const Stretch& stretch : best) {
    std::printf("%s[%u,%.7f,%.7f]", std::exchange(comma, ","), stretch.core, stretch.begin,
                stretch.end);
  }
  std::puts("]}");
}

#else

void report(Query query, unsigned threads, const Search& search) {
  query.threads = threads;
  Count patterns = 0;
  double least = 1e9;
  for (int run = 0; run < kRuns; ++run) {
    Patterns kept;
    const auto start = std::chrono::steady_clock::now();
    patterns = search(query, kept);
    least = std::min(
        least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf(R"({"threads":%u,"patterns":%lu,"seconds":%g})"
              "\n",
              threads, patterns, least);
}

#endif

template <class W>
void run(const std::vector<std::string>& arguments) {
  const std::string& kind = arguments[2];
  const std::string& call = arguments[4];
  const std::vector<Lines> by_key = read_words(arguments[1], std::stoul(arguments[5]));
  const W only = by_key.size() == 1 ? window_of<W>(by_key[0]) : W();
  const auto search = [&](const Query& query, Patterns& kept) {
    if (by_key.size() == 1) return ask(only, query, call, kept);
    Query serial = query;
    serial.threads = 1;
    std::atomic<Count> patterns = 0;
    parallel_for(usable_threads(query.threads), by_key.size(), [&](std::size_t key) {
      Patterns found;
      patterns += ask(window_of<W>(by_key[key]), serial, call, found);
    });
    return patterns.load();
  };
  const Query query{
      .min_count = std::stoul(arguments[3]),
      .kind = kind == "all" ? Kind::all : (kind == "closed" ? Kind::closed : Kind::maximal),
      .limits = {.max_patterns = 0, .max_memory = std::size_t{4} << 30}};
  for (std::size_t i = 6; i < arguments.size(); ++i)
    report(query, std::stoul(arguments[i]), search);
}

}  // namespace
}  // namespace miner::bench

int main(int argc, char** argv) try {
  using namespace miner;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 7) throw std::invalid_argument("run this through ./run scaling");
  (arguments[0] == "itemsets" ? bench::run<ItemsetWindow> : bench::run<RepeatWindow>)(arguments);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
