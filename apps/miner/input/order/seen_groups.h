#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "checkpoint/codec.h"

namespace miner::app {

/// Tells whether a group comes for the first time.
class SeenGroups {
 public:
  enum class Memory {
    last,    ///< Enough while the ids ascend; in doubt as soon as one does not.
    all,     ///< A hash for each group.
    recent,  ///< The same for at least the last half a million, so that an endless pipe can run.
  };

  explicit SeenGroups(Memory memory) : memory_(memory) {}

  /// Keeps the hashes so far.
  void set_memory(Memory memory) { memory_ = memory; }

  /// False if the group may have come before.
  bool add(Item key, std::string_view group);

  void save(Encoder& encoder) const;
  void load(Decoder& decoder);

 private:
  using Table = std::vector<std::uint64_t>;

  static std::uint64_t& slot_for(Table& table, std::uint64_t hash);
  void make_room();

  Memory memory_;
  std::string last_;
  Table newer_;
  Table older_;
  std::size_t size_ = 0;  ///< Of newer_.
};

}  // namespace miner::app
