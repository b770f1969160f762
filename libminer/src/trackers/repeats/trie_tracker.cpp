// Keeps the repeats of a sliding window current: the results of Koh and Chou's I-Closed and
// I-Maximum, and all repeats, from one trie of the frequent repeats and their border.
//
// In a long run of one symbol or cycle, frequent repeats are nearly as long as the window. So walks
// stop at the trie's depth, and longer repeats are read off the runs.
//
// Invariant: every frequent repeat of the trie's depth is periodic. When one is not, it is
// deepened. Cost: a slide takes about as many steps as the longest frequent repeats that are not
// periodic have symbols, amortised, whatever the window's size.
#include "trackers/repeats/trie_tracker.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "trackers/repeats/periodic_repeats.h"
#include "trackers/repeats/trie.h"
#include "trackers/repeats/walks.h"

namespace miner {
namespace {

using NodeId = Trie::NodeId;
using Node = Trie::Node;

constexpr NodeId kRoot = Trie::kRoot;

// A walk this long costs about what reading a few runs does (standing suite, retry loops).
constexpr std::uint32_t kFirstDepth = 16;

// A new tracker is asked for if this part of the depth would do, at most once in so many windows.
constexpr std::uint32_t kExcessDepth = 4;
constexpr std::size_t kWindowsPerDepthCheck = 2;

// The sample that speeds up filling a large window (standing suite, repeats).
constexpr std::size_t kSampleOneIn = 32;
constexpr Count kLeastSampleCount = 16;

class TrieTracker final : public Tracker {
 public:
  TrieTracker(const Plan& plan, Budget& budget, Meter& meter, bool only_counts)
      : Tracker(plan, budget, meter), periodic_(plan, only_counts, budget, meter) {
    periodic_.restart(walks_.depth());
  }

  [[nodiscard]] bool can_follow(const Slide& /*slide*/) const override { return !too_deep_; }

  void slide(const Slide& slide, bool log) override {
    trie_.tidy();
    walks_.reserve(slide.items.size());
    closed_ ? move<true>(slide) : move<false>(slide);
    if (!deepest_risen_.empty() || periodic_.crowded()) [[unlikely]] {
      deepen_as_needed();
    }
    if (!trie_.touched().empty()) judge_touched();
    if (deepest_frequent_ != 0 || !periodic_.empty()) [[unlikely]] {
      periodic_.update(walks_.window(), walks_.min_count());
      pass_on_periodic();
    }
    if (walks_.window().begin >= next_depth_check_) [[unlikely]] {
      check_depth();
    }
    publish(log);
  }

  [[nodiscard]] std::size_t occurrences() const override { return walks_.size(); }

 private:
  // Nodes have the even ids, and periodic repeats the odd ones.
  static Id id_of_node(NodeId node) { return 2 * node; }
  static Id id_of_rung(PeriodicRepeats::RungId rung) { return 2 * rung + 1; }

  [[nodiscard]] std::uint32_t count_of(Id id) const {
    return id % 2 == 0 ? trie_[id / 2].count : periodic_.count(id / 2);
  }

  std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                              Buffer<Item>& /*room*/) override {
    for (const Id id : ids) {
      meter_.spend(1);
      const auto symbols =
          id % 2 == 0 ? walks_.symbols_of(trie_[id / 2])
                      : walks_.symbols_at(periodic_.position(id / 2), periodic_.length(id / 2));
      out.push_back({symbols, count_of(id)});
    }
    return walks_.window().symbols;
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const Id id : ids) *out++ = count_of(id);
  }

  template <bool kClosed>
  void move(const Slide& slide) {
    if (notes_counts()) recount_leaving(slide.leaving);
    for (std::size_t i = 0; i < slide.leaving; ++i) walks_.evict<kClosed>();
    std::size_t sampled = 0;
    if (walks_.size() == 0 && slide.min_count >= kSampleOneIn * kLeastSampleCount) [[unlikely]] {
      // What is frequent in the first stretch lets walks through early. Few then have to wait, and
      // a wrong guess is undone at the end of the slide.
      sampled = slide.items.size() / kSampleOneIn;
      apply_threshold(slide.min_count / (kSampleOneIn + kSampleOneIn / 4));
      append_all<kClosed>(slide, 0, sampled);
    }
    if (slide.min_count != threshold_) apply_threshold(slide.min_count);
    append_all<kClosed>(slide, sampled, slide.items.size());
  }

  template <bool kClosed>
  [[gnu::always_inline]] void append_all(const Slide& slide, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      walks_.append<kClosed>(slide.items[i], slide.records[i].follows_boundary,
                             is_absent(slide.items[i]));
      if (notes_counts()) recount_newest();
      if (!walks_.rising().empty()) promote_rising();
    }
  }

  [[gnu::noinline]] void recount_leaving(std::size_t leaving) {
    for (std::size_t index = 0; index < leaving && notes_counts(); ++index) {
      walks_.for_each_node_of(index, [&](NodeId id) { recount(id_of_node(id)); });
    }
  }

  // A walk that is released counts only in nodes that have yet to qualify.
  [[gnu::noinline]] void recount_newest() {
    walks_.for_each_newest([&](NodeId id) { recount(id_of_node(id)); });
  }

  [[gnu::noinline]] void apply_threshold(Count threshold) {
    threshold_ = threshold;
    walks_.set_min_count(std::min(threshold, kMaxWindowSize + 1));
    promote_rising();
  }

  // The list grows as the walks go on.
  [[gnu::noinline]] void promote_rising() {
    Buffer<NodeId>& rising = walks_.rising();
    for (std::size_t i = 0; i < rising.size(); ++i) {
      Node& node = trie_[rising[i]];
      node.selected = plan_.admits_length(node.length) && holds_required(walks_.symbols_of(node));
      set_frequent(rising[i], true);
      walks_.release(rising[i]);
    }
    rising.clear();
  }

  void set_frequent(NodeId id, bool frequent) {
    meter_.spend(4);
    Node& node = trie_[id];
    node.frequent = frequent;
    trie_.touch(id);
    if (node.length == walks_.depth() && walks_.depth() < depth_limit_) [[unlikely]] {
      deepest_frequent_ += frequent ? 1 : -1;
      if (frequent) deepest_risen_.push_back(id);
    }
    if (plan_.query.kind == Kind::all || node.length == 1) return;
    trie_.sides(node.parent).right.toggle(id, frequent);
    trie_.sides(node.suffix).left.toggle(id, frequent);
    trie_.touch(node.parent);
    trie_.touch(node.suffix);
  }

  [[gnu::noinline]] void judge_touched() {
    Buffer<NodeId>& touched = trie_.touched();
    for (std::size_t i = 0, listed = touched.size(); i < listed; ++i) {
      const Node& node = trie_[touched[i]];
      if (node.frequent && node.count < walks_.min_count()) set_frequent(touched[i], false);
    }
    for (const NodeId id : touched) {
      meter_.spend(2);
      Node& node = trie_[id];
      node.touched = false;
      node.margin = Trie::kNoMargin;
      const bool eligible = node.frequent && node.selected &&
                            (node.length < walks_.depth() || walks_.depth() == depth_limit_);
      if (node.qualified == (eligible && is_of_kind(node, trie_.sides(id)))) continue;
      node.qualified = !node.qualified;
      node.qualified ? qualify(id_of_node(id), node.length) : disqualify(id_of_node(id));
    }
    touched.clear();
  }

  // I-Maximum: it has no frequent extension. I-Closed: none with its count, and such a one would
  // take all its occurrences, and so be the only one on its side. Also sets the margin.
  bool is_of_kind(Node& node, const Trie::Sides& sides) const {
    if (!closed_) return sides.left.number + sides.right.number == 0;
    for (const Trie::Extensions& side : {sides.left, sides.right}) {
      if (side.number != 1) continue;
      const auto gap = static_cast<std::int32_t>(node.count - trie_[side.sole].count);
      node.margin = std::min(node.margin, gap);
    }
    return node.margin != 0;
  }

  [[gnu::noinline]] void deepen_as_needed() {
    const auto may_stop_walks = [&](NodeId id) {
      return trie_[id].count < walks_.min_count() ||
             is_periodic(walks_.symbols_of(trie_[id]), borders_, meter_);
    };
    while (periodic_.crowded() || !std::ranges::all_of(deepest_risen_, may_stop_walks)) deepen();
    deepest_risen_.clear();
  }

  void deepen() {
    walks_.deepen(std::min<std::size_t>(walks_.depth() + walks_.depth() / 2, depth_limit_));
    deepest_frequent_ = 0;
    deepest_risen_.clear();
    // Some repeats may leave under one id and enter under another.
    if (!periodic_.empty()) break_log();
    periodic_.restart(walks_.depth());
    pass_on_periodic();
    promote_rising();
    next_depth_check_ = walks_.window().begin + kWindowsPerDepthCheck * occurrences();
  }

  // Finds whether walks go deep only because they once had to.
  [[gnu::noinline]] void check_depth() {
    const std::uint32_t enough = walks_.depth() / kExcessDepth;
    next_depth_check_ =
        walks_.window().begin + kWindowsPerDepthCheck * occurrences() + trie_.size() / 16;
    for (NodeId id = kRoot + 1; id < trie_.size() && enough >= kFirstDepth; ++id) {
      meter_.spend(1);
      if (trie_[id].length != enough || !trie_[id].frequent) continue;
      too_deep_ = is_periodic(walks_.symbols_of(trie_[id]), borders_, meter_);
      if (!too_deep_) return;
    }
  }

  void pass_on_periodic() {
    set_unlisted(periodic_.without_ids());
    for (const auto rung : periodic_.left()) disqualify(id_of_rung(rung));
    for (const auto rung : periodic_.entered()) qualify(id_of_rung(rung), periodic_.length(rung));
    if (!notes_counts()) return;
    periodic_.for_each_recounted([&](auto rung) { recount(id_of_rung(rung)); });
  }

  const bool closed_ = plan_.query.kind == Kind::closed;
  const std::size_t depth_limit_ = depth_limit();
  Count threshold_ = 1;

  Trie trie_{budget_, meter_};
  Walks walks_{trie_, static_cast<std::uint32_t>(std::min<std::size_t>(kFirstDepth, depth_limit_)),
               budget_, meter_};
  Count next_depth_check_ = 0;
  bool too_deep_ = false;

  // Unless the depth is at its limit, these are the repeats of that length and more.
  PeriodicRepeats periodic_;
  std::size_t deepest_frequent_ = 0;
  Buffer<NodeId> deepest_risen_{budget_};  // In this slide.
  Buffer<std::uint32_t> borders_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_trie_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                           bool only_counts) {
  return std::make_unique<TrieTracker>(plan, budget, meter, only_counts);
}

}  // namespace miner
