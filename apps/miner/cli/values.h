// The values of options. Each function throws a Failure that names `option`.
#pragma once

#include <miner/types.h>

#include <cstdint>
#include <limits>
#include <string_view>

namespace miner::app {

std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t least = 0,
                          std::uint64_t most = std::numeric_limits<std::int64_t>::max());

/// Finite and not negative. 7% is the very same double as 0.07.
double parse_number(std::string_view option, std::string_view text);

/// Such as 90s, 1.5h or 1h30m, in microseconds. A bare number is seconds.
Time parse_duration(std::string_view option, std::string_view text, Time least = 1);

/// Such as 512K or 1.5G, in powers of 1,024.
std::uint64_t parse_size(std::string_view option, std::string_view text);

char parse_separator(std::string_view option, std::string_view text);

}  // namespace miner::app
