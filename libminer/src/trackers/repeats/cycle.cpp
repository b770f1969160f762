#include "trackers/repeats/cycle.h"

#include <algorithm>

namespace miner {

void Cycle::add(const Run& run) {
  runs_.push_back(run);
  symbols_ += run.length;
}

void Cycle::lengthen_newest(std::uint32_t symbols) {
  runs_.back().length += symbols;
  symbols_ += symbols;
}

bool Cycle::trim_oldest(Count begin, std::uint32_t least) {
  Run& run = runs_.front();
  if (run.end() < begin + least) {
    symbols_ -= run.length;
    runs_.pop_front();
    return false;
  }
  const auto cut = static_cast<std::uint32_t>(begin - run.begin);
  run = {begin, run.length - cut, (run.phase + cut) % period_};
  symbols_ -= cut;
  return true;
}

std::uint32_t Cycle::count(std::uint32_t phase, std::uint32_t length) const {
  std::uint32_t count = 0;
  for (const Run& run : runs_) {
    const std::uint32_t rest = run.length - distance(run.phase, phase);
    count += rest >= length ? (rest - length) / period_ + 1 : 0;
  }
  return count;
}

Count Cycle::position(std::uint32_t phase, std::uint32_t length) const {
  auto run = runs_.begin();
  while (run->length - distance(run->phase, phase) < length) ++run;
  return run->begin + distance(run->phase, phase);
}

// Each turn that the repeat gains costs one occurrence in each run that is still long enough.
std::uint32_t Cycle::longest(std::uint32_t phase, Count min_count) {
  rests_.clear();
  Count count = 0;
  for (const Run& run : runs_) {
    const std::uint32_t rest = run.length - distance(run.phase, phase);
    rests_.push_back({rest / period_, rest % period_});
    count += rests_.back().turns + 1;
  }
  if (count < min_count) return 0;

  std::uint32_t turns = 0;
  while (count - min_count >= rests_.size()) {
    turns += (count - min_count) / rests_.size();
    std::erase_if(rests_, [&](Rest rest) { return rest.turns < turns; });
    count = 0;
    for (const Rest rest : rests_) count += rest.turns - turns + 1;
  }
  // Within the next turn, the runs lose an occurrence each, in order of their last symbols.
  const auto last = rests_.begin() + static_cast<std::ptrdiff_t>(count - min_count);
  std::ranges::nth_element(rests_, last, {}, &Rest::symbols);
  return turns * period_ + last->symbols;
}

}  // namespace miner
