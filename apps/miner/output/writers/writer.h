#pragma once

#include <miner/patterns.h>
#include <miner/rules.h>
#include <miner/standing.h>
#include <miner/window.h>

#include <span>

#include "output/stamp.h"

namespace miner::app {

/// Appends one kind of report to a Channel in one format. Output's members of the same names say
/// what each takes.
class Writer {
 public:
  virtual ~Writer() = default;

  /// May rank `found`.
  virtual void patterns(const Stamp& stamp, Patterns& found) = 0;
  virtual void summary(const Stamp& stamp, const Summary& summary) = 0;
  virtual void changes(const Stamp& stamp, const Changes& changes) = 0;
  virtual void rules(const Stamp& stamp, const Rules& rules) = 0;
  virtual void predictions(const Stamp& stamp, const Summary& window,
                           std::span<const Prediction> guesses) = 0;
};

}  // namespace miner::app
