// The C API: a thin layer over the public C++ API, through which no exception passes.
#include <miner/miner.h>
#include <miner/miner_c.h>

#include <atomic>
#include <cstdlib>
#include <limits>
#include <memory>
#include <type_traits>
#include <utility>

#include "c_api/calls.h"
#include "c_api/flat.h"

struct miner_window {
  std::int32_t content;
  std::shared_ptr<miner::Window> window;
};

struct miner_cancel {
  std::shared_ptr<std::atomic<bool>> raised = std::make_shared<std::atomic<bool>>(false);
};

struct miner_standing {
  std::shared_ptr<const miner::Window> window;
  miner::Query query;
  miner::Strategy strategy;
  miner::StandingQuery standing = window->watch(query, strategy);
  bool delivered_changes = false;
  bool lost_changes = false;  ///< `standing` has moved on from what the caller was given.
};

namespace miner {
namespace {

std::span<const Time> times_if_any(const Time* times, std::size_t count) {
  return {times, times != nullptr ? count : 0};
}

const Window& any_window(const miner_window* handle) { return *given(handle).window; }

ItemsetWindow& itemset_window(const miner_window* handle) {
  require(given(handle).content == MINER_RECORDS, "this call needs a window of MINER_RECORDS");
  return static_cast<ItemsetWindow&>(*handle->window);
}

RepeatWindow& repeat_window(const miner_window* handle) {
  require(given(handle).content == MINER_SYMBOLS, "this call needs a window of MINER_SYMBOLS");
  return static_cast<RepeatWindow&>(*handle->window);
}

// `make(std::type_identity<W>)` returns a W.
template <class Make>
miner_window* new_window(std::int32_t content, Make make) {
  if (content == MINER_RECORDS) {
    return new miner_window{
        content, std::make_shared<ItemsetWindow>(make(std::type_identity<ItemsetWindow>()))};
  }
  require(content == MINER_SYMBOLS, "`content` must be MINER_RECORDS or MINER_SYMBOLS");
  return new miner_window{content,
                          std::make_shared<RepeatWindow>(make(std::type_identity<RepeatWindow>()))};
}

Limits limits_of(const miner_limits& from) {
  const auto limit = [](std::uint64_t value, std::uint64_t usual) -> std::uint64_t {
    if (value == 0) return usual;
    return value >= std::numeric_limits<std::int64_t>::max() ? 0 : value;
  };
  Limits limits;
  limits.max_patterns = limit(from.max_patterns, limits.max_patterns);
  limits.max_memory = limit(from.max_memory, limits.max_memory);
  limits.timeout = std::chrono::nanoseconds(limit(from.timeout_nanoseconds, 0));
  if (from.cancel != nullptr) {
    limits.cancelled = [raised = from.cancel->raised] { return raised->load(); };
  }
  return limits;
}

Query query_of(const miner_query* pointer) {
  static constexpr Kind kKinds[] = {Kind::all, Kind::closed, Kind::maximal};
  const miner_query& from = given(pointer);
  require(from.kind >= MINER_ALL && from.kind <= MINER_MAXIMAL,
          "`kind` must be MINER_ALL, MINER_CLOSED or MINER_MAXIMAL");
  const auto with = array(from.with_items, from.with_count);
  const auto without = array(from.without_items, from.without_count);
  return {.min_count = from.min_count,
          .min_support = from.min_support,
          .kind = kKinds[from.kind],
          .top = from.top,
          .min_length = from.min_length,
          .max_length = from.max_length,
          .with = {with.begin(), with.end()},
          .without = {without.begin(), without.end()},
          .limits = limits_of(from.limits),
          .threads = from.threads,
          .simd = from.simd != nullptr ? from.simd : ""};
}

Strategy strategy_of(std::int32_t strategy) {
  static constexpr Strategy kStrategies[] = {Strategy::automatic, Strategy::remine,
                                             Strategy::incremental};
  require(strategy >= MINER_AUTOMATIC && strategy <= MINER_INCREMENTAL,
          "`strategy` must be MINER_AUTOMATIC, MINER_REMINE or MINER_INCREMENTAL");
  return kStrategies[strategy];
}

}  // namespace
}  // namespace miner

using namespace miner;

const char* miner_version() { return version(); }

void miner_free(void* result) { std::free(result); }

miner_status miner_window_new(int32_t content, uint64_t size, int64_t span, miner_window** window,
                              miner_error* error) {
  return answer(window, error, [&] {
    return new_window(content, [&]<class W>(std::type_identity<W>) {
      return W(WindowOptions{.size = size, .span = span});
    });
  });
}

void miner_window_free(miner_window* window) { delete window; }

miner_status miner_push_record(miner_window* window, const uint32_t* items, size_t width,
                               int64_t time, miner_error* error) {
  return guarded(error, [&] { itemset_window(window).push(array(items, width), time); });
}

miner_status miner_push_records(miner_window* window, const uint32_t* items, size_t item_count,
                                const size_t* offsets, const int64_t* times, size_t records,
                                miner_error* error) {
  return guarded(error, [&] {
    itemset_window(window).push(
        RecordBatch{.items = array(items, item_count),
                    .offsets = array(offsets, records == 0 ? 0 : records + 1),
                    .times = times_if_any(times, records)});
  });
}

miner_status miner_push_symbols(miner_window* window, const uint32_t* symbols, const int64_t* times,
                                size_t count, miner_error* error) {
  return guarded(error, [&] {
    repeat_window(window).push(array(symbols, count), times_if_any(times, count));
  });
}

miner_status miner_push_boundary(miner_window* window, miner_error* error) {
  return guarded(error, [&] { repeat_window(window).boundary(); });
}

miner_status miner_advance(miner_window* window, int64_t now, miner_error* error) {
  return guarded(error, [&] { given(window).window->advance(now); });
}

miner_status miner_window_statistics(const miner_window* window, miner_statistics* statistics,
                                     miner_error* error) {
  return answer(statistics, error, [&] {
    const Statistics now = any_window(window).statistics();
    return miner_statistics{now.position,       now.size,
                            now.distinct_items, now.bytes,
                            now.queries,        static_cast<uint64_t>(now.query_time.count())};
  });
}

miner_status miner_window_save(const miner_window* window, miner_checkpoint** checkpoint,
                               miner_error* error) {
  return answer(checkpoint, error, [&] { return flatten(any_window(window).save()); });
}

miner_status miner_window_load(int32_t content, const uint8_t* bytes, size_t size,
                               miner_window** window, miner_error* error) {
  return answer(window, error, [&] {
    return new_window(content, [&]<class W>(std::type_identity<W>) {
      return W::load(std::as_bytes(array(bytes, size)));
    });
  });
}

miner_status miner_cancel_new(miner_cancel** cancel, miner_error* error) {
  return answer(cancel, error, [] { return new miner_cancel; });
}

void miner_cancel_set(miner_cancel* cancel, int32_t raised) {
  if (cancel != nullptr) *cancel->raised = raised != 0;
}

void miner_cancel_free(miner_cancel* cancel) { delete cancel; }

miner_status miner_mine(const miner_window* window, const miner_query* query,
                        miner_patterns** patterns, miner_error* error) {
  return answer(patterns, error, [&] {
    const Query asked = query_of(query);
    return flatten(any_window(window).mine(asked), asked.limits.max_memory);
  });
}

miner_status miner_count(const miner_window* window, const miner_query* query,
                         miner_summary* summary, miner_error* error) {
  return answer(summary, error, [&] { return flatten(any_window(window).count(query_of(query))); });
}

miner_status miner_count_of(const miner_window* window, const uint32_t* items, size_t length,
                            uint64_t* count, miner_error* error) {
  return answer(count, error, [&] { return any_window(window).count_of(array(items, length)); });
}

miner_status miner_positions_of(const miner_window* window, const uint32_t* items, size_t length,
                                miner_positions** positions, miner_error* error) {
  return answer(positions, error,
                [&] { return flatten(any_window(window).positions_of(array(items, length))); });
}

miner_status miner_mine_rules(const miner_window* window, const miner_query* query,
                              double min_confidence, double min_lift, miner_rules** rules,
                              miner_error* error) {
  return answer(rules, error, [&] {
    const RuleQuery asked{query_of(query), min_confidence, min_lift};
    return flatten(itemset_window(window).rules(asked), asked.itemsets.limits.max_memory);
  });
}

miner_status miner_predict(const miner_window* window, const miner_query* query,
                           miner_predictions** predictions, miner_error* error) {
  return answer(predictions, error,
                [&] { return flatten(repeat_window(window).predict(query_of(query))); });
}

miner_status miner_watch(const miner_window* window, const miner_query* query, int32_t strategy,
                         miner_standing** standing, miner_error* error) {
  return answer(standing, error, [&] {
    return new miner_standing{given(window).window, query_of(query), strategy_of(strategy)};
  });
}

void miner_standing_free(miner_standing* standing) { delete standing; }

miner_status miner_standing_patterns(miner_standing* standing, miner_patterns** patterns,
                                     miner_error* error) {
  return answer(patterns, error, [&] {
    miner_standing& handle = given(standing);
    return flatten(handle.standing.patterns(), handle.query.limits.max_memory);
  });
}

miner_status miner_standing_count(miner_standing* standing, miner_summary* summary,
                                  miner_error* error) {
  return answer(summary, error, [&] { return flatten(given(standing).standing.count()); });
}

miner_status miner_standing_changes(miner_standing* standing, miner_changes** changes,
                                    miner_error* error) {
  return answer(changes, error, [&] {
    miner_standing& handle = given(standing);
    if (handle.lost_changes) {
      handle.standing = handle.window->watch(handle.query, handle.strategy);
      handle.lost_changes = handle.delivered_changes = false;
    }
    const Changes found = handle.standing.changes();
    handle.lost_changes = true;
    miner_changes* flat = flatten(found, handle.query.limits.max_memory);
    handle.lost_changes = false;
    flat->restarted = std::exchange(handle.delivered_changes, true) ? 0 : 1;
    return flat;
  });
}
