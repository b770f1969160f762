#include "replay/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "failure.h"
#include "interrupt.h"

namespace miner::app {
namespace {

// Below this many keys none is dropped, so a key that comes back counts its positions on.
constexpr std::size_t kKeptKeys = 4096;

template <class Kind>
std::unique_ptr<Kind> load_window(Decoder& decoder, const WindowOptions& options) {
  auto window = std::make_unique<Kind>(Kind::load(std::as_bytes(std::span(decoder.text()))));
  Decoder::require(window->options() == options);
  for (const Item item : window->items()) decoder.known(item);
  return window;
}

}  // namespace

Replay::Replay(const ReplayOptions& options, const Labels& labels, const Catalog* catalog,
               Reporter& reporter)
    : options_(options), labels_(labels), catalog_(catalog), reporter_(reporter) {
  clear();
}

void Replay::clear() {
  lanes_.clear();
  changing_.clear();
  last_lane_ = nullptr;
  drop_keys_at_ = kKeptKeys;
  position_ = 0;
  now_.reset();
  if (!options_.output.keyed) add_lane(0);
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
  if (skips_unchanged_) note_change(lane);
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
  report(lane, now_);
  if (pause) pause();
}

void Replay::move_clock(Time time) {
  if (!now_) {
    first_time_ = time;
    next_report_time_ = next_report_time_after(time);
  }
  while (next_report_time_ <= time) {
    const bool all_report = !skips_unchanged_ || next_report_time_ <= all_report_until_;
    const bool more_to_say = report_all(next_report_time_) && all_report;
    next_report_time_ = next_report_time_after(more_to_say ? next_report_time_ : time);
    if (!changing_.empty())
      next_report_time_ = std::min(next_report_time_, changing_.begin()->first);
  }
  now_ = time;
}

Count Replay::next_report_after(Count position) const {
  const Count every = options_.every_count;
  if (every == 0) return std::numeric_limits<Count>::max();
  const Count first = options_.window.size != 0 ? options_.window.size : every;
  return position < first ? first : position + every - (position - first) % every;
}

Time Replay::next_report_time_after(Time time) const {
  const Time every = options_.every_time;
  if (every == 0) return std::numeric_limits<Time>::max();
  const Time first = first_time_ + (options_.window.span != 0 ? options_.window.span : every);
  return time < first ? first : time + every - (time - first) % every;
}

void Replay::advance(Lane& lane, Time time) const {
  if (options_.window.span == 0) return;
  lane.window().advance(time);
  if (lane.songs) lane.songs->advance(time);
}

// For what `lane` is about to take.
void Replay::note_change(Lane& lane) {
  if (lane.enters_at != next_report_time_) {
    changing_[lane.enters_at = next_report_time_].push_back(lane.key);
  }
  const Time end = now_.value_or(0) + options_.window.span;
  if (options_.window.span != 0 && lane.leaves_at <= end) {
    changing_[lane.leaves_at = next_report_time_after(end)].push_back(lane.key);
  }
}

std::vector<Item> Replay::take_due_keys(Time stamp_time) {
  auto due = changing_.extract(stamp_time);
  if (!skips_unchanged_ || stamp_time <= all_report_until_) return keys_in_order(Keys::reporting);
  std::vector<Item> keys = due ? std::move(due.mapped()) : std::vector<Item>();
  std::erase_if(keys, [this](Item key) { return !lanes_.contains(key); });
  if (keys.size() > 1) std::sort(keys.begin(), keys.end(), labels_.order());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

// Reports just before `stamp_time`. False if reports would show nothing until the next record.
bool Replay::report_all(Time stamp_time) {
  bool more_to_say = !options_.output.keyed && !reporter_.silent_when_empty();
  for (const Item key : take_due_keys(stamp_time)) {
    Lane& lane = lane_of(key);
    advance(lane, stamp_time - 1);
    const bool empty = lane.window().size() == 0;
    if (!is_silent(lane)) report(lane, stamp_time);
    lane.reported_empty = empty;
    more_to_say |= !empty;
  }
  return more_to_say;
}

void Replay::finish() {
  for (const Item key : keys_in_order()) {
    Lane& lane = lane_of(key);
    if (now_) advance(lane, *now_);
    const bool follows_time = options_.window.span != 0 || options_.every_time != 0;
    const bool just_reported = position_ != resumed_at_ && lane.is_as_reported() &&
                               (!follows_time || lane.reported_time == now_);
    if (!just_reported && !is_silent(lane)) report(lane, now_);
  }
}

inline void Replay::report(Lane& lane, std::optional<Time> time) {
  if (options_.checkpoint.empty()) stop_if_interrupted();
  Stamp stamp;
  if (time) stamp.time = Timestamp(std::chrono::microseconds(*time));
  if (options_.output.keyed) stamp.key = labels_.text(lane.key);
  reporter_.report(lane, stamp);
  lane.reported_any = true;
  lane.reported_position = lane.position;
  lane.reported_size = lane.window().size();
  lane.reported_time = time.value_or(0);
  lane.reported_empty = false;
}

inline Lane& Replay::lane_of(Item key) {
  if (last_lane_ != nullptr && last_lane_->key == key) return *last_lane_;
  const auto found = lanes_.find(key);
  if (found != lanes_.end()) return *(last_lane_ = &found->second);
  make_room_for_key();
  return add_lane(key);
}

Lane& Replay::add_lane(Item key) {
  Lane& lane = lanes_[key] = Lane{.key = key, .next_report = next_report_after(0)};
  if (options_.input.content == Content::records) {
    lane.records = std::make_unique<ItemsetWindow>(options_.window);
  } else {
    lane.symbols = std::make_unique<RepeatWindow>(options_.window);
  }
  if (catalog_ != nullptr) lane.songs = std::make_unique<ItemsetWindow>(options_.window);
  return *(last_lane_ = &lane);
}

void Replay::make_room_for_key() {
  const auto full = [this] { return options_.max_keys != 0 && lanes_.size() >= options_.max_keys; };
  if (options_.window.span != 0 && now_ && (lanes_.size() >= drop_keys_at_ || full())) {
    for (const Item key : keys_in_order()) {
      Lane& lane = lane_of(key);
      advance(lane, *now_);
      if (lane.window().size() != 0) continue;
      if (options_.output.changes && lane.reported_any && !lane.reported_empty) {
        if (options_.every_time != 0) continue;  // The next report tells what has left.
        report(lane, now_);
      }
      last_lane_ = nullptr;
      lanes_.erase(key);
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

std::vector<Item> Replay::keys_in_order(Keys which) const {
  std::vector<Item> keys;
  keys.reserve(lanes_.size());
  for (const auto& [key, lane] : lanes_) {
    if (which == Keys::all || !is_silent(lane)) keys.push_back(key);
  }
  if (keys.size() > 1) std::sort(keys.begin(), keys.end(), labels_.order());
  return keys;
}

void Replay::mark(Marks& marks) const {
  for (const auto& [key, lane] : lanes_) {
    if (options_.output.keyed) marks.add(key);
    marks.add(lane.window().items());
    if (lane.songs) marks.add(lane.songs->items());
    if (lane.standing) {
      marks.add(lane.standing->items());
      marks.effort += lane.window().size();  // For forget_items().
    }
    lane.change_log.mark(marks);
  }
}

// A standing query keeps the labels of what it has reported as changes, and no others.
void Replay::forget_items() {
  if (options_.output.changes) return;
  for (auto& [key, lane] : lanes_) lane.standing.reset();
}

void Replay::save_windows(Encoder& encoder) const {
  encoder.number(position_);
  encoder.flag(now_.has_value());
  encoder.time(first_time_);
  encoder.time(now_.value_or(0));
  encoder.number(drop_keys_at_);
  encoder.number(lanes_.size());
  for (const Item key : keys_in_order()) {
    const Lane& lane = lanes_.at(key);
    if (options_.output.keyed) encoder.item(key);
    encoder.list<std::byte>(lane.window().save());
    if (lane.songs) encoder.list<std::byte>(lane.songs->save());
    encoder.flag(lane.is_as_reported());
    encoder.time(lane.reported_time);
  }
}

void Replay::load_windows(Decoder& decoder) {
  resumed_at_ = position_ = decoder.number();
  const bool started = decoder.flag();
  first_time_ = decoder.time();
  const Time now = decoder.time();
  if (started) {
    now_ = now;
    next_report_time_ = next_report_time_after(now);
    all_report_until_ = next_report_time_after(now + options_.window.span);
  }
  drop_keys_at_ = decoder.number();
  for (std::size_t left = decoder.length(); left > 0; --left) {
    Lane& lane = add_lane(options_.output.keyed ? decoder.item() : 0);
    if (lane.records) lane.records = load_window<ItemsetWindow>(decoder, options_.window);
    if (lane.symbols) lane.symbols = load_window<RepeatWindow>(decoder, options_.window);
    if (lane.songs) lane.songs = load_window<ItemsetWindow>(decoder, options_.window);
    lane.position = lane.window().position();
    lane.next_report = next_report_after(lane.position);
    if (decoder.flag()) lane.reported_position = lane.position;
    lane.reported_size = lane.window().size();
    lane.reported_time = decoder.time();
  }
}

void Replay::save_reports(Encoder& encoder) const {
  encoder.number(lanes_.size());
  for (const Item key : keys_in_order()) {
    const Lane& lane = lanes_.at(key);
    if (options_.output.keyed) encoder.item(key);
    encoder.flag(lane.reported_any);
    encoder.flag(lane.reported_empty);
    lane.change_log.save(encoder);
  }
}

void Replay::load_reports(Decoder& decoder) {
  for (std::size_t left = decoder.length(); left > 0; --left) {
    const Item key = options_.output.keyed ? decoder.item() : 0;
    Lane& lane = lanes_.contains(key) ? lanes_.at(key) : add_lane(key);
    lane.reported_any = decoder.flag();
    lane.reported_empty = decoder.flag();
    lane.change_log.load(decoder);
    if (!options_.output.changes) lane.change_log = {};
  }
}

}  // namespace miner::app
