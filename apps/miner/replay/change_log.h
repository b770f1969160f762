#pragma once

#include <miner/standing.h>

#include <map>
#include <vector>

#include "checkpoint/codec.h"
#include "labels/marks.h"

namespace miner::app {

/// The patterns that --changes has printed as entered and not yet as left. A standing query starts
/// afresh after a resume; this carries its reports across.
class ChangeLog {
 public:
  /// What to print for a standing query's `changes`. Valid until the next call.
  Changes follow(const Changes& changes, const ItemOrder& order);

  void mark(Marks& marks) const;
  void save(Encoder& encoder) const;
  void load(Decoder& decoder);

 private:
  using Counts = std::map<std::vector<Item>, Count>;

  Counts printed_;
  bool resumed_ = false;
  Counts gone_;
  std::vector<Pattern> entered_;
  Patterns left_;
};

}  // namespace miner::app
