#include "input/order/assembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "input/limits.h"
#include "text/scan.h"

namespace miner::app {
namespace {

std::string spelled_duration(Time duration) {
  constexpr std::pair<Time, char> kUnits[] = {
      {86'400 * kSecond, 'd'}, {3600 * kSecond, 'h'}, {60 * kSecond, 'm'}};
  for (const auto& [ticks, name] : kUnits) {
    if (duration % ticks == 0) return fmt::format("{}{}", duration / ticks, name);
  }
  return fmt::format("{}s", static_cast<double>(duration) / kSecond);
}

void sort_by_time(std::vector<Item>& items, const std::vector<Time>& times) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t left, std::size_t right) { return times[left] < times[right]; });
  const std::vector<Item> given = items;
  for (std::size_t index = 0; index < order.size(); ++index) items[index] = given[order[index]];
}

}  // namespace

Assembler::Assembler(const InputOptions& options, Sink sink)
    : options_(options),
      gathers_neighbours_(!options.group.empty() && options.gap == 0),
      sorts_symbols_(gathers_neighbours_ && options.content == Content::symbols &&
                     !options.time.empty()),
      sink_(std::move(sink)) {}

void Assembler::add(const Unit& row) {
  gathers_neighbours_ ? gather_neighbours(row) : put_in_order(row);
}

void Assembler::finish() {
  end_neighbours();
  release_up_to(kMaxTime);
  while (!sessions_.empty()) end_oldest_session();
}

inline void Assembler::gather_neighbours(const Unit& row) {
  if (row.group != neighbours_.name || row.key != neighbours_.key) {
    if (!seen_.add(row.key, row.group)) {
      throw Disorder(Disorder::Cause::group_came_back,
                     fmt::format("the group {} comes again after another", excerpt(row.group)));
    }
    end_neighbours();
    neighbours_.time = row.time;
    neighbours_.key = row.key;
    neighbours_.name = row.group;
  }
  extend(neighbours_, row);
}

void Assembler::end_neighbours() {
  Group& group = neighbours_;
  if (group.name.empty()) return;
  if (!std::is_sorted(group.times.begin(), group.times.end()))
    sort_by_time(group.items, group.times);
  narrow(group);
  put_in_order({group.time, group.key, group.name, group.items});
  group.name.clear();
  group.items.clear();
  group.times.clear();
}

void Assembler::put_in_order(const Unit& unit) {
  if (unit.time < least_time_) [[unlikely]] {
    throw Disorder(
        Disorder::Cause::time_went_back,
        fmt::format("time goes back by {}{}",
                    spelled_duration(least_time_ + options_.lateness - unit.time),
                    gathers_neighbours_ ? " for the group " + excerpt(unit.group) + " above" : ""));
  }
  least_time_ = std::max(least_time_, unit.time - options_.lateness);
  if (held_.empty() && unit.time == least_time_) return pass_on(unit);
  held_.emplace(
      unit.time,
      Group{unit.time, unit.key, std::string(unit.group), {unit.items.begin(), unit.items.end()}});
  release_up_to(least_time_);
}

void Assembler::release_up_to(Time time) {
  for (; !held_.empty() && held_.begin()->first <= time; held_.erase(held_.begin())) {
    const Group& group = held_.begin()->second;
    pass_on({group.time, group.key, group.name, group.items});
  }
}

inline void Assembler::pass_on(const Unit& unit) {
  options_.gap != 0 ? gather_session(unit) : sink_(unit);
}

void Assembler::gather_session(const Unit& row) {
  while (!sessions_.empty() && row.time - sessions_.front().time >= options_.gap) {
    end_oldest_session();
  }
  if (sessions_.empty() || sessions_.back().name != row.group || sessions_.back().key != row.key) {
    const auto [entry, added] = session_by_id_.try_emplace(session_id(row.key, row.group));
    if (added) {
      entry->second =
          sessions_.insert(sessions_.end(), {row.time, row.key, std::string(row.group)});
    } else {
      sessions_.splice(sessions_.end(), sessions_, entry->second);
    }
  }
  extend(sessions_.back(), row);
}

void Assembler::end_oldest_session() {
  Group& group = sessions_.front();
  narrow(group);
  sink_({group.time, group.key, group.name, group.items});
  session_by_id_.erase(session_id(group.key, group.name));
  sessions_.pop_front();
}

const std::string& Assembler::session_id(Item key, std::string_view name) {
  return session_id_.assign(reinterpret_cast<const char*>(&key), sizeof key).append(name);
}

inline void Assembler::extend(Group& group, const Unit& row) const {
  group.time = std::max(group.time, row.time);
  for (const Item item : row.items) group.items.push_back(item);
  if (sorts_symbols_) group.times.resize(group.items.size(), row.time);
  if (group.items.size() > 2 * kMaxRecordWidth) narrow(group);
}

// A group of very many rows is too wide only if its distinct items are.
inline void Assembler::narrow(Group& group) const {
  std::vector<Item>& items = group.items;
  if (items.size() <= kMaxRecordWidth || options_.content == Content::symbols) return;
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  if (items.size() > kMaxRecordWidth) throw Disorder(Disorder::Cause::group_too_wide, too_wide());
}

void Assembler::mark(Marks& marks) const {
  const auto mark_group = [&](const Group& group) {
    if (!options_.key.empty()) marks.add(group.key);
    marks.add(group.items);
  };
  if (!neighbours_.name.empty()) mark_group(neighbours_);
  for (const auto& [time, group] : held_) mark_group(group);
  for (const Group& group : sessions_) mark_group(group);
}

void Assembler::save(const Group& group, Encoder& encoder) const {
  encoder.time(group.time);
  if (!options_.key.empty()) encoder.item(group.key);
  encoder.text(group.name);
  encoder.list<Item>(group.items);
}

Assembler::Group Assembler::load_group(Decoder& decoder) const {
  Group group{.time = decoder.time(),
              .key = options_.key.empty() ? 0 : decoder.item(),
              .name = std::string(decoder.text()),
              .items = decoder.items()};
  Decoder::require(!group.items.empty() || options_.format != Format::long_form);
  return group;
}

void Assembler::save(Encoder& encoder) const {
  encoder.flag(!neighbours_.name.empty());
  if (!neighbours_.name.empty()) {
    save(neighbours_, encoder);
    for (const Time time : neighbours_.times) encoder.time(time);
  }
  seen_.save(encoder);
  encoder.time(least_time_);
  encoder.number(held_.size());
  for (const auto& [time, group] : held_) save(group, encoder);
  encoder.number(sessions_.size());
  for (const Group& group : sessions_) save(group, encoder);
}

void Assembler::load(Decoder& decoder) {
  if (decoder.flag()) {
    neighbours_ = load_group(decoder);
    Decoder::require(gathers_neighbours_ && !neighbours_.name.empty());
    if (sorts_symbols_) neighbours_.times.resize(neighbours_.items.size());
    for (Time& time : neighbours_.times) time = decoder.time();
  }
  seen_.load(decoder);
  least_time_ = decoder.time();
  for (std::size_t left = decoder.length(); left > 0; --left) {
    const Group group = load_group(decoder);
    held_.emplace(group.time, group);
  }
  for (std::size_t left = decoder.length(); left > 0; --left) {
    const auto group = sessions_.insert(sessions_.end(), load_group(decoder));
    Decoder::require(session_by_id_.emplace(session_id(group->key, group->name), group).second);
  }
}

}  // namespace miner::app
