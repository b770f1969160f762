#pragma once

#include <miner/query.h>
#include <miner/types.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace miner {

/// An itemset, with its items in Query::order, or a repeat. `items` views memory that it does not
/// own.
struct Pattern {
  std::span<const Item> items;
  Count count = 0;
};

/// Appends the bytes of `patterns` to `bytes`, and leaves those that are there. See Window::stream.
using Encode = std::function<void(std::span<const Pattern> patterns, std::string& bytes)>;

/// Takes the next bytes of an encoded answer. They last for the call.
using Write = std::function<void(std::string_view bytes)>;

/// The state of the window that an answer describes, and the answer's size.
struct Summary {
  Count position = 0;   ///< Records or symbols pushed so far.
  Count size = 0;       ///< Records or symbols in the window.
  Count min_count = 0;  ///< The least count that the query's thresholds allow at that size.
  Count patterns = 0;

  friend bool operator==(const Summary&, const Summary&) = default;
};

/// An answer. It owns its items and outlives its window. Any threads may share a const one.
class MINER_API Patterns {
 public:
  using const_iterator = const Pattern*;

  Patterns() = default;

  /// `storage` keeps alive the memory that `patterns` view. `summary.patterns` is set from them.
  Patterns(Summary summary, std::vector<Pattern> patterns, std::shared_ptr<const void> storage);

  [[nodiscard]] std::size_t size() const noexcept { return list_ ? summary_.patterns : 0; }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] const Pattern& operator[](std::size_t index) const { return begin()[index]; }
  [[nodiscard]] const_iterator begin() const noexcept { return list_.get(); }
  [[nodiscard]] const_iterator end() const noexcept { return begin() + size(); }
  [[nodiscard]] const Summary& summary() const noexcept { return summary_; }

  /// Sorts by rank: the higher count first, then the shorter pattern, then by the first item that
  /// differs.
  void rank(const ItemOrder& order = {});

 private:
  friend class Run;

  Summary summary_;
  std::shared_ptr<Pattern> list_;  // The first of an array, which copies share until one is ranked.
  std::shared_ptr<const void> storage_;
};

}  // namespace miner
