// Pushing onto full windows of many sizes, and the memory that they hold.
#include <benchmark/benchmark.h>
#include <miner/miner.h>

#include <vector>

#include "apps/miner/generate/quest.h"

namespace miner {
namespace {

constexpr std::size_t kRecords = 1 << 18;

// About as many items, and as long, as the baskets of the retail data set.
constexpr app::QuestOptions kRetailLike{16'470, 20'000, 10.3, 4};

struct Records {
  explicit Records(const app::QuestOptions& model) {
    for (app::BasketModel baskets(model); offsets.size() <= kRecords;
         offsets.push_back(items.size())) {
      const auto record = baskets.next();
      items.insert(items.end(), record.begin(), record.end());
    }
  }

  std::vector<Item> items;
  std::vector<std::size_t> offsets{0};
};

void push_records(benchmark::State& state, const app::QuestOptions& model, bool as_batch) {
  const Records records(model);
  const RecordBatch batch{.items = records.items, .offsets = records.offsets};
  ItemsetWindow window({.size = static_cast<Count>(state.range())});
  while (window.position() < window.options().size) window.push(batch);
  for ([[maybe_unused]] auto round : state) {
    if (as_batch) window.push(batch);
    for (std::size_t i = 0; !as_batch && i < kRecords; ++i) {
      window.push(batch.items.subspan(batch.offsets[i], batch.offsets[i + 1] - batch.offsets[i]));
    }
  }
  state.SetItemsProcessed(state.iterations() * std::int64_t{kRecords});
  state.counters["bytes"] = static_cast<double>(window.statistics().bytes);
}

void push_symbols(benchmark::State& state, bool as_batch) {
  const std::vector<Item> symbols = Records(app::kQuestSequences).items;
  RepeatWindow window({.size = static_cast<Count>(state.range())});
  while (window.position() < window.options().size) window.push(symbols);
  for ([[maybe_unused]] auto round : state) {
    if (as_batch) window.push(symbols);
    for (std::size_t i = 0; !as_batch && i < symbols.size(); ++i) window.push(symbols[i]);
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(symbols.size()));
  state.counters["bytes"] = static_cast<double>(window.statistics().bytes);
}

BENCHMARK_CAPTURE(push_records, T5I4, app::kQuestBaskets, false)
    ->Arg(1000)
    ->Arg(20'000)
    ->Arg(1'000'000)
    ->Arg(10'000'000);
BENCHMARK_CAPTURE(push_records, T5I4_batch, app::kQuestBaskets, true)
    ->Arg(1000)
    ->Arg(20'000)
    ->Arg(10'000'000);
BENCHMARK_CAPTURE(push_records, retail_like, kRetailLike, false)->Arg(1'000'000);
BENCHMARK_CAPTURE(push_symbols, single, false)->Arg(3000)->Arg(10'000'000);
BENCHMARK_CAPTURE(push_symbols, batch, true)->Arg(3000)->Arg(10'000'000);

}  // namespace
}  // namespace miner
