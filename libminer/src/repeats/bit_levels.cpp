// Koh and Chou's level-wise search: Appear(Px) = shift(Appear(P)) AND Appear(x), and a count is a
// popcount. Px is a candidate only if its suffix, P without its first symbol and then x, is
// frequent. No pattern's bit-sequence is kept: each level walks the trie of patterns over one tile
// of the window at a time, which stays in the first-level cache and shares out among threads.
//
// A candidate costs window/64 words whatever its count, so this wins where patterns are few. It
// stops once it has spent a fixed amount for each position.
#include "repeats/bit_levels.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

#include "kernels/repeats.h"
#include "parallel/tasks.h"
#include "repeats/appearances.h"

namespace miner::repeats {
namespace {

using kernels::kLineWords;
using kernels::TrieStep;

// In passes over one bit-sequence: about what position lists cost, and what a frequent pattern
// comes to with its candidates (repeats_bench, thresholds from 0.05% to 1%).
constexpr std::size_t kMaxPasses = 2'000;
constexpr std::size_t kPassesPerPattern = 5;

constexpr std::size_t kTileWords = 256;
constexpr std::size_t kWordsPerTask = std::size_t{1} << 20;
constexpr std::size_t kMaxLength = kWordBits - 1;

struct Node {
  std::uint32_t count = 0;
  std::uint32_t symbol = 0;  // Its last, as code − 1.
  std::uint32_t prefix = 0;  // The node of all its symbols but the last.
  std::uint32_t suffix = 0;  // And of all but the first.
  std::uint32_t first_child = 0;
  std::uint32_t end_child = 0;
  std::uint32_t best_extension = 0;  // The highest count of a frequent one, on either side.
  std::uint32_t serves = 0;          // The last length whose candidates it leads to.
};

class BitLevels {
 public:
  BitLevels(const Snapshot& snapshot, const Alphabet& alphabet, Wanted& wanted, Sink& sink)
      : snapshot_(snapshot), alphabet_(alphabet), wanted_(wanted), sink_(sink) {}

  BitLevels(const BitLevels&) = delete;
  ~BitLevels() {
    if (appearances_) sink_.budget().refund(Appearances::bytes(snapshot_, alphabet_.size()));
  }

  void run() {
    add_symbols();
    for (;;) {
      report_below(wanted_.unsettled_by(length()));
      if (!wanted_.needs_counts_beyond(length()) || length() == kMaxLength) return;
      if (!plan_level()) return;
      if (candidates_.empty()) break;
      add_level(count_candidates());
    }
    report_below(length() + 1);
    wanted_.max_length = 0;
  }

 private:
  // Of the longest patterns counted so far.
  [[nodiscard]] std::uint32_t length() const { return level_ends_.size() - 1; }

  // What is maximal depends on the threshold itself, so `top` must not raise that.
  [[nodiscard]] Count threshold() const {
    return std::max(wanted_.min_count, wanted_.kind == Kind::maximal ? 0 : sink_.floor());
  }

  void add_symbols() {
    nodes_.reserve(256 + alphabet_.size());
    nodes_.push_back({.first_child = 1, .end_child = static_cast<Code>(alphabet_.size() + 1)});
    for (std::uint32_t symbol = 0; symbol < alphabet_.size(); ++symbol) {
      nodes_.push_back({.count = snapshot_.counts[alphabet_.slots[symbol]], .symbol = symbol});
    }
    level_ends_ = {1, static_cast<std::uint32_t>(nodes_.size())};
  }

  // Lists the next level's candidates and the walk that counts them. False if they cost too much.
  bool plan_level() {
    const Count least = threshold();
    candidates_.clear();
    suffixes_.clear();
    Count occurrences = 0;
    for (std::uint32_t at = level_ends_[length() - 1]; at < nodes_.size(); ++at) {
      Node& node = nodes_[at];
      node.first_child = candidates_.size();
      const Node& suffix = nodes_[node.suffix];
      for (auto next = suffix.first_child; node.count >= least && next < suffix.end_child; ++next) {
        if (nodes_[next].count < least) continue;
        candidates_.push_back(nodes_[next].symbol);
        suffixes_.push_back(next);
      }
      node.end_child = candidates_.size();
      if (passes_ + candidates_.size() > most_passes_) return false;
      if (node.first_child == node.end_child) continue;
      occurrences += node.count;
      for (auto up = at; up != 0 && nodes_[up].serves != length(); up = nodes_[up].prefix) {
        nodes_[up].serves = length();
      }
    }
    plan_walk();
    passes_ += level_passes();
    const bool unbounded = wanted_.needs_counts_beyond(length() + 1);
    return passes_ + (unbounded ? occurrences / least * kPassesPerPattern : 0) <= most_passes_;
  }

  void plan_walk() {
    steps_.clear();
    std::array<std::uint32_t, kMaxLength + 1> path{0, 1};
    for (std::uint32_t depth = 1; depth != 0;) {
      if (path[depth] == nodes_[path[depth - 1]].end_child) {
        ++path[--depth];
        continue;
      }
      const Node& node = nodes_[path[depth]];
      if (node.serves == length()) {
        const bool last = depth == length();
        steps_.push_back({depth, node.symbol, last ? node.end_child - node.first_child : 0});
        if (!last) {
          path[++depth] = node.first_child;
          continue;
        }
      }
      ++path[depth];
    }
  }

  [[nodiscard]] std::size_t level_passes() const { return 2 * steps_.size() + candidates_.size(); }

  Buffer<std::uint32_t> count_candidates() {
    Budget& budget = sink_.budget();
    if (!appearances_) {
      budget.charge(Appearances::bytes(snapshot_, alphabet_.size()));
      appearances_.emplace(snapshot_, alphabet_.slots, [&] { budget.check(); });
    }
    const auto& kernels = kernels::repeat_kernels(sink_.plan().target);
    const std::size_t words = snapshot_.words();
    const std::size_t task_words = (kWordsPerTask / level_passes() / kTileWords + 1) * kTileWords;
    Buffer<std::uint32_t> totals(candidates_.size(), 0, budget);
    std::mutex mutex;
    parallel_for(sink_.plan().threads, (words - 1) / task_words + 1, [&](std::size_t task) {
      budget.check();
      Buffer<std::uint32_t> counts(totals.size(), 0, budget);
      Buffer<Word> rows((length() + 1) * (kLineWords + std::min(kTileWords, words)), budget);
      const std::size_t end = std::min(words, (task + 1) * task_words);
      for (std::size_t begin = task * task_words; begin < end; begin += kTileWords) {
        kernels.count_candidates(steps_, candidates_.data(),
                                 appearances_->tile(begin, std::min(end, begin + kTileWords)),
                                 rows.data(), counts.data());
      }
      const std::lock_guard lock(mutex);
      for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += counts[i];
    });
    return totals;
  }

  // Turns each parent's range of candidates into its range of children.
  void add_level(const Buffer<std::uint32_t>& counts) {
    const Count least = threshold();
    for (std::uint32_t at = level_ends_[length() - 1]; at < level_ends_.back(); ++at) {
      const std::uint32_t first = nodes_.size();
      for (std::uint32_t i = nodes_[at].first_child; i < nodes_[at].end_child; ++i) {
        if (counts[i] < least) continue;
        nodes_.push_back(
            {.count = counts[i], .symbol = candidates_[i], .prefix = at, .suffix = suffixes_[i]});
        for (const std::uint32_t part : {at, suffixes_[i]}) {
          nodes_[part].best_extension = std::max(nodes_[part].best_extension, counts[i]);
        }
      }
      nodes_[at].first_child = first;
      nodes_[at].end_child = nodes_.size();
    }
    level_ends_.push_back(nodes_.size());
  }

  void report_below(std::size_t end) {
    for (; wanted_.min_length < end && !wanted_.done(); ++wanted_.min_length) {
      const std::size_t level = wanted_.min_length;
      for (auto at = level_ends_[level - 1]; at < level_ends_[level]; ++at) report(at, level);
    }
  }

  void report(std::uint32_t at, std::size_t size) {
    const Node& node = nodes_[at];
    if (wanted_.kind == Kind::closed && node.best_extension == node.count) return;
    if (wanted_.kind == Kind::maximal && node.best_extension != 0) return;
    if (sink_.counting() && alphabet_.with.empty()) return sink_.add_count(1);

    std::array<Item, kMaxLength> storage;
    const std::span items(storage.data(), size);
    for (std::size_t i = size; i-- > 0; at = nodes_[at].prefix) {
      items[i] = alphabet_.items[nodes_[at].symbol + 1];
    }
    for (const Item item : sink_.plan().with) {
      if (std::find(items.begin(), items.end(), item) == items.end()) return;
    }
    if (sink_.counting()) return sink_.add_count(1);
    sink_.add(items, node.count);
  }

  const Snapshot& snapshot_;
  const Alphabet& alphabet_;
  Wanted& wanted_;
  Sink& sink_;

  std::optional<Appearances> appearances_;
  Buffer<Node> nodes_{sink_.budget()};  // The empty pattern, then by length, then in order.
  Buffer<std::uint32_t> level_ends_{sink_.budget()};
  Buffer<TrieStep> steps_{sink_.budget()};
  Buffer<std::uint32_t> candidates_{sink_.budget()};
  Buffer<std::uint32_t> suffixes_{sink_.budget()};
  std::size_t passes_ = 0;

  // The other methods cost more for each position of a small window.
  const std::size_t most_passes_ = kMaxPasses * (snapshot_.size <= kTileWords * kWordBits ? 2 : 1);
};

}  // namespace

void search_bit_levels(const Snapshot& snapshot, const Alphabet& alphabet, Wanted& wanted,
                       Sink& sink) {
  if (alphabet.size() <= kMaxPasses) BitLevels(snapshot, alphabet, wanted, sink).run();
}

}  // namespace miner::repeats
