// Facts about this build and this machine. Any thread may call these.
#pragma once

#include <miner/types.h>

#include <string>
#include <vector>

namespace miner {

/// The library's version, such as "0.1.0".
MINER_API const char* version() noexcept;

/// The names that Query::simd takes on this CPU. The first is the best, and the default.
MINER_API std::vector<std::string> simd_available();

/// The most threads that a query from the calling thread uses: the size of its TBB arena.
MINER_API unsigned threads_available();

}  // namespace miner
