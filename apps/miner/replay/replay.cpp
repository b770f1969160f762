#include "replay/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "failure.h"

namespace miner::app {
namespace {

// Below this many keys none is dropped, so a key that comes back counts its positions on.
constexpr std::size_t kKeptKeys = 4096;

}  // namespace

Replay::Replay(const ReplayOptions& options, const Labels& labels, const Catalog* catalog,
               Reporter& reporter)
    : options_(options), catalog_(catalog), reporter_(reporter), lanes_(options, labels) {
  clear();
}

void Replay::clear() {
  lanes_.clear();
  schedule_ = Schedule(options_);
  drop_keys_at_ = kKeptKeys;
  position_ = 0;
  now_.reset();
  if (!options_.output.keyed) lane_of(0);
}

void Replay::take(const Batch& batch, std::size_t skip, const std::function<void()>& pause) {
  if (options_.input.content == Content::records) return take_records(batch, skip, pause);
  Lane& lane = lane_of(0);
  for (const std::size_t end : batch.offsets.subspan(1)) {
    if (end < skip) continue;
    take_symbols(lane, batch.items.subspan(skip, end - skip), pause);
    lane.symbols->boundary();
    skip = end;
  }
  take_symbols(lane, batch.items.subspan(skip), pause);
}

void Replay::take_records(const Batch& batch, std::size_t skip,
                          const std::function<void()>& pause) {
  Lane& lane = lane_of(0);
  for (auto offsets = batch.offsets.subspan(skip); offsets.size() > 1;) {
    const Count count = std::min<Count>(offsets.size() - 1, lane.next_report - lane.position);
    if (count == 1) {
      lane.records->push(batch.items.subspan(offsets[0], offsets[1] - offsets[0]));
    } else {
      lane.records->push(RecordBatch{batch.items, offsets.first(count + 1)});
    }
    offsets = offsets.subspan(count);
    moved(lane, count, pause);
  }
}

void Replay::take_symbols(Lane& lane, std::span<const Item> symbols,
                          const std::function<void()>& pause) {
  const bool one_by_one = options_.window.span != 0;
  while (!symbols.empty()) {
    const Count count =
        one_by_one ? 1 : std::min<Count>(symbols.size(), lane.next_report - lane.position);
    count == 1 ? lane.symbols->push(symbols[0], now_) : lane.symbols->push(symbols.first(count));
    symbols = symbols.subspan(count);
    moved(lane, count, pause);
  }
}

void Replay::take(const Unit& unit) {
  if (options_.output.timed) move_clock(unit.time);
  Lane& lane = lane_of(unit.key);
  if (options_.every_time != 0) schedule_.note_arrival(lane, unit.time);
  if (lane.symbols) {
    take_symbols(lane, unit.items, {});
    if (!options_.input.group.empty()) lane.symbols->boundary();
    return;
  }
  if (catalog_ != nullptr) {
    lane.records->push(catalog_->melody(unit.items[0]), now_);
    lane.songs->push(unit.items, now_);
  } else {
    lane.records->push(unit.items, now_);
  }
  moved(lane, 1, {});
}

inline void Replay::moved(Lane& lane, Count by, const std::function<void()>& pause) {
  lane.position += by;
  position_ += by;
  if (lane.position != lane.next_report) return;
  lane.next_report += options_.every_count;
  reporter_.report(lane, now_);
  if (pause) pause();
}

void Replay::move_clock(Time time) {
  if (!now_) schedule_.start(time, time);
  for (; schedule_.next_time() <= time; schedule_.move_on(time)) report_due(schedule_.next_time());
  now_ = time;
}

void Replay::advance(Lane& lane, Time time) const {
  if (options_.window.span == 0) return;
  lane.window().advance(time);
  if (lane.songs) lane.songs->advance(time);
}

// Reports just before `time`.
void Replay::report_due(Time time) {
  schedule_.take_due(due_keys_);
  due_.clear();
  for (const Item key : due_keys_) {
    Lane* const lane = lanes_.find(key);
    if (lane == nullptr) continue;
    advance(*lane, time - 1);
    reporter_.end_rest(*lane, time - 1);
    if (!is_silent(*lane)) due_.push_back(lane);
  }
  lanes_.sort(due_);
  reporter_.report_each(due_, time, true);
  for (Lane* lane : due_) {
    lane->reported_empty = lane->reported_size == 0;
    if (is_silent(*lane)) continue;
    lane->rests = lane->mute && (time > unlisted_until_ || lane->reported_empty);
    if (!lane->rests) schedule_.visit_again(lane->key);
  }
}

void Replay::finish() {
  const bool follows_time = options_.window.span != 0 || options_.every_time != 0;
  std::vector<Lane*> lanes = lanes_.in_order();
  std::erase_if(lanes, [&](Lane* lane) {
    if (now_) {
      advance(*lane, *now_);
      reporter_.end_rest(*lane, *now_);
    }
    const bool just_reported = position_ != resumed_at_ && lane->is_as_reported() &&
                               (!follows_time || lane->reported_time == now_);
    return just_reported || is_silent(*lane);
  });
  reporter_.report_each(lanes, now_, false);
}

inline Lane& Replay::lane_of(Item key) {
  if (Lane* const lane = lanes_.find(key)) return *lane;
  make_room_for_key();
  Lane& lane = lanes_.add(key);
  lane.next_report = schedule_.position_after(0);
  return lane;
}

void Replay::make_room_for_key() {
  const auto full = [this] { return options_.max_keys != 0 && lanes_.size() >= options_.max_keys; };
  if (options_.window.span != 0 && now_ && (lanes_.size() >= drop_keys_at_ || full())) {
    for (Lane* lane : lanes_.in_order()) {
      advance(*lane, *now_);
      if (lane->window().size() != 0) continue;
      if (options_.output.changes && lane->reported_any && !lane->reported_empty) {
        if (options_.every_time != 0) continue;  // The next report tells what has left.
        reporter_.report(*lane, now_);
      }
      reporter_.end_rest(*lane, *now_);
      lanes_.erase(lane->key);
    }
    drop_keys_at_ = std::max(kKeptKeys, 2 * lanes_.size());
  }
  if (full()) {
    throw Failure(ExitStatus::limit,
                  fmt::format("--key {} has more than {} values at once, the limit that --max-keys "
                              "sets. Raise it (0 lifts it), give a shorter --span, or use --group "
                              "if each value is one record or sequence.",
                              options_.input.key, options_.max_keys));
  }
}

bool Replay::is_silent(const Lane& lane) const {
  return options_.output.keyed && lane.reported_empty && lane.window().size() == 0;
}

void Replay::save_windows(Encoder& encoder) {
  encoder.number(position_);
  encoder.flag(now_.has_value());
  encoder.time(schedule_.first_time());
  encoder.time(now_.value_or(0));
  encoder.number(drop_keys_at_);
  lanes_.save_windows(encoder);
}

void Replay::load(Decoder& decoder) {
  resumed_at_ = position_ = decoder.number();
  const bool started = decoder.flag();
  const Time first = decoder.time();
  const Time now = decoder.time();
  if (started) {
    now_ = now;
    schedule_.start(first, now);
    unlisted_until_ = now + options_.window.span;
  }
  drop_keys_at_ = decoder.number();
  lanes_.load_windows(decoder);
  lanes_.load_reports(decoder);
  for (Lane* lane : lanes_.in_order()) {
    lane->next_report = schedule_.position_after(lane->position);
    if (options_.every_time != 0) schedule_.visit_again(lane->key);
  }
}

}  // namespace miner::app
