#pragma once

#include <cstddef>
#include <cstdint>

namespace miner::kernels {

/// Writes the index of each count that reaches `least`, ascending, and returns how many do. Counts
/// are below 2^31, and `indices` has room for all of them.
std::size_t indices_reaching(const std::uint32_t* counts, std::size_t size, std::uint32_t least,
                             std::uint32_t* indices);

}  // namespace miner::kernels
