#include "replay/lanes.h"

#include <algorithm>

namespace miner::app {
namespace {

template <class Kind>
std::unique_ptr<Kind> load_window(Decoder& decoder, const WindowOptions& options) {
  auto window = std::make_unique<Kind>(Kind::load(std::as_bytes(std::span(decoder.text()))));
  Decoder::require(window->options() == options);
  for (const Item item : window->items()) decoder.known(item);
  return window;
}

}  // namespace

Lane& Lanes::add(Item key) {
  Lane& lane = lanes_[key] = Lane{.key = key};
  if (options_.input.content == Content::records) {
    lane.records = std::make_unique<ItemsetWindow>(options_.window);
  } else {
    lane.symbols = std::make_unique<RepeatWindow>(options_.window);
  }
  if (!options_.catalog.path.empty()) lane.songs = std::make_unique<ItemsetWindow>(options_.window);
  return *(last_ = &lane);
}

void Lanes::erase(Item key) {
  last_ = nullptr;
  lanes_.erase(key);
}

void Lanes::clear() {
  last_ = nullptr;
  lanes_.clear();
}

void Lanes::sort(std::vector<Lane*>& lanes) const {
  if (lanes.size() < 2) return;
  const ItemOrder before = labels_.order();
  std::sort(lanes.begin(), lanes.end(),
            [&](const Lane* left, const Lane* right) { return before(left->key, right->key); });
}

std::vector<Lane*> Lanes::in_order() {
  std::vector<Lane*> all;
  all.reserve(lanes_.size());
  for (auto& [key, lane] : lanes_) all.push_back(&lane);
  sort(all);
  return all;
}

void Lanes::mark(Marks& marks) const {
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
void Lanes::forget_items() {
  if (options_.output.changes) return;
  for (auto& [key, lane] : lanes_) lane.standing.reset();
}

void Lanes::save_windows(Encoder& encoder) {
  encoder.number(lanes_.size());
  for (const Lane* each : in_order()) {
    const Lane& lane = *each;
    if (options_.output.keyed) encoder.item(lane.key);
    encoder.list<std::byte>(lane.window().save());
    if (lane.songs) encoder.list<std::byte>(lane.songs->save());
    encoder.flag(lane.is_as_reported());
    encoder.time(lane.reported_time);
  }
}

void Lanes::load_windows(Decoder& decoder) {
  for (std::size_t left = decoder.length(); left > 0; --left) {
    Lane& lane = add(options_.output.keyed ? decoder.item() : 0);
    if (lane.records) lane.records = load_window<ItemsetWindow>(decoder, options_.window);
    if (lane.symbols) lane.symbols = load_window<RepeatWindow>(decoder, options_.window);
    if (lane.songs) lane.songs = load_window<ItemsetWindow>(decoder, options_.window);
    lane.position = lane.window().position();
    if (decoder.flag()) lane.reported_position = lane.position;
    lane.reported_size = lane.window().size();
    lane.reported_time = decoder.time();
  }
}

void Lanes::save_reports(Encoder& encoder) {
  encoder.number(lanes_.size());
  for (const Lane* each : in_order()) {
    const Lane& lane = *each;
    if (options_.output.keyed) encoder.item(lane.key);
    encoder.flag(lane.reported_any);
    encoder.flag(lane.reported_empty);
    lane.change_log.save(encoder);
  }
}

void Lanes::load_reports(Decoder& decoder) {
  for (std::size_t left = decoder.length(); left > 0; --left) {
    const Item key = options_.output.keyed ? decoder.item() : 0;
    Lane& lane = lanes_.contains(key) ? lanes_.at(key) : add(key);
    lane.reported_any = decoder.flag();
    lane.reported_empty = decoder.flag();
    lane.change_log.load(decoder);
    if (!options_.output.changes) lane.change_log = {};
  }
}

}  // namespace miner::app
