#include "trackers/repeats/periodic_repeats.h"

#include <algorithm>
#include <utility>

namespace miner {
namespace {

// Pairs of a phase and a run that a slide may take, for each level of the trie (standing suite,
// retry loops).
constexpr std::size_t kPairsPerLevel = 2;

// Leaves the longest of each phase, by ascending phase.
template <class Ends>
void keep_longest(Ends& ends) {
  std::ranges::sort(ends, {},
                    [](auto end) { return std::uint64_t{end.phase} << 32 | ~end.length; });
  const auto same_phase = [](auto left, auto right) { return left.phase == right.phase; };
  ends.erase(std::unique(ends.begin(), ends.end(), same_phase), ends.end());
}

}  // namespace

void PeriodicRepeats::restart(std::uint32_t length) {
  clear_changes();
  for (Buffer<Ladder>& ladders : ladders_) {
    for (Ladder& ladder : ladders) resize(ladder, 0, nullptr);
  }
  ladders_.erase(ladders_.begin() + 1, ladders_.end());
  free_tags_.clear();
  runs_.reset(length);
  length_ = length;
  crowded_ = false;
}

void PeriodicRepeats::update(const WindowText& text, Count min_count) {
  clear_changes();
  for (const auto entry : runs_.catch_up(text, std::exchange(min_count_, min_count) != min_count)) {
    const Buffer<Item>& turn = entry->first;
    Runs::Family& family = entry->second;
    planned_.clear();
    const auto in_turn = [&](Item item) {
      meter_.spend(turn.size() / 4);
      return std::ranges::find(turn, item) != turn.end();
    };
    if (family.cycle.most_occurrences(length_) >= min_count &&
        std::ranges::all_of(plan_.with, in_turn)) {
      plan_ladders(family.cycle);
    }
    if (!planned_.empty() || family.tag != 0) adopt_plan(family);
  }
}

void PeriodicRepeats::clear_changes() {
  changed_tags_.clear();
  entered_.clear();
  free_rungs_.insert(free_rungs_.end(), left_.begin(), left_.end());
  left_.clear();
}

// Fills `planned_`, by ascending key.
void PeriodicRepeats::plan_ladders(Cycle& cycle) {
  const Kind kind = plan_.query.kind;
  const std::uint32_t period = cycle.period();
  const std::size_t runs = cycle.runs().size();
  const std::size_t least = std::max<std::size_t>(length_, plan_.min_length);
  meter_.spend(8 * runs);
  starts_.clear();
  ends_.clear();
  if (kind == Kind::all) {
    for (std::uint32_t phase = 0; phase < period; ++phase) starts_.push_back({phase, ~0U});
  } else {
    for (const Cycle::Run& run : cycle.runs()) {
      starts_.push_back({run.phase, run.length});
      if (kind == Kind::closed) ends_.push_back({(run.phase + run.length) % period, run.length});
    }
    keep_longest(starts_);
    keep_longest(ends_);
  }
  crowded_ |= starts_.size() * runs > kPairsPerLevel * length_;

  for (const auto [phase, longest_run] : starts_) {
    meter_.spend(4 * runs);
    const std::uint32_t longest = cycle.longest(phase, min_count_);
    const std::size_t most =
        std::min<std::size_t>(std::min(longest, longest_run), plan_.max_length);
    if (most < least) continue;
    if (kind == Kind::all) {
      plan_ladder(cycle, phase, least, most);
    } else if (kind == Kind::closed) {
      const auto phase_after_least = static_cast<std::uint32_t>((phase + least) % period);
      for (const End end : ends_) {
        plan_ladder(cycle, phase, least + cycle.distance(phase_after_least, end.phase),
                    std::min<std::size_t>(most, end.length));
      }
    } else if (most == longest &&
               cycle.count((phase + period - 1) % period, longest + 1) < min_count_) {
      plan_ladder(cycle, phase, most, most);
    }
  }
  std::ranges::sort(planned_, {}, &Ladder::key);
}

void PeriodicRepeats::plan_ladder(const Cycle& cycle, std::uint32_t phase, std::size_t first,
                                  std::size_t last) {
  if (first > last) return;
  meter_.spend(4 + cycle.runs().size() / 2);
  const auto rungs = static_cast<std::uint32_t>(last - first) / step(cycle) + 1;
  planned_.push_back({phase, static_cast<std::uint32_t>(first), rungs,
                      cycle.position(phase, static_cast<std::uint32_t>(last))});
}

// A family has a tag while it has ladders.
void PeriodicRepeats::adopt_plan(Runs::Family& family) {
  if (family.tag == 0) {
    if (free_tags_.empty()) {
      free_tags_.push_back(ladders_.size());
      ladders_.emplace_back(budget_);
    }
    family.tag = free_tags_.back();
    free_tags_.pop_back();
  }
  Buffer<Ladder>& ladders = ladders_[family.tag];
  auto old = ladders.begin();
  for (Ladder& planned : planned_) {
    for (; old != ladders.end() && old->key() < planned.key(); ++old) resize(*old, 0, nullptr);
    const bool stays = old != ladders.end() && old->key() == planned.key();
    Ladder ladder = stays ? *old++ : Ladder{planned.phase, planned.first_length, 0, 0};
    resize(ladder, planned.rungs, &family.cycle);
    planned.top = ladder.top;
  }
  for (; old != ladders.end(); ++old) resize(*old, 0, nullptr);
  ladders.assign(planned_.begin(), planned_.end());
  ladders.empty() ? free_tags_.push_back(std::exchange(family.tag, 0))
                  : changed_tags_.push_back(family.tag);
}

// Needs the cycle only to grow.
void PeriodicRepeats::resize(Ladder& ladder, std::uint32_t rungs, const Cycle* cycle) {
  live_rungs_ = live_rungs_ + rungs - ladder.rungs;
  if (only_counts_) ladder.rungs = rungs;
  for (; ladder.rungs > rungs; --ladder.rungs) {
    meter_.spend(2);
    Rung& rung = rungs_[ladder.top];
    rung.cycle = nullptr;
    rung.last_seen = ladder.position;
    left_.push_back(std::exchange(ladder.top, rung.below));
  }
  for (; ladder.rungs < rungs; ++ladder.rungs) {
    meter_.spend(2);
    if (free_rungs_.empty()) {
      if (rungs_.size() == kMaxRungs) throw Overrun();
      free_rungs_.push_back(rungs_.size());
      grow_metered(rungs_, rungs_.size() + 1, meter_);
    }
    const RungId id = free_rungs_.back();
    free_rungs_.pop_back();
    rungs_[id] = {cycle, ladder.phase, ladder.first_length + ladder.rungs * step(*cycle),
                  std::exchange(ladder.top, id), 0};
    entered_.push_back(id);
  }
}

std::uint32_t PeriodicRepeats::count(RungId id) const {
  const Rung& rung = rungs_[id];
  if (rung.cycle == nullptr) return 0;
  meter_.spend(rung.cycle->runs().size());
  return rung.cycle->count(rung.phase, rung.length);
}

Count PeriodicRepeats::position(RungId id) const {
  const Rung& rung = rungs_[id];
  return rung.cycle == nullptr ? rung.last_seen : rung.cycle->position(rung.phase, rung.length);
}

}  // namespace miner
