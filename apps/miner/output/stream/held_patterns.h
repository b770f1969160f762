// A report's patterns until it is known to be whole: the first in memory, and the rest in a
// temporary file that has no name. They are packed, since their lines would take several times the
// room.
#pragma once

#include <miner/patterns.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace miner::app {

/// Appends `patterns` to `bytes` as one pack. Every item is below `item_limit`.
void pack(std::span<const Pattern> patterns, std::size_t item_limit, std::string& bytes);

/// The patterns of whole packs.
class Unpacked {
 public:
  /// Valid until the next call.
  std::span<const Pattern> read(std::string_view packs);

 private:
  std::vector<Item> items_;
  std::vector<Pattern> patterns_;
};

/// A queue of packs. All are added before any is taken.
class HeldPatterns {
 public:
  explicit HeldPatterns(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}
  HeldPatterns(const HeldPatterns&) = delete;
  HeldPatterns& operator=(const HeldPatterns&) = delete;
  ~HeldPatterns();

  /// False if there is no room, under `most_bytes` or on the disk. It then holds what it did.
  bool add(std::string_view packs);

  /// Sets `packs` to the next few. False if there are none.
  bool take(std::string& packs);

  /// How often take() succeeds.
  [[nodiscard]] std::size_t pieces() const { return pieces_.size(); }

 private:
  void note_pieces(std::string_view packs);

  std::uint64_t most_bytes_;
  std::string memory_;
  int file_ = -1;
  std::uint64_t added_ = 0;
  std::uint64_t taken_ = 0;
  std::vector<std::size_t> pieces_;  ///< The size of what each take() gives.
  std::size_t next_piece_ = 0;
};

}  // namespace miner::app
