// What users do without a sliding-window miner: a suffix array from libdivsufsort, then Kasai's
// LCP pass, for each window. Link with `divsufsort`.
#pragma once

#include <divsufsort.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace miner::bench {

/// Keeps its arrays between builds, so that a timing holds no allocation of ours.
class SuffixArray {
 public:
  /// The byte that stands for a boundary. Symbols are the other 255.
  static constexpr std::uint8_t kBoundary = 0;

  /// The part that is timed.
  void build(std::span<const std::uint8_t> text) {
    const auto size = static_cast<saidx_t>(text.size());
    suffixes_.resize(size);
    previous_.resize(size);
    lcp_.resize(size);
    if (size == 0) return;
    divsufsort(text.data(), suffixes_.data(), size);

    // In text order, as Kärkkäinen, Manzini and Puglisi do it, which is the faster way.
    previous_[suffixes_[0]] = size;
    for (saidx_t i = 1; i < size; ++i) previous_[suffixes_[i]] = suffixes_[i - 1];
    for (saidx_t i = 0, shared = 0; i < size; ++i) {
      const saidx_t other = previous_[i];
      const saidx_t room = size - std::max(i, other);
      shared = std::min(shared, room);
      while (shared < room && text[i + shared] == text[other + shared]) ++shared;
      previous_[i] = shared;
      shared -= shared > 0 ? 1 : 0;
    }
    for (saidx_t i = 0; i < size; ++i) lcp_[i] = previous_[suffixes_[i]];
  }

  /// How many distinct repeats of the text last built occur `min_count` times, for 2 or more.
  [[nodiscard]] std::uint64_t count_repeats(std::span<const std::uint8_t> text,
                                            std::size_t min_count) const {
    std::vector<saidx_t> room(text.size() + 1, 0);
    for (std::size_t i = text.size(); i-- > 0;)
      room[i] = text[i] == kBoundary ? 0 : room[i + 1] + 1;

    // `minima` holds the rising minima of the LCPs among the last `min_count` suffixes.
    std::vector<std::size_t> minima;
    std::uint64_t repeats = 0;
    saidx_t last = 0;
    for (std::size_t i = 1, head = 0; i < text.size(); ++i) {
      while (minima.size() > head && lcp_[minima.back()] >= lcp_[i]) minima.pop_back();
      minima.push_back(i);
      if (i + 1 < min_count) continue;
      if (minima[head] + min_count <= i + 1) ++head;
      const saidx_t shared = std::min(lcp_[minima[head]], room[suffixes_[i]]);
      repeats += std::max(shared - last, 0);
      last = shared;
    }
    return repeats;
  }

 private:
  std::vector<saidx_t> suffixes_;
  std::vector<saidx_t> previous_;
  std::vector<saidx_t> lcp_;
};

}  // namespace miner::bench
