#include "trackers/tracker.h"

namespace miner {

void Tracker::qualify(Id id, std::size_t length) {
  const auto place = static_cast<std::uint32_t>(qualified_.size());
  if (id >= standings_.size()) grow_metered(standings_, std::size_t{id} + 1, meter_);
  if (place == qualified_.capacity()) {
    grow_metered(qualified_, std::size_t{place} + 1, meter_);
    qualified_.pop_back();
  }
  qualified_.push_back(id);
  standings_[id] = {.place = place, .length = static_cast<std::uint32_t>(length)};
  top_ != 0 ? election_.add(id) : set_in_answer(id, true);
}

void Tracker::disqualify(Id id) {
  set_in_answer(id, false);
  if (top_ != 0) election_.remove(id);
  const std::uint32_t place = standings_[id].place;
  qualified_[place] = qualified_.back();
  standings_[qualified_.back()].place = place;
  qualified_.pop_back();
}

void Tracker::set_in_answer(Id id, bool in_answer) {
  Standing& standing = standings_[id];
  if ((standing.in_answer != 0) == in_answer) return;
  standing.in_answer = in_answer ? 1 : 0;
  patterns_ = in_answer ? patterns_ + 1 : patterns_ - 1;
  pattern_items_ = in_answer ? pattern_items_ + standing.length : pattern_items_ - standing.length;
  (in_answer ? entered_ : left_).ids.push_back(id);
}

void Tracker::settle(bool log) {
  if (top_ != 0) election_.hold(qualified_);
  for (List* list : {&entered_, &left_}) {
    if (list->ids.empty()) continue;
    if (log) {
      list->patterns.reserve(list->ids.size());
      spell(list->ids, list->patterns, list->items);
    }
    list->ids.clear();
    changed_ = log;
  }
}

std::span<const Item> Tracker::list(Buffer<Pattern>& out) {
  if (patterns_ == qualified_.size()) return spell(qualified_, out, listed_.items);
  listed_.ids.clear();
  for (const Id id : qualified_) {
    if (standings_[id].in_answer != 0) listed_.ids.push_back(id);
  }
  return spell(listed_.ids, out, listed_.items);
}

}  // namespace miner
