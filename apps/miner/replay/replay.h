// Slides the windows over the input, and decides when each reports.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "checkpoint/codec.h"
#include "input/batches/readers.h"
#include "input/rows/unit.h"
#include "replay/lane.h"
#include "replay/options.h"
#include "replay/reporter.h"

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

  void mark(Marks& marks) const;

  /// Call it after labels were given back.
  void forget_items();

  /// The reports are saved apart, because the last ones come after the windows are saved.
  void save_windows(Encoder& encoder) const;
  void save_reports(Encoder& encoder) const;
  void load_windows(Decoder& decoder);
  void load_reports(Decoder& decoder);

 private:
  enum class Keys { all, reporting };

  Lane& lane_of(Item key);
  Lane& add_lane(Item key);
  void make_room_for_key();
  [[nodiscard]] bool is_silent(const Lane& lane) const;
  [[nodiscard]] std::vector<Item> keys_in_order(Keys which = Keys::all) const;

  void take_records(const Batch& batch, std::size_t skip, const std::function<void()>& pause);
  void take_symbols(Lane& lane, std::span<const Item> symbols, const std::function<void()>& pause);
  void moved(Lane& lane, Count by, const std::function<void()>& pause);
  void move_clock(Time time);
  [[nodiscard]] Count next_report_after(Count position) const;
  [[nodiscard]] Time next_report_time_after(Time time) const;

  void advance(Lane& lane, Time time) const;
  void note_change(Lane& lane);
  std::vector<Item> take_due_keys(Time stamp_time);
  bool report_all(Time stamp_time);
  void report(Lane& lane, std::optional<Time> time);

  const ReplayOptions& options_;
  const Labels& labels_;
  const Catalog* catalog_;
  Reporter& reporter_;

  std::unordered_map<Item, Lane> lanes_;
  Lane* last_lane_ = nullptr;
  std::size_t drop_keys_at_ = 0;
  Count position_ = 0;
  Count resumed_at_ = 0;  ///< A run that takes nothing still reports.
  Time first_time_ = 0;
  std::optional<Time> now_;
  Time next_report_time_ = 0;

  // Where an unchanged window has nothing to report: the keys that change, by report time. What
  // came from a checkpoint is not listed, so all keys report until that has left.
  const bool skips_unchanged_ = options_.every_time != 0 && reporter_.silent_when_unchanged();
  std::map<Time, std::vector<Item>> changing_;
  Time all_report_until_ = -kMaxTime;
};

}  // namespace miner::app
