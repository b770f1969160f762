#include "trackers/repeats/runs.h"

#include <algorithm>

namespace miner {
namespace {

struct Suffix {
  std::uint32_t length = 1;
  std::uint32_t period = 1;
};

// The longest with a period of at most `max_period`, by Knuth, Morris and Pratt's borders.
Suffix periodic_suffix(std::span<const Item> symbols, std::size_t max_period,
                       Buffer<std::uint32_t>& borders, Meter& meter) {
  if (borders.size() <= symbols.size()) grow_metered(borders, symbols.size() + 1, meter);
  const auto backwards = symbols.rbegin();
  Suffix suffix;
  for (std::uint32_t border = 0; suffix.length < symbols.size();) {
    meter.spend(1);
    const Item next = backwards[suffix.length];
    while (border != 0 && backwards[border] != next) border = borders[border];
    border += backwards[border] == next ? 1 : 0;
    const std::uint32_t length = suffix.length + 1;
    if (length - border > max_period) break;
    borders[length] = border;
    suffix = {length, length - border};
  }
  return suffix;
}

// Where the least rotation starts, in two turns of a cycle. Of two candidates that agree for a
// while, the greater rules out every start in that stretch.
std::uint32_t least_rotation(const Item* turns, std::uint32_t period) {
  std::uint32_t best = 0;
  for (std::uint32_t other = 1; other < period;) {
    const auto [in_best, in_other] =
        std::mismatch(turns + best, turns + best + period, turns + other);
    const auto ruled_out = static_cast<std::uint32_t>(in_best - (turns + best)) + 1;
    if (*in_best < *in_other) {
      other += ruled_out;
    } else {
      best = std::max(best + ruled_out, other);
      other = best + 1;
    }
  }
  return best;
}

}  // namespace

bool is_periodic(std::span<const Item> symbols, Buffer<std::uint32_t>& scratch, Meter& meter) {
  return periodic_suffix(symbols, symbols.size() / 2, scratch, meter).length == symbols.size();
}

void Runs::reset(std::uint32_t length) {
  length_ = length;
  order_.clear();
  changed_.clear();
  families_.clear();
  newest_is_open_ = false;
  next_look_ = 0;
}

std::span<const Runs::Families::iterator> Runs::catch_up(const WindowText& text, bool all) {
  for (const Families::iterator family : changed_) {
    family->second.changed = false;
    if (family->second.cycle.runs().empty()) families_.erase(family);
  }
  changed_.clear();
  for (auto family = families_.begin(); all && family != families_.end(); ++family) note(family);

  trim(text.begin);
  while (true) {
    if (newest_is_open_) follow_newest(text);
    next_look_ = std::max(next_look_, text.begin + length_);
    if (next_look_ > text.begin + text.symbols.size()) return changed_;
    look(text);
  }
}

void Runs::trim(Count begin) {
  for (; !order_.empty(); order_.pop_front()) {
    Cycle& cycle = order_.front()->second.cycle;
    if (cycle.runs().front().begin >= begin) return;
    note(order_.front());
    if (cycle.trim_oldest(begin, length_)) return;
  }
  newest_is_open_ = false;
}

void Runs::follow_newest(const WindowText& text) {
  Cycle& cycle = order_.back()->second.cycle;
  const std::size_t known = cycle.runs().back().end() - text.begin;
  std::size_t end = known;
  while (end < text.symbols.size() && text.barriers[end] == 0 &&
         text.symbols[end] == text.symbols[end - cycle.period()]) {
    meter_.spend(1);
    ++end;
  }
  newest_is_open_ = end == text.symbols.size();
  next_look_ = text.begin + end + 1;
  if (end == known) return;
  cycle.lengthen_newest(end - known);
  note(order_.back());
}

// Adds the run that has just `length_` at `next_look_`, or moves that on as far as is safe.
void Runs::look(const WindowText& text) {
  const std::size_t end = next_look_ - text.begin;
  std::size_t begin = end - 1;
  while (end - begin < length_ && text.barriers[begin] == 0) --begin;
  const std::span symbols = text.symbols.subspan(begin, end - begin);
  const auto [length, period] = periodic_suffix(symbols, length_ / 2, borders_, meter_);
  next_look_ += length_ - length;
  if (length < length_) return;

  const std::uint32_t rotation = least_rotation(symbols.data(), period);
  const std::span turn = symbols.subspan(rotation, period);
  const auto family = families_
                          .try_emplace(Buffer<Item>(turn.begin(), turn.end(), budget_),
                                       Family{Cycle(period, budget_)})
                          .first;
  family->second.cycle.add({text.begin + begin, length, (period - rotation) % period});
  order_.push_back(family);
  newest_is_open_ = true;
  note(family);
}

void Runs::note(Families::iterator family) {
  meter_.spend(4);
  if (!std::exchange(family->second.changed, true)) changed_.push_back(family);
}

}  // namespace miner
