// The repeat kernels on each target; or, given FILE and MIN_COUNT, the miner beside a suffix array.
// FILE is one window of 32-bit symbols, with 0 for a boundary, as suites/repeats.py writes it.
#include <benchmark/benchmark.h>
#include <miner/miner.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "bench/cases.h"
#include "bench/suffix_array.h"
#include "kernels/repeats.h"

namespace miner::bench {
namespace {

using kernels::kLineWords;
using kernels::RepeatKernels;
using kernels::Word;

void add_kernels() {
  static constexpr std::size_t kWords = 256;
  static constexpr std::size_t kRow = kLineWords + kWords;
  alignas(kernels::kLineBytes) static std::array<Word, 6 * kRow> in;
  alignas(kernels::kLineBytes) static std::array<Word, 2 * kRow> out;
  std::ranges::generate(in, std::mt19937_64());
  static const kernels::Tile kTile{&in[kRow + kLineWords], kRow, &in[kLineWords], kWords};

  for (const kernels::Target target : kernels::available_targets()) {
    const auto add_kernel = [&](const std::string& name, auto call) {
      add(name + "/" + std::string(name_of(target)), [call, &table = repeat_kernels(target)] {
        call(table);
        return 0;
      });
    };
    add_kernel("shift_and", [](const RepeatKernels& table) {
      table.shift_and(kTile.appear, kTile.appear + kRow, kTile.joined, kWords, &out[kLineWords]);
    });
    add_kernel("count_candidates", [](const RepeatKernels& table) {
      const std::array steps{kernels::TrieStep{.length = 1, .symbol = 0, .candidates = 4}};
      const std::array<std::uint32_t, 4> candidates{0, 1, 2, 3};
      std::array<std::uint32_t, 4> counts{};
      table.count_candidates(steps, candidates.data(), kTile, out.data(), counts.data());
    });
    add_kernel("sort_few",
               [](const RepeatKernels& table) { table.sort_few(in.data(), 16, out.data()); });
  }
}

void add_suffix_array(const std::vector<Item>& symbols, Count min_count) {
  if (std::ranges::max(symbols) > 255) return;
  const std::vector<std::uint8_t> text(symbols.begin(), symbols.end());
  benchmark::RegisterBenchmark("suffix_array", [=](benchmark::State& state) {
    SuffixArray array;
    array.build(text);
    while (state.KeepRunning()) array.build(text);
    state.counters["patterns"] = static_cast<double>(array.count_repeats(text, min_count));
  })->UseRealTime();
}

void add_queries(const RepeatWindow& window, Count min_count) {
  // The symbol of median count.
  const Patterns singles = window.mine({.min_count = min_count, .top = 1'000, .max_length = 1});
  const Item with = singles.empty() ? 0 : singles[singles.size() / 2].items[0];
  const auto add_query = [&](const std::string& name, Query query) {
    query.limits.max_patterns = 0;
    add("count/" + name, [&window, query] { return window.count(query).patterns; });
    add("mine/" + name, [&window, query] { return window.mine(query).size(); });
  };
  for (const auto& [name, kind] : {std::pair<std::string, Kind>("all", Kind::all),
                                   {"closed", Kind::closed},
                                   {"maximal", Kind::maximal}}) {
    for (const unsigned threads : {1, 2}) {
      add_query(name + "/" + std::to_string(threads),
                {.min_count = min_count, .kind = kind, .threads = threads});
    }
    add_query(name + "/with", {.min_count = min_count, .kind = kind, .with = {with}, .threads = 1});
    add_query(name + "/short",
              {.min_count = min_count, .kind = kind, .max_length = 3, .threads = 1});
    if (kind == Kind::maximal) continue;
    for (const Count top : {20, 1'000}) {
      const std::string suffix = "/" + name + "/" + std::to_string(top);
      const Query blind{.kind = kind, .top = top, .threads = 1};
      add("top" + suffix, [&window, blind] { return window.mine(blind).size(); });
      benchmark::RegisterBenchmark(("told" + suffix).c_str(), [&window, blind](auto& state) {
        const Patterns best = window.mine(blind);
        Query told = blind;
        told.min_count = best[best.size() - 1].count;
        while (state.KeepRunning()) benchmark::DoNotOptimize(window.mine(told));
      })->UseRealTime();
    }
  }
  add("predict", [&window] { return window.predict({.top = 5}).size(); });
}

}  // namespace
}  // namespace miner::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  miner::RepeatWindow window;
  if (argc == 3) {
    std::vector<miner::Item> symbols;
    std::ifstream file(argv[1], std::ios::binary);
    for (miner::Item symbol = 0; file.read(reinterpret_cast<char*>(&symbol), sizeof symbol);) {
      symbols.push_back(symbol);
      symbol == 0 ? window.boundary() : window.push(symbol);
    }
    const miner::Count min_count = std::stoull(argv[2]);
    miner::bench::add_suffix_array(symbols, min_count);
    miner::bench::add_queries(window, min_count);
  } else {
    miner::bench::add_kernels();
  }
  benchmark::RunSpecifiedBenchmarks();
}
