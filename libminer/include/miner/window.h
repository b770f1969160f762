// The two windows.
//
// Threads: one thread at a time may change a window (push, boundary, advance). Meanwhile any number
// of threads may call its const members. Each such call answers for one moment of the stream, and
// holds up the pusher only while it notes which blocks of the ring that moment covers.
#pragma once

#include <miner/patterns.h>
#include <miner/query.h>
#include <miner/rules.h>
#include <miner/standing.h>
#include <miner/types.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace miner {

/// What a window keeps. With neither, it keeps everything; with both, what both keep.
struct WindowOptions {
  /// The last `size` records or symbols.
  Count size = 0;

  /// Those with a time in (now − span, now]. Every push then needs a time.
  Time span = 0;

  friend bool operator==(const WindowOptions&, const WindowOptions&) = default;
};

struct Statistics {
  Count position = 0;
  Count size = 0;
  Count distinct_items = 0;
  std::size_t bytes = 0;                   ///< Held by the window, without its standing queries.
  Count queries = 0;                       ///< Searches of the whole window, failed ones too.
  std::chrono::nanoseconds query_time{0};  ///< The time that they took.
};

/// What the two windows share. A window moves, but is not copied.
class MINER_API Window {
 public:
  class State;

  /// Finds the patterns. With `top` they come in rank order; otherwise in an order that is fixed by
  /// the window's content and the query.
  [[nodiscard]] Patterns mine(const Query& query) const;

  /// Counts them, and stores none.
  [[nodiscard]] Summary count(const Query& query) const;

  /// Gives them to `visit` in mine()'s order, in memory that does not grow with their number.
  /// `visit` runs on one of the query's threads at a time, and its argument lasts for that call.
  /// The answer is whole only if this returns; what `visit` throws is passed on.
  Summary stream(const Query& query, const std::function<void(Pattern)>& visit) const;

  /// Likewise for an answer that is printed or sent, with the encoding spread over the threads:
  /// `encode` runs on several at once, on batches in no fixed order. `write` gets their bytes in
  /// mine()'s order, on one thread at a time.
  Summary stream(const Query& query, const Encode& encode, const Write& write) const;

  /// Registers a standing query. A window carries any number.
  [[nodiscard]] StandingQuery watch(Query query, Strategy strategy = Strategy::automatic) const;

  /// The count of one non-empty pattern, frequent or not.
  [[nodiscard]] Count count_of(std::span<const Item> pattern) const;

  /// The positions behind that count, ascending: of each record that holds the itemset, or of the
  /// last symbol of each occurrence of the repeat. The first record or symbol ever is position 1.
  [[nodiscard]] std::vector<Count> positions_of(std::span<const Item> pattern) const;

  /// Moves time on without a push, and drops what is then too old. Time may not go back.
  void advance(Time now);

  [[nodiscard]] WindowOptions options() const;
  [[nodiscard]] Count size() const;
  [[nodiscard]] Count position() const;

  /// The latest time given, if any. A window without a span ignores times.
  [[nodiscard]] std::optional<Time> now() const;

  /// The distinct items in the window, in no fixed order.
  [[nodiscard]] std::vector<Item> items() const;

  [[nodiscard]] Statistics statistics() const;

  /// A checkpoint, which load() opens on any CPU and in any later version.
  [[nodiscard]] std::vector<std::byte> save() const;

 protected:
  explicit Window(std::shared_ptr<State> state);
  Window(Window&&) noexcept = default;
  Window& operator=(Window&&) noexcept = default;
  ~Window() = default;

  [[nodiscard]] State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

/// Many records in flat arrays: record i is items[offsets[i]] up to items[offsets[i + 1]].
struct RecordBatch {
  std::span<const Item> items{};
  std::span<const std::size_t> offsets{};
  std::span<const Time> times{};  ///< One a record, or none.
};

/// A sliding window of records, mined for itemsets.
class MINER_API ItemsetWindow : public Window {
 public:
  explicit ItemsetWindow(WindowOptions options = {});

  /// Throws ErrorCode::invalid_input unless `checkpoint` is all of what save() gave.
  [[nodiscard]] static ItemsetWindow load(std::span<const std::byte> checkpoint);

  /// Adds a record, which may be empty. An item given twice counts once. A push that throws has
  /// not taken the record.
  void push(std::span<const Item> record, std::optional<Time> time = {});
  void push(std::initializer_list<Item> record, std::optional<Time> time = {}) {
    push(std::span(record.begin(), record.size()), time);
  }

  /// Adds many. A batch with a wrong offset, time or width is refused whole; if memory or
  /// kMaxWindowSize runs out, position() tells how much of it was taken.
  void push(const RecordBatch& batch);

  [[nodiscard]] Rules rules(const RuleQuery& query) const;

  /// Counts the rules. Their number is not bound by `max_patterns`.
  [[nodiscard]] Summary count_rules(const RuleQuery& query) const;

  /// The window as it is now, for several questions about one moment. It shares the records.
  [[nodiscard]] std::unique_ptr<const ItemsetWindow> snapshot() const;

 private:
  explicit ItemsetWindow(std::shared_ptr<State> state);
};

/// One guess at the next symbol: in the window, `symbol` has followed the newest `context_length`
/// symbols `count` times, of the `context_count` times that any symbol has.
struct Prediction {
  Item symbol = 0;
  Count count = 0;
  std::size_t context_length = 0;
  Count context_count = 0;

  friend bool operator==(const Prediction&, const Prediction&) = default;
};

/// A sliding window of symbols, mined for repeats.
class MINER_API RepeatWindow : public Window {
 public:
  explicit RepeatWindow(WindowOptions options = {});

  /// Throws ErrorCode::invalid_input unless `checkpoint` is all of what save() gave.
  [[nodiscard]] static RepeatWindow load(std::span<const std::byte> checkpoint);

  /// Adds a symbol. A push that throws has not taken it.
  void push(Item symbol, std::optional<Time> time = {});

  /// Adds many, with one time each or none. It fails as ItemsetWindow's batch does.
  void push(std::span<const Item> symbols, std::span<const Time> times = {});

  /// Ends a sequence: no repeat joins the symbols before and after. It takes no position.
  void boundary();

  /// Guesses the next symbol from the repeats that end at the newest one. Each symbol comes with
  /// the longest context after which it is frequent; longer contexts first, then higher counts.
  /// `min_length` and `max_length` bound the context, and `top` the number of guesses.
  [[nodiscard]] std::vector<Prediction> predict(const Query& query) const;

  /// The window as it is now, for several questions about one moment. It shares the symbols.
  [[nodiscard]] std::unique_ptr<const RepeatWindow> snapshot() const;

 private:
  explicit RepeatWindow(std::shared_ptr<State> state);
};

}  // namespace miner
