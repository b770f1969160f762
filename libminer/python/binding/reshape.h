// The reshaping that NumPy is slow at, for long tables and for Spark's shards.
#pragma once

#include "arrays.h"

namespace miner::python {

/// (order, offsets): the indices of `groups`, whose values are below `count`, sorted stably.
nb::tuple sort_groups(const Vector<std::int64_t>& groups, std::size_t count);

/// (pivots, starts, ends): each longest run of `ranks` whose highest rank, its pivot, is `shard`
/// modulo `shards`. A negative rank ends all runs. A run comes after those that it holds.
nb::tuple pivot_runs(const Vector<std::int32_t>& ranks, std::int32_t shard, std::int32_t shards);

/// (values, offsets): the stretches of `values` from each start up to its end, one after another.
nb::tuple gather(const Vector<std::int32_t>& values, const Vector<std::int64_t>& starts,
                 const Vector<std::int64_t>& ends);

}  // namespace miner::python
