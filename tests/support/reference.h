// Plain brute-force miners, written from the definitions, that the engine is compared with.
#pragma once

#include <miner/miner.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace miner::reference {

using Items = std::vector<Item>;
using Answer = std::map<Items, Count>;

/// A symbol stream, cut at its boundaries.
using Sequences = std::vector<Items>;

inline bool holds(const Items& items, Item item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

inline bool frequent(Count count, Count size, const Query& query) {
  return count >= std::max<Count>(query.min_count, 1) &&
         static_cast<double>(count) / static_cast<double>(size) >= query.min_support;
}

/// The patterns in rank order.
inline std::vector<std::pair<Items, Count>> ranked(const Answer& answer) {
  std::vector<std::pair<Items, Count>> list(answer.begin(), answer.end());
  std::stable_sort(list.begin(), list.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first.size() < b.first.size();
  });
  return list;
}

/// Applies the kind, the filters and `top` to all frequent patterns. `smaller(items)` lists the
/// patterns with one item less.
template <class Smaller>
Answer select(const Answer& all, const Query& query, Smaller smaller) {
  std::set<Items> absorbed;
  for (const auto& [items, count] : all) {
    if (query.kind == Kind::all || items.size() == 1) continue;
    for (const Items& part : smaller(items)) {
      if (query.kind == Kind::maximal || all.at(part) == count) absorbed.insert(part);
    }
  }
  Answer answer;
  for (const auto& pattern : all) {
    const Items& items = pattern.first;
    const bool has_required = std::all_of(query.with.begin(), query.with.end(),
                                          [&](Item item) { return holds(items, item); });
    if (!absorbed.contains(items) && has_required && items.size() >= query.min_length &&
        (query.max_length == 0 || items.size() <= query.max_length)) {
      answer.insert(pattern);
    }
  }
  if (query.top == 0 || answer.size() <= query.top) return answer;
  const auto list = ranked(answer);
  return {list.begin(), list.begin() + static_cast<std::ptrdiff_t>(query.top)};
}

/// The frequent itemsets of `records`: each frequent set, extended by every greater item.
inline Answer itemsets(const std::vector<Items>& records, const Query& query) {
  Answer all;
  std::vector<std::pair<Items, std::vector<const Items*>>> open(1);
  for (const Items& record : records) open[0].second.push_back(&record);
  while (!open.empty()) {
    const auto [items, holders] = std::move(open.back());
    open.pop_back();
    std::map<Item, std::vector<const Items*>> holders_with;
    for (const Items* record : holders) {
      for (const Item item : *record) {
        if ((!items.empty() && item <= items.back()) || holds(query.without, item)) continue;
        auto& list = holders_with[item];
        if (list.empty() || list.back() != record) list.push_back(record);
      }
    }
    for (auto& [item, list] : holders_with) {
      if (!frequent(list.size(), records.size(), query)) continue;
      Items larger = items;
      larger.push_back(item);
      all[larger] = list.size();
      open.emplace_back(std::move(larger), std::move(list));
    }
  }
  return select(all, query, [](const Items& items) {
    std::vector<Items> parts(items.size(), items);
    for (std::size_t i = 0; i < items.size(); ++i) {
      parts[i].erase(parts[i].begin() + static_cast<std::ptrdiff_t>(i));
    }
    return parts;
  });
}

/// The repeats of `sequences`: every run of each length, until none of that length is frequent.
inline Answer repeats(const Sequences& sequences, const Query& query) {
  Count size = 0;
  for (const Items& sequence : sequences) size += sequence.size();
  Answer all;
  for (std::size_t length = 1, found = 1; found != 0; ++length) {
    Answer runs;
    for (const Items& sequence : sequences) {
      for (std::size_t start = 0; start + length <= sequence.size(); ++start) {
        const Items run(sequence.data() + start, sequence.data() + start + length);
        const auto absent = [&](Item item) { return holds(query.without, item); };
        if (std::none_of(run.begin(), run.end(), absent)) ++runs[run];
      }
    }
    std::erase_if(runs, [&](const auto& run) { return !frequent(run.second, size, query); });
    found = runs.size();
    all.merge(runs);
  }
  return select(all, query, [](const Items& items) {
    return std::vector<Items>{{items.begin() + 1, items.end()}, {items.begin(), items.end() - 1}};
  });
}

/// The patterns in the order given.
template <class Range>
std::vector<std::pair<Items, Count>> listed(const Range& patterns) {
  std::vector<std::pair<Items, Count>> list;
  for (const Pattern& pattern : patterns) {
    list.emplace_back(Items(pattern.items.begin(), pattern.items.end()), pattern.count);
  }
  return list;
}

/// The patterns as an Answer. One that is given twice gets the count 0, so that it cannot match.
template <class Range>
Answer answer_of(const Range& patterns) {
  Answer answer;
  for (auto& pattern : listed(patterns)) {
    if (const auto [at, is_new] = answer.insert(std::move(pattern)); !is_new) at->second = 0;
  }
  return answer;
}

}  // namespace miner::reference
