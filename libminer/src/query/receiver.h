#pragma once

#include <miner/patterns.h>

#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "query/budget.h"
#include "query/chunk.h"

namespace miner {

/// A chunk on its way into the answer.
struct Parcel {
  Chunk chunk;
  std::string text{};  ///< The bytes of its first patterns, if they are encoded.
  std::size_t encoded_cells = 0;

  [[nodiscard]] std::size_t bytes() const { return chunk.bytes() + text.size(); }
};

/// The callbacks that take a streamed answer. They must outlive it.
class Receiver {
 public:
  explicit Receiver(const std::function<void(Pattern)>& visit) : visit_(&visit) {}
  Receiver(const Encode& encode, const Write& write) : encode_(&encode), write_(&write) {}

  /// The part of the work that needs no order. For any number of threads at once.
  void prepare(Parcel& parcel);

  /// The rest. For one thread at a time, in the answer's order.
  void take(Parcel parcel, const Budget& budget);

 private:
  void encode_more(Parcel& parcel) const;

  const std::function<void(Pattern)>* visit_ = nullptr;
  const Encode* encode_ = nullptr;
  const Write* write_ = nullptr;

  std::mutex mutex_;
  std::vector<std::string> spare_texts_;  // Fresh ones would cost a page fault for each 4 kB.
};

}  // namespace miner
