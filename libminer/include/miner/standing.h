#pragma once

#include <miner/patterns.h>
#include <miner/types.h>

#include <memory>
#include <span>
#include <vector>

namespace miner {

/// How a standing query catches up with its window. The answers are the same.
enum class Strategy {
  automatic,    ///< Whichever of the two is cheaper, chosen anew as the stream changes.
  remine,       ///< Mine the whole window.
  incremental,  ///< Update the last answer from what entered and left.
};

/// What entered and left an answer between two reads. Both lists are in rank order.
struct Changes {
  Summary summary;
  std::span<const Pattern> entered;  ///< With their counts now.
  std::span<const Pattern> left;     ///< With their counts when they were reported as entered.
};

/// A query that is kept current as its window slides; see Window::watch.
///
/// It catches up when it is read, so it adds nothing to the cost of a push. A read past a limit
/// throws and loses nothing: a later read succeeds once the answer fits again.
///
/// One thread at a time may use it, while another pushes. It keeps its window's content alive.
class MINER_API StandingQuery {
 public:
  class State;
  explicit StandingQuery(std::unique_ptr<State> state);
  StandingQuery(StandingQuery&&) noexcept;
  StandingQuery& operator=(StandingQuery&&) noexcept;
  ~StandingQuery();

  /// The current patterns, in rank order.
  Patterns patterns();

  /// How many there are.
  Summary count();

  /// What changed since the last call of this; at the first, every pattern has entered. The
  /// result is valid until the next call on this query.
  Changes changes();

  /// The items that the next changes() may name as having left, though the window no longer holds
  /// them. Keep their labels.
  [[nodiscard]] std::vector<Item> items() const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace miner
