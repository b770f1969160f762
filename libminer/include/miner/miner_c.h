// libminer for C, and for hosts such as Go, Rust and Java. The C++ headers define the meanings.
//
// Conventions:
// - A call that can fail returns a miner_status, and describes a failure in `error` unless that is
//   null. It then leaves its handles usable, and sets a result that it would allocate to null.
// - A zeroed struct holds the defaults. No call keeps a pointer to the caller's memory, and none
//   calls back.
// - A result is one block of flat arrays. Read it in place, from any threads, for as long as you
//   like; then give it to miner_free(). Every function that frees takes null.
// - One thread at a time may change a window. Meanwhile any threads may make the calls that take
//   it as const. One thread at a time may use a standing query.
#pragma once

#include <miner/export.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t miner_status;
enum {
  MINER_OK = 0,
  MINER_INVALID_OPTIONS = 1,  ///< Also a null argument, or a call meant for the other window.
  MINER_INVALID_INPUT = 2,
  MINER_INPUT_TOO_LARGE = 3,
  MINER_TOO_MANY_PATTERNS = 4,
  MINER_OUT_OF_MEMORY = 5,
  MINER_TIMEOUT = 6,
  MINER_CANCELLED = 7,
  MINER_SYSTEM_ERROR = 8,  ///< Such as a thread that could not be started.
};

typedef struct miner_error {
  char message[512];  ///< The cause and the way out, ending in a zero byte.
} miner_error;

/// Such as "0.1.0".
MINER_API const char* miner_version(void);

MINER_API void miner_free(void* result);

// Windows

typedef struct miner_window miner_window;

/// What a window holds: records, mined for itemsets, or symbols, mined for repeats.
enum { MINER_RECORDS = 0, MINER_SYMBOLS = 1 };

/// Keeps the last `size` entries, and those with a time in (now - span, now]. 0 is no bound.
MINER_API miner_status miner_window_new(int32_t content, uint64_t size, int64_t span,
                                        miner_window** window, miner_error* error);
MINER_API void miner_window_free(miner_window* window);

/// A window without a span ignores times, and a batch may then give null for them.
MINER_API miner_status miner_push_record(miner_window* window, const uint32_t* items, size_t width,
                                         int64_t time, miner_error* error);

/// Record i is items[offsets[i]] up to items[offsets[i + 1]]. A malformed batch is refused whole.
MINER_API miner_status miner_push_records(miner_window* window, const uint32_t* items,
                                          size_t item_count, const size_t* offsets,
                                          const int64_t* times, size_t records, miner_error* error);

MINER_API miner_status miner_push_symbols(miner_window* window, const uint32_t* symbols,
                                          const int64_t* times, size_t count, miner_error* error);

/// Ends a sequence of symbols.
MINER_API miner_status miner_push_boundary(miner_window* window, miner_error* error);

/// Moves time on without a push.
MINER_API miner_status miner_advance(miner_window* window, int64_t now, miner_error* error);

typedef struct miner_statistics {
  uint64_t position;
  uint64_t size;
  uint64_t distinct_items;
  uint64_t bytes;
  uint64_t queries;
  uint64_t query_nanoseconds;
} miner_statistics;

MINER_API miner_status miner_window_statistics(const miner_window* window,
                                               miner_statistics* statistics, miner_error* error);

// Checkpoints

typedef struct miner_checkpoint {
  size_t size;
  const uint8_t* bytes;
} miner_checkpoint;

MINER_API miner_status miner_window_save(const miner_window* window, miner_checkpoint** checkpoint,
                                         miner_error* error);
MINER_API miner_status miner_window_load(int32_t content, const uint8_t* bytes, size_t size,
                                         miner_window** window, miner_error* error);

// Queries

/// A flag that any thread may raise to end the queries that name it. They keep it alive.
typedef struct miner_cancel miner_cancel;

MINER_API miner_status miner_cancel_new(miner_cancel** cancel, miner_error* error);
MINER_API void miner_cancel_set(miner_cancel* cancel, int32_t raised);
MINER_API void miner_cancel_free(miner_cancel* cancel);

#define MINER_UNLIMITED UINT64_MAX

/// 0 is the default, and MINER_UNLIMITED lifts a limit.
typedef struct miner_limits {
  uint64_t max_patterns;         ///< 10,000,000 by default.
  uint64_t max_memory;           ///< In bytes, with the flat result; 1 GiB by default.
  uint64_t timeout_nanoseconds;  ///< None by default.
  const miner_cancel* cancel;
} miner_limits;

enum { MINER_ALL = 0, MINER_CLOSED = 1, MINER_MAXIMAL = 2 };

/// Give `min_count`, `min_support` or `top`.
typedef struct miner_query {
  uint64_t min_count;
  double min_support;
  int32_t kind;
  uint32_t threads;
  uint64_t top;
  size_t min_length;
  size_t max_length;
  const uint32_t* with_items;
  size_t with_count;
  const uint32_t* without_items;
  size_t without_count;
  const char* simd;
  miner_limits limits;
} miner_query;

typedef struct miner_summary {
  uint64_t position;
  uint64_t size;
  uint64_t min_count;
  uint64_t patterns;
} miner_summary;

/// Pattern i of `size` is items[offsets[i]] up to items[offsets[i + 1]], and occurs counts[i]
/// times.
typedef struct miner_patterns {
  miner_summary summary;
  size_t size;
  const size_t* offsets;
  const uint32_t* items;
  const uint64_t* counts;
} miner_patterns;

MINER_API miner_status miner_mine(const miner_window* window, const miner_query* query,
                                  miner_patterns** patterns, miner_error* error);

/// Counts the patterns, and stores none.
MINER_API miner_status miner_count(const miner_window* window, const miner_query* query,
                                   miner_summary* summary, miner_error* error);

/// The count of one pattern, frequent or not.
MINER_API miner_status miner_count_of(const miner_window* window, const uint32_t* items,
                                      size_t length, uint64_t* count, miner_error* error);

typedef struct miner_positions {
  size_t size;
  const uint64_t* positions;
} miner_positions;

/// The positions behind that count, ascending.
MINER_API miner_status miner_positions_of(const miner_window* window, const uint32_t* items,
                                          size_t length, miner_positions** positions,
                                          miner_error* error);

typedef struct miner_rule_measures {
  uint64_t count;
  double support;
  double confidence;
  double lift;
  double leverage;
  double conviction;
} miner_rule_measures;

/// Rule i of `size` has the antecedents items[offsets[2i]] up to items[offsets[2i + 1]], and the
/// consequents from there up to items[offsets[2i + 2]].
typedef struct miner_rules {
  miner_summary summary;
  size_t size;
  const size_t* offsets;
  const uint32_t* items;
  const miner_rule_measures* measures;
} miner_rules;

MINER_API miner_status miner_mine_rules(const miner_window* window, const miner_query* query,
                                        double min_confidence, double min_lift, miner_rules** rules,
                                        miner_error* error);

typedef struct miner_prediction {
  uint32_t symbol;
  uint64_t count;
  uint64_t context_length;
  uint64_t context_count;
} miner_prediction;

typedef struct miner_predictions {
  size_t size;
  const miner_prediction* guesses;
} miner_predictions;

/// Guesses the next symbol, best first.
MINER_API miner_status miner_predict(const miner_window* window, const miner_query* query,
                                     miner_predictions** predictions, miner_error* error);

// Standing queries

/// It may outlive its window's handle.
typedef struct miner_standing miner_standing;

enum { MINER_AUTOMATIC = 0, MINER_REMINE = 1, MINER_INCREMENTAL = 2 };

MINER_API miner_status miner_watch(const miner_window* window, const miner_query* query,
                                   int32_t strategy, miner_standing** standing, miner_error* error);
MINER_API void miner_standing_free(miner_standing* standing);

/// The current patterns, in rank order.
MINER_API miner_status miner_standing_patterns(miner_standing* standing, miner_patterns** patterns,
                                               miner_error* error);
MINER_API miner_status miner_standing_count(miner_standing* standing, miner_summary* summary,
                                            miner_error* error);

typedef struct miner_changes {
  /// Set where these are changes from nothing, so drop the patterns that you hold: at the first
  /// read, and after a read whose changes there was no memory to hand over.
  int32_t restarted;
  size_t entered;  ///< So many of `patterns` have entered. Those after them have left.
  miner_patterns patterns;
} miner_changes;

/// What entered and left since the last successful call of this.
MINER_API miner_status miner_standing_changes(miner_standing* standing, miner_changes** changes,
                                              miner_error* error);

#ifdef __cplusplus
}
#endif
