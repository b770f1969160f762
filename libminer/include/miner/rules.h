#pragma once

#include <miner/patterns.h>
#include <miner/query.h>
#include <miner/types.h>

#include <cstddef>
#include <memory>
#include <span>

namespace miner {

struct RuleQuery {
  /// Selects the itemsets X ∪ Y that rules are made from, and sets the limits. `max_patterns`
  /// bounds the rules too. `top` counts rules: it keeps the first that pass the rest, taking the
  /// itemsets in rank order.
  Query itemsets{};

  /// The least double(count(X ∪ Y)) / double(count(X)), in [0, 1].
  double min_confidence = 0.8;

  double min_lift = 0;

  /// The most items in Y. 0 is any number.
  std::size_t max_consequents = 0;
};

/// X ⇒ Y. Its measures come from exact counts, whatever kind was mined.
struct Rule {
  std::span<const Item> antecedents;  ///< X
  std::span<const Item> consequents;  ///< Y
  Count count = 0;                    ///< Of X ∪ Y.
  double support = 0;
  double confidence = 0;
  double lift = 0;
  double leverage = 0;
  double conviction = 0;  ///< Infinite where the confidence is 1.
};

/// An answer to a RuleQuery. It owns its items. Any threads may share a const one.
class MINER_API Rules {
 public:
  struct State;
  explicit Rules(std::shared_ptr<const State> state);

  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] Rule operator[](std::size_t index) const;

  /// `patterns` is the number of rules.
  [[nodiscard]] Summary summary() const noexcept;

 private:
  std::shared_ptr<const State> state_;
};

/// Throws the ErrorCode::invalid_options error that any use of `query` would throw.
MINER_API void validate(const RuleQuery& query);

}  // namespace miner
