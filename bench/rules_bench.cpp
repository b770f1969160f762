// Fills a window from records in memory, and collects its rules.
//
//   rules_bench [BENCHMARK OPTIONS] FILE MIN_COUNT MIN_CONFIDENCE MAX_CONSEQUENTS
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
  if (argc != 5) return 2;
  const auto records = bench::read_records(argv[1]);
  RuleQuery query;
  query.itemsets.min_count = std::stoull(argv[2]);
  query.itemsets.threads = 1;
  query.min_confidence = std::stod(argv[3]);
  query.max_consequents = std::stoull(argv[4]);

  bench::add("rules", [&] {
    ItemsetWindow window;
    for (const std::vector<Item>& record : records) window.push(record);
    return window.rules(query).size();
  });
  benchmark::RunSpecifiedBenchmarks();
}
