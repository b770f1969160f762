#include "repeats/suffix_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "parallel/tasks.h"
#include "query/pace.h"
#include "repeats/key_sorter.h"

namespace miner::repeats {
namespace {

// A bucket of about this size is sorted within the first-level cache (repeats_bench, genomes).
constexpr std::size_t kBucketSize = 1'024;
constexpr unsigned kMaxBucketBits = 16;

constexpr std::size_t kSliceSize = 32'768;
constexpr std::size_t kMaxDepth = 250;

// Another round pays while the last one dropped a share of its positions, and enough are left.
constexpr std::size_t kDroppedOneIn = 4;
constexpr std::size_t kLeftOneIn = 32;

class Sorter {
 public:
  Sorter(const Source& source, const Wanted& wanted, const Plan& plan, Budget& budget,
         SuffixOrder& order)
      : codes_(source.text().codes()),
        size_(source.text().size()),
        symbols_(source.alphabet().size()),
        wanted_(wanted),
        plan_(plan),
        budget_(budget),
        order_(order) {}

  void run() {
    order_.depth = order_.bucket_depth = choose_bucket_depth();
    slice(fill_buckets());
    for (std::size_t before = 2 * size_, left = positions_left();
         left != 0 && wanted_.needs_counts_beyond(order_.depth) &&
         order_.depth + key_codes() <= kMaxDepth && before - left >= before / kDroppedOneIn &&
         left >= size_ / kLeftOneIn;) {
      const bool first_round = order_.depth == order_.bucket_depth;
      for_each_slice([&](std::size_t slice) { refine(groups_[slice]); });
      order_.depth += key_codes();
      before = first_round ? before : left;
      left = positions_left();
    }
    for (const Buffer<Range>& groups : groups_) {
      budget_.check();
      order_.deepest.insert(order_.deepest.end(), groups.begin(), groups.end());
    }
    if (wanted_.kind != Kind::all) find_changes();
    find_frequent();
  }

 private:
  [[nodiscard]] unsigned position_bits() const { return std::bit_width(size_); }

  [[nodiscard]] unsigned key_codes() const {
    const unsigned most = codes_.fit(kWordBits - position_bits());
    return std::min<std::size_t>(most - 1, wanted_.max_length - order_.depth) + 1;
  }

  [[nodiscard]] std::size_t choose_bucket_depth() const {
    std::size_t depth = 1;
    for (std::size_t buckets = symbols_;
         buckets * symbols_ * kBucketSize <= size_ && (depth + 1) * codes_.bits() <= kMaxBucketBits;
         buckets *= symbols_) {
      ++depth;
    }
    return depth;
  }

  template <class Work>
  void for_each_slice(Work work) const {
    parallel_for(plan_.threads, order_.slices.size(), [&](std::size_t slice) {
      budget_.check();
      work(slice);
    });
  }

  // Returns where each bucket ends.
  Buffer<Position> fill_buckets() {
    const unsigned depth = order_.depth;
    const unsigned shift = kWordBits - depth * codes_.bits();
    const std::size_t buckets = (symbols_ + 1) << ((depth - 1) * codes_.bits());
    const std::size_t parts =
        std::clamp<std::size_t>(size_ / std::max(buckets, kSliceSize), 1, plan_.threads);
    const auto for_each_position = [&](auto visit) {
      parallel_for(plan_.threads, parts, [&](std::size_t part) {
        const Codes codes = codes_;
        Position* const next = next_.data() + part * buckets;
        const std::size_t end = size_ * (part + 1) / parts;
        for (std::size_t at = size_ * part / parts; at < end; at += kSliceSize) {
          budget_.check();
          codes.for_each(
              at, std::min(end, at + kSliceSize),
              [=](std::size_t position, Word word) { visit(next[word >> shift], position); },
              depth);
        }
      });
    };

    Pace pace(budget_);
    pace.fill(next_, parts * buckets, Position{0});
    for_each_position([](Position& count, std::size_t) { ++count; });
    Buffer<Position> ends(buckets, budget_);
    Position total = 0;
    pace.for_each(0, buckets, [&](std::size_t bucket) {
      for (std::size_t part = 0; part < parts; ++part) {
        total += std::exchange(next_[part * buckets + bucket], total);
      }
      ends[bucket] = total;
    });
    order_.positions.resize(size_);
    for_each_position([positions = order_.positions.data()](Position& next, std::size_t position) {
      positions[next++] = position;
    });
    return ends;
  }

  // Cuts the order into slices, and notes what the buckets alone tell.
  void slice(const Buffer<Position>& ends) {
    Pace pace(budget_);
    order_.shared.resize(size_ + SuffixOrder::kPadding);
    std::uint8_t* const shared = order_.shared.data();
    std::fill_n(shared + size_, SuffixOrder::kPadding, 0);
    const unsigned shift = kWordBits - order_.depth * codes_.bits();
    const std::size_t first_bucket = std::size_t{1} << ((order_.depth - 1) * codes_.bits());
    const Position first = ends[first_bucket - 1];
    Word last_key = 0;
    pace.for_each(first_bucket, ends.size(), [&](std::size_t bucket) {
      const Range range{ends[bucket - 1], ends[bucket]};
      if (range.begin == range.end) return;
      if (range.begin == first || range.end - order_.slices.back().begin > kSliceSize) {
        order_.slices.push_back(range);
        groups_.emplace_back(budget_);
      }
      order_.slices.back().end = range.end;
      const Word key = Word{bucket} << shift;
      const auto within = static_cast<std::uint8_t>(codes_.shared(key, key));
      shared[range.begin - 1] = codes_.shared(std::exchange(last_key, key), key);
      pace.for_each(range.begin, range.end, [=](std::size_t i) { shared[i] = within; });
      if (within == order_.depth && range.end - range.begin >= wanted_.min_count) {
        groups_.back().push_back(range);
      }
    });
    shared[size_ - 1] = 0;
  }

  [[nodiscard]] std::size_t positions_left() const {
    std::size_t left = 0;
    for (const Buffer<Range>& groups : groups_) {
      for (const Range& group : groups) left += group.end - group.begin;
    }
    return left;
  }

  // Sorts each group by its next codes, and replaces it by the frequent groups that remain.
  void refine(Buffer<Range>& groups) const {
    if (groups.empty()) return;
    const Codes codes = codes_;
    const unsigned depth = order_.depth;
    const unsigned more = key_codes();
    const unsigned payload_bits = kWordBits - more * codes.bits();
    const Word key_mask = ~Word{0} << payload_bits;
    const std::size_t min_count = wanted_.min_count;
    KeySorter sorter({.min_group = min_count,
                      .payload_bits = payload_bits,
                      .density = std::log2(std::max<double>(symbols_, 2)) / codes.bits(),
                      .target = plan_.target},
                     budget_);
    Pace pace(budget_);
    Buffer<Range> remaining(budget_);
    for (const Range& group : groups) {
      const std::size_t size = group.end - group.begin;
      Position* const positions = order_.positions.data() + group.begin;
      std::uint8_t* const shared = order_.shared.data() + group.begin;
      Word* const keys = sorter.keys(size);
      pace.for_each(0, size, [=](std::size_t i) {
        keys[i] = (codes.from(positions[i] + depth) & key_mask) | positions[i];
      });
      const Word* const sorted = sorter.sort();
      positions[size - 1] = sorted[size - 1] & ~key_mask;
      pace.for_each(1, size, [=](std::size_t i) {
        positions[i - 1] = sorted[i - 1] & ~key_mask;
        shared[i - 1] = depth + codes.shared(sorted[i - 1] & key_mask, sorted[i]);
      });
      for (std::size_t end = 0; end + 1 < size;) {
        const auto* const next = std::memchr(shared + end, depth + more, size - 1 - end);
        if (next == nullptr) break;
        const std::size_t begin = static_cast<const std::uint8_t*>(next) - shared;
        for (end = begin + 1; end < size && shared[end - 1] == depth + more;) ++end;
        if (end - begin < min_count) continue;
        remaining.push_back(
            {static_cast<Position>(group.begin + begin), static_cast<Position>(group.begin + end)});
      }
    }
    groups = std::move(remaining);
  }

  void find_changes() {
    order_.shared_after_change.resize(size_ + SuffixOrder::kPadding);
    std::fill_n(&order_.shared_after_change[size_ - 1], SuffixOrder::kPadding + 1, 0);
    for_each_slice([&](std::size_t slice) {
      const Codes codes = codes_;
      const Position* const positions = order_.positions.data();
      const std::uint8_t* const shared = order_.shared.data();
      std::uint8_t* const out = order_.shared_after_change.data();
      const auto [begin, end] = order_.slices[slice];
      Code before = codes[positions[begin] - 1];
      Pace(budget_).for_each(begin, std::min<std::size_t>(end, size_ - 1), [&](std::size_t i) {
        const Code next = codes[positions[i + 1] - 1];
        out[i] = shared[i] * ((before != next) | (next == kStop));
        before = next;
      });
    });
  }

  // A sliding minimum of `shared`, whose width doubles with each pass.
  void find_frequent() {
    Pace pace(budget_);
    order_.frequent.resize(size_ + SuffixOrder::kPadding);
    std::uint8_t* const out = order_.frequent.data();
    const std::uint8_t* const shared = order_.shared.data();
    const std::size_t first = order_.slices.empty() ? size_ : order_.slices.front().begin;
    pace.for_each(first, order_.frequent.size(), [=](std::size_t i) { out[i] = shared[i]; });
    for (std::size_t width = 1, step = 0; width + 1 < wanted_.min_count; width += step) {
      step = std::min<std::size_t>(width, wanted_.min_count - 1 - width);
      pace.for_each(first, size_ - step,
                    [=](std::size_t i) { out[i] = std::min(out[i], out[i + step]); });
    }
  }

  const Codes codes_;
  const std::size_t size_;
  const std::size_t symbols_;
  const Wanted& wanted_;
  const Plan& plan_;
  Budget& budget_;
  SuffixOrder& order_;

  Buffer<Position> next_{budget_};     // For each part of the text and each bucket, the next place.
  std::vector<Buffer<Range>> groups_;  // By slice: the frequent groups at the current depth.
};

}  // namespace

SuffixOrder::SuffixOrder(const Source& source, const Wanted& wanted, const Plan& plan,
                         Budget& budget)
    : positions(budget),
      shared(budget),
      shared_after_change(budget),
      frequent(budget),
      slices(budget),
      deepest(budget) {
  Sorter(source, wanted, plan, budget, *this).run();
}

}  // namespace miner::repeats
