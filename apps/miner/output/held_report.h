#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "output/buffer.h"

namespace miner::app {

/// A report's bytes until it is known to be whole: the first in memory, and the rest in a temporary
/// file that has no name.
class HeldReport {
 public:
  static constexpr std::uint64_t kMemoryBytes = std::uint64_t{8} << 20;

  /// `memory` is scratch space, which one report passes on to the next.
  HeldReport(std::string& memory, std::uint64_t most_bytes);
  HeldReport(const HeldReport&) = delete;
  HeldReport& operator=(const HeldReport&) = delete;
  ~HeldReport();

  /// False if there is no room, under `most_bytes` or on the disk. It then holds what it did.
  bool add(std::string_view bytes);

  void write_to(Buffer& buffer) const;

 private:
  std::string& memory_;
  std::uint64_t most_bytes_;
  int file_ = -1;
  std::uint64_t file_bytes_ = 0;
};

}  // namespace miner::app
