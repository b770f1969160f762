// service_bench ingest | deadlines | soak
//
// What a host relies on: the pace of ingest beside a query thread, how soon a query can be ended,
// and flat memory. Prints a line of JSON for each case. suites/service.py runs it.
#include <miner/miner.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "apps/miner/generate/quest.h"

namespace miner::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Records = std::vector<std::vector<Item>>;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Records baskets(std::size_t count, const app::QuestOptions& options = app::kQuestBaskets) {
  app::BasketModel model(options);
  Records records(count);
  for (auto& record : records) {
    const auto basket = model.next();
    record.assign(basket.begin(), basket.end());
  }
  return records;
}

std::vector<Item> symbols(std::size_t count,
                          const app::QuestOptions& options = app::kQuestSequences) {
  app::SequenceModel model(options);
  std::vector<Item> stream;
  while (stream.size() < count) {
    const auto sequence = model.next();
    stream.insert(stream.end(), sequence.begin(), sequence.end());
  }
  return stream;
}

// Pushes one at a time, alone and then beside a thread that calls `query` without pause. The two
// take turns, so that a machine's moods fall on both.
template <class W, class Stream>
void time_ingest(const char* name, W& window, const Stream& stream,
                 const std::function<void()>& query) {
  constexpr int kTurns = 3;
  std::vector<double> rates[2];
  std::vector<float> waits[2];
  std::atomic<Count> queries = 0;
  for (const auto& entry : stream) window.push(entry);
  for (int turn = 0; turn < 2 * kTurns; ++turn) {
    const int beside = turn % 2;
    waits[beside].resize(waits[beside].size() + stream.size());
    float* wait = &waits[beside].back() + 1 - stream.size();
    const std::jthread reader([&](const std::stop_token& stop) {
      for (; beside != 0 && !stop.stop_requested(); ++queries) query();
    });
    auto start = Clock::now();
    for (const auto& entry : stream) {
      window.push(entry);
      const auto end = Clock::now();
      *wait++ = std::chrono::duration<float>(end - std::exchange(start, end)).count();
    }
    double pushes = 0;
    for (start = Clock::now(); seconds_since(start) < 0.1; pushes += stream.size()) {
      for (const auto& entry : stream) window.push(entry);
    }
    rates[beside].push_back(pushes / seconds_since(start));
  }
  const auto quantile = [](auto& values, double share) -> double {
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
    std::nth_element(values.begin(), at, values.end());
    return *at;
  };
  std::printf(
      R"({"name":"%s","alone":%g,"beside":%g,"wait_alone":%g,"wait_beside":%g,"queries":%lu})"
      "\n",
      name, quantile(rates[0], 0.5), quantile(rates[1], 0.5), quantile(waits[0], 0.9999),
      quantile(waits[1], 0.9999), queries.load());
}

template <class W, class Stream>
void time_ingest(const char* name, const Stream& stream, Count size, Count min_count) {
  const Query query{.min_count = min_count, .kind = Kind::closed, .threads = 1};
  W window({.size = size});
  time_ingest((name + std::string(", mine")).c_str(), window, stream,
              [&] { static_cast<void>(window.mine(query)); });
  StandingQuery standing = window.watch(query);
  time_ingest((name + std::string(", standing")).c_str(), window, stream,
              [&] { standing.changes(); });
}

void ingest() {
  const Records records = baskets(1'000'000);
  time_ingest<ItemsetWindow>("T5.I4, window 20,000", records, 20'000, 20);
  time_ingest<ItemsetWindow>("T5.I4, window 1,000,000", records, 1'000'000, 1000);
  const Records varied = baskets(1'000'000, {1'000'000, 200'000, 5, 4});
  time_ingest<ItemsetWindow>("300,000 items, window 500,000", varied, 500'000, 50);
  time_ingest<ItemsetWindow>("the same with no item frequent", varied, 500'000, 5000);
  const std::vector<Item> stream = symbols(1'000'000);
  time_ingest<RepeatWindow>("100 symbols, window 3,000", stream, 3000, 30);
  time_ingest<RepeatWindow>("100 symbols, window 1,000,000", stream, 1'000'000, 100);
}

// The longest that a cancellation could have gone unheeded: between two polls, or from the last
// one to the return. A query that is still running after a while is cancelled.
void time_polls(const char* window, const char* question, Query query,
                const std::function<void(const Query&)>& ask) {
  constexpr double kLongEnough = 1.0;
  const auto start = Clock::now();
  auto last = start;
  double longest = 0;
  double longest_at = 0;
  const auto poll = [&] {
    const double gap = seconds_since(last);
    last = Clock::now();
    const double elapsed = std::chrono::duration<double>(last - start).count();
    if (gap > longest) std::tie(longest, longest_at) = std::pair(gap, elapsed - gap);
    return elapsed > kLongEnough;
  };
  query.threads = 1;
  query.limits.cancelled = poll;
  const char* outcome = "answer";
  try {
    ask(query);
  } catch (const Error& error) {
    outcome = error.code() == ErrorCode::cancelled ? "cancelled" : "limit";
  }
  poll();
  std::printf(R"({"window":"%s","question":"%s","outcome":"%s","seconds":%g,"longest":%g,"at":%g})"
              "\n",
              window, question, outcome, seconds_since(start), longest, longest_at);
}

template <class W>
void time_polls(const char* name, const W& window, Count min_count) {
  // The answers are kept, since freeing one is the caller's time.
  Patterns found;
  const auto mine = [&](const Query& query) { found = window.mine(query); };
  for (const auto& [kind, word] :
       {std::pair(Kind::all, "all"), {Kind::closed, "closed"}, {Kind::maximal, "maximal"}}) {
    found = {};
    time_polls(name, word, {.min_count = min_count, .kind = kind}, mine);
  }
  found = {};
  time_polls(name, "top", {.top = 1'000'000}, mine);
  std::optional<StandingQuery> standing;
  time_polls(name, "standing", {.min_count = min_count, .kind = Kind::closed},
             [&](const Query& query) {
               standing.emplace(window.watch(query, Strategy::incremental)).changes();
             });
  if constexpr (std::is_same_v<W, ItemsetWindow>) {
    std::optional<Rules> rules;
    time_polls(name, "rules", {.min_count = min_count},
               [&](const Query& query) { rules = window.rules({query}); });
  } else {
    time_polls(name, "predict", {.min_count = min_count},
               [&](const Query& query) { static_cast<void>(window.predict(query)); });
  }
}

void deadlines() {
  const auto of_records = [](const char* name, const Records& records, Count min_count) {
    ItemsetWindow window;
    for (const auto& record : records) window.push(record);
    time_polls(name, window, min_count);
  };
  of_records("2,000,000 sparse records", baskets(2'000'000, {10'000, 2000, 10, 4}), 50);
  of_records("200,000 dense records", baskets(200'000, {60, 50, 40, 4}), 2000);
  of_records("100 records of 20,000 items", baskets(100, {100'000, 20'000, 20'000, 4}), 2);

  const auto of_symbols = [](const char* name, const std::vector<Item>& stream, Count min_count) {
    RepeatWindow window;
    window.push(stream);
    time_polls(name, window, min_count);
  };
  of_symbols("10,000,000 symbols of 4", symbols(10'000'000, {4, 1000, 10, 4}), 5);
  std::vector<Item> periodic(5'000'000);
  for (std::size_t i = 0; i < periodic.size(); ++i) periodic[i] = i % 7;
  of_symbols("5,000,000 periodic symbols", periodic, 4'990'000 / 7);
}

std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// Each item is in use for a short while and never returns, with a standing query and a search
// along the way.
template <class W>
void soak(const char* name) {
  constexpr Count kEvents = 1'000'000'000;
  constexpr Count kReadEvery = 1'000'000;
  constexpr Count kBurst = 100;
  W window({.size = 20'000});
  const Query query{.min_count = 5, .kind = Kind::closed, .threads = 1};
  StandingQuery standing = window.watch(query, Strategy::incremental);
  std::size_t early = 0;
  const auto start = Clock::now();
  for (Count event = 1; event <= kEvents; ++event) {
    const auto item = static_cast<Item>(event / 64 * 8 + event % 8);
    if constexpr (std::is_same_v<W, ItemsetWindow>) {
      window.push({item, item ^ 1});
    } else {
      window.push(item);
    }
    if (event % kReadEvery >= kBurst) continue;
    const Count patterns = standing.changes().summary.patterns;
    if (event % kReadEvery == 0 && patterns != window.count(query).patterns) {
      throw std::logic_error("the standing query and the search disagree");
    }
    if (event == kEvents / 100) early = resident_bytes();
  }
  std::printf(R"({"name":"%s","events":%lu,"seconds":%g,"early":%zu,"late":%zu})"
              "\n",
              name, kEvents, seconds_since(start), early, resident_bytes());
}

}  // namespace
}  // namespace miner::bench

int main(int argc, char** argv) {
  using namespace miner;
  const std::string part = argc == 2 ? argv[1] : "";
  if (part == "ingest") {
    bench::ingest();
  } else if (part == "deadlines") {
    bench::deadlines();
  } else if (part == "soak") {
    bench::soak<ItemsetWindow>("records");
    bench::soak<RepeatWindow>("symbols");
  } else {
    std::fputs("usage: service_bench ingest | deadlines | soak\n", stderr);
    return 2;
  }
}
