#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/aligned.h"
#include "kernels/target.h"

namespace miner::kernels {

/// The number of bits that are set in all of two or more `columns`, each `words` long.
using CountIntersection = std::uint64_t (*)(std::span<const Word* const> columns,
                                            std::size_t words);

CountIntersection count_intersection_for(Target target);

}  // namespace miner::kernels
