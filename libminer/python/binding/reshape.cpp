#include "reshape.h"

#include <algorithm>
#include <numeric>

namespace miner::python {
nb::tuple sort_groups(const Vector<std::int64_t>& groups, std::size_t count) {
  std::vector<std::int64_t> offsets(count + 1);
  const std::span<std::int64_t> next = std::span(offsets).subspan(1);
  for (const std::size_t group : span_of(groups)) {
    if (group >= count) throw nb::value_error("a row number is out of range");
    ++next[group];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});
  std::vector<std::int64_t> order(groups.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[next[groups.data()[i]]++] = i;
  return nb::make_tuple(to_numpy(std::move(order)), to_numpy(std::move(offsets)));
}

nb::tuple pivot_runs(const Vector<std::int32_t>& ranks, std::int32_t shard, std::int32_t shards) {
  struct Run {
    std::int32_t pivot;
    std::int64_t start;
  };
  std::vector<Run> open;  // Their pivots descend.
  std::vector<std::int64_t> pivots;
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> ends;
  const auto size = static_cast<std::int64_t>(ranks.size());
  for (std::int64_t at = 0; at <= size; ++at) {
    const std::int32_t rank = at < size ? ranks.data()[at] : -1;
    std::int64_t start = at;
    for (; !open.empty() && (rank < 0 || open.back().pivot < rank); open.pop_back()) {
      start = open.back().start;
      if (open.back().pivot % shards != shard) continue;
      pivots.push_back(open.back().pivot);
      starts.push_back(start);
      ends.push_back(at);
    }
    if (rank >= 0 && (open.empty() || open.back().pivot != rank)) open.push_back({rank, start});
  }
  return nb::make_tuple(to_numpy(std::move(pivots)), to_numpy(std::move(starts)),
                        to_numpy(std::move(ends)));
}

nb::tuple gather(const Vector<std::int32_t>& values, const Vector<std::int64_t>& starts,
                 const Vector<std::int64_t>& ends) {
  std::vector<std::int64_t> offsets(std::min(starts.size(), ends.size()) + 1);
  for (std::size_t i = 0; i + 1 < offsets.size(); ++i) {
    const std::size_t start = starts.data()[i];
    const std::size_t end = ends.data()[i];
    if (start > end || end > values.size()) throw nb::value_error("a stretch is out of range");
    offsets[i + 1] = offsets[i] + (end - start);
  }
  std::vector<std::int32_t> gathered(offsets.back());
  for (std::size_t i = 0; i + 1 < offsets.size(); ++i) {
    constexpr std::size_t kAhead = 16;
    if (i + kAhead < starts.size()) __builtin_prefetch(values.data() + starts.data()[i + kAhead]);
    std::copy_n(values.data() + starts.data()[i], offsets[i + 1] - offsets[i],
                gathered.data() + offsets[i]);
  }
  return nb::make_tuple(to_numpy(std::move(gathered)), to_numpy(std::move(offsets)));
}

}  // namespace miner::python
