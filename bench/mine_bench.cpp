// `mine` on a filled window.
//
//   mine_bench [BENCHMARK OPTIONS] [FILE [QUERY...]]
//
// FILE holds numbered items, a record a line; the default is the setting of Li et al. A QUERY is
// "KIND MIN_COUNT TOP THREADS", with 0 for what is not set.
#include <benchmark/benchmark.h>
#include <miner/miner.h>

#include <sstream>
#include <string>
#include <vector>

#include "apps/miner/generate/quest.h"
#include "bench/cases.h"

namespace miner {
namespace {

ItemsetWindow read_window(const char* path) {
  ItemsetWindow window;
  for (const std::vector<Item>& record : bench::read_records(path)) window.push(record);
  return window;
}

ItemsetWindow generate_window() {
  ItemsetWindow window;
  for (app::BasketModel baskets; window.size() < 20'000;) window.push(baskets.next());
  return window;
}

Query parse_query(const std::string& text) {
  Query query;
  std::string kind;
  std::istringstream(text) >> kind >> query.min_count >> query.top >> query.threads;
  query.kind = bench::kind_named(kind);
  return query;
}

// The least `max_memory` under which the query runs, to within 1%.
double memory_needed(const ItemsetWindow& window, Query query) {
  std::size_t enough = query.limits.max_memory;
  for (std::size_t too_little = 0; enough - too_little > enough / 100;) {
    query.limits.max_memory = too_little + (enough - too_little) / 2;
    try {
      benchmark::DoNotOptimize(window.mine(query));
      enough = query.limits.max_memory;
    } catch (const Error&) {
      too_little = query.limits.max_memory;
    }
  }
  return static_cast<double>(enough);
}

}  // namespace
}  // namespace miner

int main(int argc, char** argv) {
  using namespace miner;
  benchmark::Initialize(&argc, argv);
  const bool generated = argc == 1;
  const ItemsetWindow window = generated ? generate_window() : read_window(argv[1]);
  std::vector<std::string> queries{"all 20 0 1",  "all 20 0 2",  "closed 20 0 1", "maximal 20 0 1",
                                   "all 400 0 1", "all 400 0 2", "all 200 0 1",   "all 200 0 2"};
  if (argc > 2) queries.assign(argv + 2, argv + argc);
  for (const std::string& text : queries) {
    benchmark::RegisterBenchmark(
        text.c_str(),
        [&, query = parse_query(text)](benchmark::State& state) {
          Patterns found;
          for ([[maybe_unused]] auto round : state) found = window.mine(query);
          state.counters["patterns"] = static_cast<double>(found.size());
          state.counters["last_count"] =
              found.empty() ? 0 : static_cast<double>(found[found.size() - 1].count);
          if (generated) state.counters["bytes"] = memory_needed(window, query);
        })
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}
