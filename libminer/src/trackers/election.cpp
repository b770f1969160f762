#include "trackers/election.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "query/rank.h"
#include "trackers/tracker.h"

namespace miner {
namespace {

// Noting a changed count costs about as much as reading this many anew, and moving one tie as much
// as sorting this many (standing suite, other queries).
constexpr std::size_t kCountsPerNote = 2;
constexpr std::size_t kTiesPerChange = 8;

// Each change also passes over the ties.
constexpr std::size_t kMostTieChanges = 256;

}  // namespace

void Election::add(Id id) {
  if (id >= standings_.size()) grow_metered(standings_, std::size_t{id} + 1, meter_);
  standings_[id].rank = Rank::below;
  recount(id);
}

void Election::remove(Id id) {
  set_rank(id, Rank::absent);
  if (std::exchange(standings_[id].listed, false)) untied_.push_back(id);
}

void Election::hold(std::span<const Id> candidates) {
  std::erase_if(recounted_, [&](Id id) {
    return id >= standings_.size() || standings_[id].rank == Rank::absent;
  });
  rank(room_ == 0 ? candidates : recounted_);
  recounted_.clear();
  room_ = candidates.size() / kCountsPerNote;
  if (!bar_holds(candidates.size())) move_bar(candidates);
  if (moved_.empty()) return;

  for (const Id id : moved_) {
    meter_.spend(2);
    Standing& standing = standings_[id];
    standing.moved = false;
    const bool tied = standing.rank == Rank::tied;
    if (std::exchange(standing.listed, tied) != tied) (tied ? newly_tied_ : untied_).push_back(id);
    if (!tied && standing.rank != Rank::absent)
      tracker_.set_in_answer(id, standing.rank == Rank::above);
  }
  const std::size_t changes = untied_.size() + newly_tied_.size();
  changes <= std::min(tied_ / kTiesPerChange, kMostTieChanges) ? amend_ties()
                                                               : sort_ties(candidates);
  seated_ties_ = std::min(vacancies(), tied_);
  moved_.clear();
  untied_.clear();
  newly_tied_.clear();
}

void Election::rank(std::span<const Id> ids) {
  meter_.spend(ids.size());
  counts_.resize(ids.size());
  tracker_.write_counts(ids, counts_.data());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const auto rank = static_cast<Rank>(1 + (counts_[i] >= bar_) + (counts_[i] > bar_));
    if (standings_[ids[i]].rank != rank) set_rank(ids[i], rank);
  }
}

void Election::set_rank(Id id, Rank rank) {
  meter_.spend(2);
  Standing& standing = standings_[id];
  above_ += (rank == Rank::above) - (standing.rank == Rank::above);
  tied_ += (rank == Rank::tied) - (standing.rank == Rank::tied);
  standing.rank = rank;
  if (!std::exchange(standing.moved, true)) moved_.push_back(id);
}

bool Election::bar_holds(std::size_t candidates) const {
  return above_ < query_.top &&
         (query_.top <= above_ + tied_ || (bar_ == 0 && candidates < query_.top));
}

void Election::move_bar(std::span<const Id> candidates) {
  bar_ = 0;
  if (candidates.size() >= query_.top) {
    counts_.resize(candidates.size());
    tracker_.write_counts(candidates, counts_.data());
    const auto last = counts_.begin() + static_cast<std::ptrdiff_t>(query_.top - 1);
    std::nth_element(counts_.begin(), last, counts_.end(),
                     [&](auto a, auto b) { return meter_.spend(1), a > b; });
    bar_ = *last;
  }
  rank(candidates);
}

// A tie that stays moves by no more places than there are changes.
void Election::amend_ties() {
  const std::size_t changes = untied_.size() + newly_tied_.size();
  meter_.spend(changes * (ties_.size() / 8));
  for (const Id id : untied_) ties_.erase(std::ranges::find(ties_, id));
  for (const Id id : newly_tied_) {
    const auto goes_first = [&](Id other) {
      patterns_.clear();
      tracker_.spell(std::array{other, id}, patterns_, items_);
      return ties_before(patterns_[0], patterns_[1]);
    };
    ties_.insert(std::ranges::partition_point(ties_, goes_first), id);
  }
  for (const Id id : newly_tied_) {
    const std::size_t place = std::ranges::find(ties_, id) - ties_.begin();
    seat_ties(place, place + 1);
  }
  const std::size_t seats = std::min(vacancies(), tied_);
  const auto [fewer, more] = std::minmax(seats, seated_ties_);
  seat_ties(fewer - std::min(fewer, changes), std::min(more + changes, tied_));
}

void Election::sort_ties(std::span<const Id> candidates) {
  Buffer<Id>& tied = newly_tied_;
  tied.clear();
  meter_.spend(candidates.size());
  for (const Id id : candidates) {
    if (standings_[id].rank == Rank::tied) tied.push_back(id);
  }
  ties_.resize(tied.size());
  std::iota(ties_.begin(), ties_.end(), 0);
  if (tied.size() > 1) {
    patterns_.clear();
    tracker_.spell(tied, patterns_, items_);
    std::ranges::sort(ties_, [&](Id a, Id b) { return ties_before(patterns_[a], patterns_[b]); });
  }
  for (Id& each : ties_) each = tied[each];
  seat_ties(0, tied_);
}

void Election::seat_ties(std::size_t begin, std::size_t end) {
  meter_.spend(end - begin);
  for (std::size_t place = begin; place < end; ++place) {
    tracker_.set_in_answer(ties_[place], place < vacancies());
  }
}

bool Election::ties_before(const Pattern& a, const Pattern& b) {
  meter_.spend(2 + a.items.size() / 8);
  return ranks_before(a, b, query_.order);
}

}  // namespace miner
