// Fills a window from records in memory, and collects its rules.
//
//   rules_bench [BENCHMARK OPTIONS] FILE MIN_COUNT MIN_CONFIDENCE
//
// FILE holds numbered items, a record a line.
#include <benchmark/benchmark.h>
#include <miner/miner.h>

#include <string>
#include <vector>

#include "bench/cases.h"

int main(int argc, char** argv) {
  using namespace miner;
  benchmark::Initialize(&argc, argv);
  if (argc != 4) return 2;
  const auto records = bench::read_records(argv[1]);
  RuleQuery query;
  query.itemsets.min_count = std::stoull(argv[2]);
  query.itemsets.threads = 1;
  query.min_confidence = std::stod(argv[3]);

  benchmark::RegisterBenchmark("rules", [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      ItemsetWindow window;
      for (const std::vector<Item>& record : records) window.push(record);
      const Rules rules = window.rules(query);
      std::size_t single = 0;
      for (std::size_t i = 0; i < rules.size(); ++i) single += rules[i].consequents.size() == 1;
      state.counters["rules"] = static_cast<double>(rules.size());
      state.counters["one_consequent"] = static_cast<double>(single);
    }
  })->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
}
