#pragma once

#include <miner/export.h>

#include <cstdint>

namespace miner {

/// An item of a record, or a symbol of a stream. Every value is allowed.
using Item = std::uint32_t;

/// A number of records, symbols, occurrences or patterns.
using Count = std::uint64_t;

/// A time or a duration, in ticks of the caller's choice. One window uses one unit throughout.
using Time = std::int64_t;

/// The most records or symbols that a window holds.
inline constexpr Count kMaxWindowSize = 2'000'000'000;

/// The most items that one record is given with.
inline constexpr Count kMaxRecordWidth = 1'000'000;

}  // namespace miner
