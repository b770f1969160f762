// What the Google Benchmark programs share: reading their inputs, and timing a function.
#pragma once

#include <benchmark/benchmark.h>
#include <miner/miner.h>

#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace miner::bench {

/// The records of a file that holds numbered items, a record a line.
inline std::vector<std::vector<Item>> read_records(const char* path) {
  std::vector<std::vector<Item>> records;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream items(line);
    records.emplace_back(std::istream_iterator<Item>(items), std::istream_iterator<Item>());
  }
  return records;
}

inline Kind kind_named(const std::string& name) {
  return name == "all" ? Kind::all : name == "closed" ? Kind::closed : Kind::maximal;
}

/// Times `work`, and reports what it returns as the counter "patterns".
template <class Work>
void add(const std::string& name, Work work) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
  benchmark::RegisterBenchmark(name.c_str(), [work](benchmark::State& state) {
    Count patterns = 0;
    while (state.KeepRunning()) patterns = work();
    state.counters["patterns"] = static_cast<double>(patterns);
  })->UseRealTime();
}

}  // namespace miner::bench
