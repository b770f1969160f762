// NumPy arrays in and out, and the reshaping that NumPy is slow at.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace miner::python {

namespace nb = nanobind;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

using Matrix = nb::ndarray<const bool, nb::ndim<2>, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Vector<T>& array) {
  return {array.data(), array.size()};
}

/// A NumPy array that owns `values`.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  values.reserve(1);  // Even an empty array needs an address.
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner(owned.get(),
                          [](void* kept) noexcept { delete static_cast<std::vector<T>*>(kept); });
  std::vector<T>& kept = *owned.release();
  return nb::cast(nb::ndarray<nb::numpy, T, nb::ndim<1>>(kept.data(), {kept.size()}, owner));
}

/// (columns, offsets): the true cells of each row. The matrix is contiguous in C or Fortran order.
nb::tuple true_cells(const Matrix& matrix);

/// (order, offsets): the indices of `groups`, whose values are below `count`, sorted stably.
nb::tuple sort_groups(const Vector<std::int64_t>& groups, std::size_t count);

/// (pivots, starts, ends): each longest run of `ranks` whose highest rank, its pivot, is `shard`
/// modulo `shards`. A negative rank ends all runs. A run comes after those that it holds.
nb::tuple pivot_runs(const Vector<std::int32_t>& ranks, std::int32_t shard, std::int32_t shards);

/// (values, offsets): the stretches of `values` from each start up to its end, one after another.
nb::tuple gather(const Vector<std::int32_t>& values, const Vector<std::int64_t>& starts,
                 const Vector<std::int64_t>& ends);

}  // namespace miner::python
