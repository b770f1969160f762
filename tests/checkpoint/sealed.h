#pragma once

#include <cstddef>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace miner {

/// With its last eight bytes replaced by the checksum of the rest.
inline std::vector<std::byte> sealed(std::vector<std::byte> bytes) {
  if (bytes.size() < 8) return bytes;
  const std::size_t body = bytes.size() - 8;
  const XXH64_hash_t checksum = XXH64(bytes.data(), body, 0);
  for (std::size_t i = 0; i < 8; ++i) bytes[body + i] = static_cast<std::byte>(checksum >> 8 * i);
  return bytes;
}

}  // namespace miner
