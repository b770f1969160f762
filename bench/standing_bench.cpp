// The peer of standing repeats: a suffix array and its LCPs for one window after another.
// Usage: standing_bench FILE WINDOW MIN_COUNT, where each byte of FILE is a symbol.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "bench/suffix_array.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 4) {
    std::fputs("usage: standing_bench FILE WINDOW MIN_COUNT\n", stderr);
    return 2;
  }
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<std::uint8_t> stream(std::istreambuf_iterator<char>(file), {});
  const std::span text(stream);
  const std::size_t window = std::stoull(argv[2]);
  const std::size_t min_count = std::stoull(argv[3]);

  benchmark::RegisterBenchmark("suffix_array", [&](benchmark::State& state) {
    // The windows are spread over the stream, since some stretches sort faster than others.
    constexpr std::size_t kStride = 104'729;
    miner::bench::SuffixArray array;
    array.build(text.last(window));
    state.counters["last_patterns"] =
        static_cast<double>(array.count_repeats(text.last(window), min_count));
    for (std::size_t start = 0; state.KeepRunning(); start += kStride) {
      array.build(text.subspan(start % (text.size() - window + 1), window));
    }
  })->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
}
