// Slides the windows over the input, and has each report when that is due.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "checkpoint/codec.h"
#include "input/batches/readers.h"
#include "input/rows/unit.h"
#include "replay/lanes.h"
#include "replay/options.h"
#include "replay/reporter.h"
#include "replay/schedule.h"

namespace miner::app {

class Replay {
 public:
  /// `catalog` may be null.
  Replay(const ReplayOptions& options, const Labels& labels, const Catalog* catalog,
         Reporter& reporter);

  /// Takes all of `batch` but its first `skip` records or symbols. `pause`, if set, is called after
  /// each report, and may save the replay.
  void take(const Batch& batch, std::size_t skip, const std::function<void()>& pause);

  /// Takes a record, a symbol or a whole sequence. Times may not go back.
  void take(const Unit& unit);

  /// Makes the reports of the end of the input.
  void finish();

  /// Records or symbols taken, for all keys.
  [[nodiscard]] Count position() const { return position_; }

  /// Starts afresh. Only before the first report.
  void clear();

  [[nodiscard]] Lanes& lanes() { return lanes_; }

  /// Lanes::save_reports() follows it in a checkpoint, and load() reads both.
  void save_windows(Encoder& encoder);
  void load(Decoder& decoder);

 private:
  Lane& lane_of(Item key);
  void make_room_for_key();
  [[nodiscard]] bool is_silent(const Lane& lane) const;

  void take_records(const Batch& batch, std::size_t skip, const std::function<void()>& pause);
  void take_symbols(Lane& lane, std::span<const Item> symbols, const std::function<void()>& pause);
  void moved(Lane& lane, Count by, const std::function<void()>& pause);
  void move_clock(Time time);
  void advance(Lane& lane, Time time) const;
  void report_due(Time time);

  const ReplayOptions& options_;
  const Catalog* catalog_;
  Reporter& reporter_;

  Lanes lanes_;
  Schedule schedule_{options_};
  std::size_t drop_keys_at_ = 0;
  Count position_ = 0;
  Count resumed_at_ = 0;  ///< A run that takes nothing still reports.
  std::optional<Time> now_;

  /// The schedule does not know when what came from a checkpoint leaves, so no key rests until
  /// then.
  Time unlisted_until_ = -kMaxTime;

  std::vector<Item> due_keys_;
  std::vector<Lane*> due_;
};

}  // namespace miner::app
