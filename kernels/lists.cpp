#include "kernels/lists.h"

#include <algorithm>

#include "kernels/aligned.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lists.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace miner::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Rows lie all over a large array, so each is fetched this many rows ahead.
constexpr std::size_t kPrefetchDistance = 32;

constexpr hn::ScalableTag<std::int32_t> d;
constexpr std::size_t kLanes = hn::MaxLanes(d);
using Numbers = hn::Vec<decltype(d)>;

HWY_INLINE Numbers load(const std::uint32_t* from) {
  return hn::LoadU(d, reinterpret_cast<const std::int32_t*>(from));
}

HWY_INLINE void store(Numbers numbers, std::uint32_t* to) {
  hn::StoreU(numbers, d, reinterpret_cast<std::int32_t*>(to));
}

// Moves the wanted lanes to the front.
HWY_INLINE Numbers compress(Numbers numbers, hn::Mask<decltype(d)> wanted) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_NEON
  // Highway 1.0 copies its own table to the stack at each call.
  alignas(kLineBytes) static constexpr auto kLanesOf = [] {
    std::array<std::int32_t, kLanes << kLanes> table{};
    for (std::size_t mask = 0; mask < 1U << kLanes; ++mask) {
      for (std::size_t lane = 0, at = mask * kLanes; lane < kLanes; ++lane) {
        if ((mask >> lane & 1) != 0) table[at++] = static_cast<std::int32_t>(lane);
      }
    }
    return table;
  }();
  std::uint8_t mask[8];
  hn::StoreMaskBits(d, wanted, mask);
  return hn::TableLookupLanes(numbers, hn::SetTableIndices(d, &kLanesOf[mask[0] * kLanes]));
#else
  return hn::Compress(numbers, wanted);
#endif
}

std::size_t flatten(const std::uint32_t* cells, const std::uint32_t* starts, std::size_t begin,
                    std::size_t end, std::uint32_t bound, Flattened& out) {
  // Most rows fit in one step, so that the loop over a row is seldom mispredicted.
  constexpr std::size_t kStep = kLanes == 1 ? 1 : kListPadding;
  auto* const values = reinterpret_cast<std::int32_t*>(out.values);
  auto* const rows = reinterpret_cast<std::int32_t*>(out.rows);
  const auto bounds = hn::Set(d, static_cast<std::int32_t>(bound));
  const std::size_t capacity = out.capacity;
  std::size_t size = out.size;
  std::size_t row = begin;
  for (; row < end; ++row) {
    const std::uint32_t* const ahead = cells + starts[std::min(row + kPrefetchDistance, end - 1)];
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + kListPadding);
    const auto* const cell = reinterpret_cast<const std::int32_t*>(cells + starts[row]);
    const std::int32_t length = cell[0];
    if (size + length > capacity) break;
    const auto index = hn::Set(d, static_cast<std::int32_t>(row));
    for (std::int32_t step = 0; step < length; step += kStep) {
      for (std::int32_t at = step; at < step + static_cast<std::int32_t>(kStep); at += kLanes) {
        const auto some = hn::LoadU(d, cell + 1 + at);
        const auto wanted =
            hn::And(hn::Lt(some, bounds), hn::Lt(hn::Iota(d, 0), hn::Set(d, length - at)));
        hn::StoreU(compress(some, wanted), d, values + size);
        hn::StoreU(index, d, rows + size);
        size += hn::CountTrue(d, wanted);
      }
    }
  }
  out.size = size;
  return row;
}

void sift(const std::uint32_t* marks, std::size_t begin, std::size_t end, Flattened& cells) {
  // The marks of a block are looked up first, so that no load waits for a store to find its place.
  constexpr std::size_t kBlock = 256;
  alignas(kLineBytes) std::uint32_t marked[kBlock];
  std::uint32_t* const values = cells.values;
  std::uint32_t* const rows = cells.rows;
  std::size_t size = cells.size;
  while (end - begin >= kLanes) {
    const std::size_t block = std::min(kBlock, (end - begin) / kLanes * kLanes);
    for (std::size_t i = 0; i < block; ++i) marked[i] = marks[values[begin + i]];
    for (std::size_t i = 0; i < block; i += kLanes, begin += kLanes) {
      const auto wanted = hn::Ne(load(marked + i), hn::Zero(d));
      store(compress(load(values + begin), wanted), values + size);
      store(compress(load(rows + begin), wanted), rows + size);
      size += hn::CountTrue(d, wanted);
    }
  }
  for (; begin < end; ++begin) {
    rows[size] = rows[begin];
    values[size] = values[begin];
    size += marks[values[size]] != 0 ? 1 : 0;
  }
  cells.size = size;
}

std::size_t set_apart(std::uint32_t key, const std::uint32_t* keys, std::uint32_t* values,
                      std::size_t size, std::uint32_t* other_keys, std::uint32_t* other_values) {
  const Numbers wanted = hn::Set(d, static_cast<std::int32_t>(key));
  std::size_t kept = 0;
  for (std::size_t at = 0; at < size; at += kLanes) {
    const Numbers some_keys = load(keys + at);
    const Numbers some_values = load(values + at);
    const auto equal = hn::Eq(some_keys, wanted);
    store(compress(some_values, equal), values + kept);
    store(compress(some_keys, hn::Not(equal)), other_keys + at - kept);
    store(compress(some_values, hn::Not(equal)), other_values + at - kept);
    kept += hn::CountTrue(d, hn::And(equal, hn::FirstN(d, size - at)));
  }
  return kept;
}

std::size_t find(std::uint32_t value, const std::uint32_t* values, std::size_t begin,
                 std::size_t end) {
  const Numbers wanted = hn::Set(d, static_cast<std::int32_t>(value));
  for (; begin + kLanes <= end; begin += kLanes) {
    const auto lane = hn::FindFirstTrue(d, hn::Eq(load(values + begin), wanted));
    if (lane >= 0) return begin + lane;
  }
  return std::find(values + begin, values + end, value) - values;
}

}  // namespace

const ListKernels& list_table() {
  static constexpr ListKernels kTable{flatten, sift, set_apart, find};
  return kTable;
}

}  // namespace miner::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace miner::kernels {

const ListKernels& list_kernels(Target target) { return MINER_DISPATCH(list_table, target); }

}  // namespace miner::kernels
#endif
