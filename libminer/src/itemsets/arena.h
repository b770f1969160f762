#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "kernels/aligned.h"
#include "query/budget.h"

namespace miner::itemsets {

/// Memory for a depth-first search: taken by a bump, and given back by rewinding to a mark.
class Arena {
 public:
  struct Mark {
    std::size_t blocks = 0;
    std::byte* next = nullptr;
    std::byte* end = nullptr;
  };

  explicit Arena(Budget& budget) : budget_(budget) {}

  /// Uninitialised, and a whole number of lines.
  template <class T>
  T* take(std::size_t size) {
    const std::size_t bytes =
        (size * sizeof(T) + kernels::kLineBytes - 1) / kernels::kLineBytes * kernels::kLineBytes;
    if (bytes > static_cast<std::size_t>(top_.end - top_.next)) [[unlikely]]
      open_block(bytes);
    std::byte* const taken = top_.next;
    top_.next += bytes;
    return reinterpret_cast<T*>(taken);
  }

  [[nodiscard]] const Mark& mark() const { return top_; }
  void rewind(const Mark& mark) { top_ = mark; }

  /// Frees the blocks that lie wholly after `mark`.
  void trim(const Mark& mark) {
    blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(mark.blocks), blocks_.end());
  }

 private:
  static constexpr std::size_t kFirstBlockBytes = std::size_t{1} << 15;

  void open_block(std::size_t bytes) {
    if (top_.blocks == blocks_.size()) blocks_.emplace_back(budget_);
    Buffer<std::byte>& block = blocks_[top_.blocks];
    if (block.size() < bytes) {
      // With some slack, because each sibling tends to need a little more than the last.
      const std::size_t usual = kFirstBlockBytes << std::min<std::size_t>(top_.blocks, 5);
      const std::size_t size = std::max({bytes, usual, block.size() * 3 / 2});
      block = Buffer<std::byte>(budget_);
      block.resize(size);
      // One step of a search may write all over the block. The system can take milliseconds to
      // supply each huge page, so they are asked for here, between checks of the budget.
      for (std::size_t at = kernels::kHugePageBytes; at < bytes; at += kernels::kHugePageBytes) {
        block[at] = std::byte{0};
        budget_.check();
      }
    }
    top_ = {top_.blocks + 1, block.data(), block.data() + block.size()};
  }

  Budget& budget_;
  std::vector<Buffer<std::byte>> blocks_;
  Mark top_;
};

}  // namespace miner::itemsets
