// A window to bytes and back, in the format of docs/checkpoints.md. The bytes hold only what the
// caller pushed, and loading pushes it again, so the ring's layout is free to change.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "window/ring.h"
#include "window/snapshot.h"

namespace miner {

std::vector<std::byte> save_checkpoint(const Snapshot& snapshot);

/// Throws ErrorCode::invalid_input unless `checkpoint` is whole, and is of a ring of `content`.
Ring load_checkpoint(std::span<const std::byte> checkpoint, Content content);

}  // namespace miner
