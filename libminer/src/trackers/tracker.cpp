#include "trackers/tracker.h"

#include <numeric>

#include "query/rank.h"

namespace miner {

void Tracker::qualify(Id id, std::size_t length) {
  const std::size_t place = qualified_++;
  if (id >= places_.size()) grow_metered(places_, id + 1, meter_);
  if (place == ids_.size()) {
    grow_metered(ids_, qualified_, meter_);
    grow_metered(standings_, qualified_, meter_);
  }
  places_[id] = place;
  ids_[place] = id;
  standings_[place] = {.length = static_cast<std::uint32_t>(length)};
  if (top_ == 0) set_in_answer(place, true);
}

void Tracker::disqualify(Id id) {
  const std::uint32_t place = places_[id];
  set_in_answer(place, false);
  ties_changed_ |= standings_[place].rank != Rank::below;
  --qualified_;
  ids_[place] = ids_[qualified_];
  standings_[place] = standings_[qualified_];
  places_[ids_[place]] = place;
}

void Tracker::set_in_answer(std::size_t place, bool in_answer) {
  Standing& standing = standings_[place];
  if (standing.in_answer == in_answer) return;
  standing.in_answer = in_answer;
  patterns_ = in_answer ? patterns_ + 1 : patterns_ - 1;
  pattern_items_ = in_answer ? pattern_items_ + standing.length : pattern_items_ - standing.length;
  (in_answer ? entered_ : left_).ids.push_back(ids_[place]);
}

void Tracker::settle(bool log) {
  if (top_ != 0) elect();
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
  if (patterns_ == qualified_) return spell({ids_.data(), qualified_}, out, listed_.items);
  listed_.ids.clear();
  for (std::size_t place = 0; place < qualified_; ++place) {
    if (standings_[place].in_answer) listed_.ids.push_back(ids_[place]);
  }
  return spell(listed_.ids, out, listed_.items);
}

// Finds the first `top` by their counts alone. Only those that tie with the last are spelled.
void Tracker::elect() {
  meter_.spend(qualified_);
  counts_.resize(qualified_);
  write_counts({ids_.data(), qualified_}, counts_.data());
  if (qualified_ < top_) {
    bar_ = 0;
  } else if (!is_bar(bar_)) {
    Buffer<std::uint32_t>& ordered = listed_.ids;
    ordered.assign(counts_.begin(), counts_.end());
    const auto last = ordered.begin() + static_cast<std::ptrdiff_t>(top_ - 1);
    std::nth_element(ordered.begin(), last, ordered.end(),
                     [&](auto a, auto b) { return meter_.spend(1), a > b; });
    bar_ = *last;
  }
  for (std::size_t place = 0; place < qualified_; ++place) {
    const auto rank = static_cast<Rank>((counts_[place] >= bar_) + (counts_[place] > bar_));
    if (standings_[place].rank == rank) continue;
    meter_.spend(2);
    standings_[place].rank = rank;
    ties_changed_ = true;
    if (rank != Rank::tied) set_in_answer(place, rank == Rank::above);
  }
  if (std::exchange(ties_changed_, false)) break_ties();
}

bool Tracker::is_bar(std::uint32_t count) const {
  std::uint32_t above = 0;
  std::uint32_t reaching = 0;
  for (const std::uint32_t each : counts_) {
    above += each > count ? 1 : 0;
    reaching += each >= count ? 1 : 0;
  }
  return above < top_ && top_ <= reaching;
}

void Tracker::break_ties() {
  Buffer<Id>& tied = listed_.ids;
  tied.clear();
  Count vacancies = top_;
  for (std::size_t place = 0; place < qualified_; ++place) {
    vacancies -= standings_[place].rank == Rank::above ? 1 : 0;
    if (standings_[place].rank == Rank::tied) tied.push_back(ids_[place]);
  }
  Buffer<std::uint32_t>& ranking = counts_;
  ranking.resize(tied.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  if (vacancies < tied.size()) {
    Buffer<Pattern>& patterns = listed_.patterns;
    patterns.clear();
    spell(tied, patterns, listed_.items);
    const auto first_out = ranking.begin() + static_cast<std::ptrdiff_t>(vacancies);
    std::nth_element(ranking.begin(), first_out, ranking.end(), [&](auto a, auto b) {
      meter_.spend(2 + patterns[a].items.size() / 8);
      return ranks_before(patterns[a], patterns[b], plan_.query.order);
    });
  }
  for (std::size_t i = 0; i < tied.size(); ++i) {
    set_in_answer(places_[tied[ranking[i]]], i < vacancies);
  }
}

}  // namespace miner
