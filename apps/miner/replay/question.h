#pragma once

#include <miner/rules.h>

#include <functional>

#include "labels/labels.h"
#include "labels/marks.h"
#include "replay/answer.h"
#include "replay/lane.h"
#include "replay/options.h"

namespace miner::app {

/// What a run asks of each window.
class Question {
 public:
  /// Throws for a query that contradicts itself.
  Question(const ReplayOptions& options, Labels& labels, std::function<bool()> cancelled);

  /// Any threads may ask at once, each about another lane. If it throws, nothing is lost.
  [[nodiscard]] Answer ask(Lane& lane) const;

  /// Made at the first call.
  StandingQuery& standing(Lane& lane) const;

  [[nodiscard]] const Query& query() const { return query_.itemsets; }

  void mark(Marks& marks) const;

 private:
  const ReplayOptions& options_;
  RuleQuery query_;
};

}  // namespace miner::app
