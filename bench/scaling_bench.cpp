// scaling_bench MINER FILE KIND MIN_COUNT CALL KEYS THREADS...
//
// Times one search of a file of words at each number of threads, and prints a line of JSON for
// each. With several KEYS, the lines are dealt out to that many windows, and each task fills and
// mines one. Built with MINER_VIRTUAL_CORES, it runs on imagined cores. scaling.py runs both.
#include <miner/miner.h>

#include <atomic>
#include <charconv>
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

void spell(std::span<const Pattern> patterns, std::string& bytes) {
  constexpr std::size_t kMostDigits = 20;
  for (const Pattern& pattern : patterns) {
    const std::size_t used = bytes.size();
    bytes.resize(used + (pattern.items.size() + 1) * (kMostDigits + 1));
    char* out = bytes.data() + used;
    for (const Item item : pattern.items) {
      out = std::to_chars(out, out + kMostDigits, item).ptr;
      *out++ = ' ';
    }
    out = std::to_chars(out, out + kMostDigits, pattern.count).ptr;
    *out++ = '\n';
    bytes.resize(out - bytes.data());
  }
}

// The answer goes to `kept`, so that the time to free it is not counted.
Count ask(const Window& window, const Query& query, const std::string& call, Patterns& kept) {
  if (call == "count") return window.count(query).patterns;
  if (call == "mine") return (kept = window.mine(query)).size();
  if (call == "print") return window.stream(query, spell, [](std::string_view) {}).patterns;
  return window.stream(query, [](Pattern) {}).patterns;
}

using Search = std::function<Count(const Query&, Patterns& kept)>;

#ifdef MINER_VIRTUAL_CORES

Recording record(unsigned threads, Query& query, const std::function<void()>& search) {
  query.limits.cancelled = take_turns;
  return record_on(threads, search);
}

#else

// Just one stretch, for the whole search.
Recording record(unsigned threads, Query& query, const std::function<void()>& search) {
  query.threads = threads;
  const auto start = std::chrono::steady_clock::now();
  search();
  return {{0, 0, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()}};
}

#endif

void report(Query query, unsigned threads, const Search& search) {
  Count patterns = 0;
  Patterns kept;
  const Recording recording = record(threads, query, [&] { patterns = search(query, kept); });
  std::printf(R"({"threads":%u,"patterns":%lu,"stretches":[)", threads, patterns);
  for (const char* comma = ""; const auto& [core, begin, end] : recording) {
    std::printf("%s[%u,%.7f,%.7f]", std::exchange(comma, ","), core, begin, end);
  }
  std::puts("]}");
}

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
