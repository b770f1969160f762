// Every way to ask a window something, so that a promise is tested for all of them.
#pragma once

#include <miner/miner.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/reference.h"

namespace miner::service {

using reference::Items;

/// A stream that any thread can replay from any position. It has a few common items, and passing
/// ones whose slots are used again.
inline Item symbol_at(Count position) {
  std::uint64_t bits = position * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9 >> 40;
  return bits % 8 == 0 ? static_cast<Item>(100 + position / 64) : bits % 5;
}

inline Items record_at(Count position) {
  Items record;
  for (Count i = 0; i < position % 6; ++i) record.push_back(symbol_at(position + 7 * i));
  return record;
}

inline void push_at(ItemsetWindow& window, Count position) {
  window.push(record_at(position), static_cast<Time>(position));
}

inline void push_at(RepeatWindow& window, Count position) {
  window.push(symbol_at(position), static_cast<Time>(position));
}

template <class W>
void slide(W& window, Count steps) {
  for (const Count end = window.position() + steps; window.position() < end;) {
    push_at(window, window.position() + 1);
  }
}

/// The brute-force answer for the moment of that stream which `summary` names.
template <class W>
reference::Answer answer_at(const Summary& summary, const Query& query) {
  std::vector<Items> records;
  Items symbols;
  for (Count at = summary.position - summary.size + 1; at <= summary.position; ++at) {
    records.push_back(record_at(at));
    symbols.push_back(symbol_at(at));
  }
  return std::is_same_v<W, ItemsetWindow> ? reference::itemsets(records, query)
                                          : reference::repeats({symbols}, query);
}

/// Asks again at each call, and returns the size of the answer.
using Asker = std::function<Count()>;

struct Question {
  std::string name;
  bool stores;  ///< Whether `max_patterns` binds it.
  std::function<Asker(const Query&)> prepare;
};

inline Asker standing_asker(const Window& window, const Query& query, Strategy strategy, int read) {
  const auto standing = std::make_shared<StandingQuery>(window.watch(query, strategy));
  return [standing, read, total = Count{0}]() mutable -> Count {
    if (read == 0) return standing->count().patterns;
    if (read == 1) return standing->patterns().size();
    const Changes changes = standing->changes();
    return total += changes.entered.size() - changes.left.size();
  };
}

template <class W>
std::vector<Question> questions(const W& window) {
  std::vector<Question> all;
  const auto add = [&](const char* name, bool stores, auto ask) {
    all.push_back({name, stores, [ask](const Query& query) -> Asker {
                     return [ask, query] { return ask(query); };
                   }});
  };
  add("mine", true, [&](const Query& query) { return window.mine(query).size(); });
  add("count", false, [&](const Query& query) { return window.count(query).patterns; });
  add("stream", true,
      [&](const Query& query) { return window.stream(query, [](Pattern) {}).patterns; });
  add("encoded stream", true, [&](const Query& query) {
    const auto encode = [](auto patterns, std::string& bytes) {
      bytes.append(patterns.size(), '.');
    };
    std::size_t written = 0;
    window.stream(query, encode, [&](std::string_view bytes) { written += bytes.size(); });
    return written;
  });
  if constexpr (std::is_same_v<W, ItemsetWindow>) {
    add("rules", true, [&](const Query& query) { return window.rules({query, 0}).size(); });
    add("count_rules", false, [&](const Query& query) {
      return window.count_rules({query, 0}).patterns;
    });
  } else {
    add("predict", true, [&](const Query& query) { return window.predict(query).size(); });
  }
  for (const Strategy strategy : {Strategy::automatic, Strategy::remine, Strategy::incremental}) {
    for (const int read : {0, 1, 2}) {
      all.push_back({"strategy " + std::to_string(static_cast<int>(strategy)) + ", read " +
                         std::to_string(read),
                     read != 0, [&window, strategy, read](const Query& query) {
                       return standing_asker(window, query, strategy, read);
                     }});
    }
  }
  return all;
}

/// Each kind, and `top`.
inline std::vector<Query> queries(Count min_count) {
  return {{.min_count = min_count},
          {.min_count = min_count, .kind = Kind::closed},
          {.min_count = min_count, .kind = Kind::maximal},
          {.min_count = min_count, .top = 30}};
}

inline std::string describe(const Question& question, const Query& query) {
  return question.name + ", kind " + std::to_string(static_cast<int>(query.kind)) + ", top " +
         std::to_string(query.top);
}

template <class Call>
std::optional<ErrorCode> error_of(Call&& call) {
  try {
    static_cast<void>(call());
    return std::nullopt;
  } catch (const Error& error) {
    return error.code();
  }
}

/// Records with about half of 24 items, or symbols of 4, so that a search has work to share.
inline void fill_densely(ItemsetWindow& window, Count size) {
  for (Count position = 0; position < size; ++position) {
    Items record;
    for (Item item = 0; item < 24; ++item) {
      if (symbol_at(position * 24 + item) % 2 == 0) record.push_back(item);
    }
    window.push(record);
  }
}

inline void fill_densely(RepeatWindow& window, Count size) {
  for (Count position = 0; position < size; ++position) window.push(symbol_at(position) % 4);
}

}  // namespace miner::service
