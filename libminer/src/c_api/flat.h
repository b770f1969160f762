// Results for the C API: each is one block from malloc, a struct followed by the arrays it names.
#pragma once

#include <miner/miner.h>
#include <miner/miner_c.h>

#include <cstddef>
#include <span>

namespace miner {

miner_summary flatten(const Summary& summary);

/// These throw ErrorCode::out_of_memory unless the answer and its copy together fit `max_memory`.
/// The copy can be far the larger, because repeats that overlap share their symbols.
miner_patterns* flatten(const Patterns& found, std::size_t max_memory);
miner_changes* flatten(const Changes& changes, std::size_t max_memory);
miner_rules* flatten(const Rules& rules, std::size_t max_memory);

miner_predictions* flatten(std::span<const Prediction> guesses);
miner_positions* flatten(std::span<const Count> positions);
miner_checkpoint* flatten(std::span<const std::byte> checkpoint);

}  // namespace miner
