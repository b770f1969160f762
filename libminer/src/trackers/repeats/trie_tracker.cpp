// Keeps the repeats of a sliding window current: the results of Koh and Chou's I-Closed and
// I-Maximum, and all repeats, from one trie of the frequent repeats and their border.
//
// Each position starts a walk down the trie, which counts at every node that it reaches and waits
// at the first that is not frequent. When a node becomes frequent, the walks that wait there go on.
// The walks that have run out of text stand on one chain of suffix links, so a new symbol moves
// them all with one look-up. When a position leaves, its walk is uncounted from where it stands.
//
// In a long run of one symbol or cycle, frequent repeats are nearly as long as the window. So walks
// stop at the trie's depth, and longer repeats are read off the runs.
//
// Invariants: a node whose parent is frequent has its true count; any other has at most that. Every
// frequent repeat of the trie's depth is periodic; when one is not, the trie is deepened.
// Cost: a slide takes about as many steps as the longest frequent repeats that are not periodic
// have symbols, amortised, whatever the window's size.
#include "trackers/repeats/trie_tracker.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "trackers/repeats/periodic_repeats.h"
#include "trackers/repeats/trie.h"

namespace miner {
namespace {

using NodeId = Trie::NodeId;
using Node = Trie::Node;
using Index = Trie::Index;

constexpr NodeId kRoot = Trie::kRoot;
constexpr std::size_t kMinSpareText = 256;

// A walk this long costs about what reading a few runs does (standing suite, retry loops).
constexpr std::uint32_t kFirstDepth = 16;

// A new tracker is asked for if this part of the depth would do, at most once in so many windows.
constexpr std::uint32_t kExcessDepth = 4;
constexpr std::size_t kWindowsPerDepthCheck = 2;

// The sample that speeds up filling a large window (standing suite, repeats).
constexpr std::size_t kSampleOneIn = 32;
constexpr Count kLeastSampleCount = 16;

struct Walk {
  NodeId at;
  Index next_waiting;  // The next older one at the same node.
};

class TrieTracker final : public Tracker {
 public:
  TrieTracker(const Plan& plan, Budget& budget, Meter& meter, bool only_counts)
      : Tracker(plan, budget, meter), periodic_(plan, only_counts, budget, meter) {
    periodic_.restart(depth_);
  }

  [[nodiscard]] bool can_follow(const Slide& /*slide*/) const override { return !too_deep_; }

  void slide(const Slide& slide, bool log) override {
    trie_.tidy();
    if (end_ + slide.items.size() > text_.size()) make_room(slide.items.size());
    closed_ ? move<true>(slide) : move<false>(slide);
    if (!deepest_risen_.empty() || periodic_.crowded()) [[unlikely]] {
      deepen_as_needed();
    }
    if (!touched_.empty()) judge_touched();
    if (deepest_frequent_ != 0 || !periodic_.empty()) [[unlikely]] {
      periodic_.update(window(), min_count_);
      pass_on_periodic();
      if (notes_counts())
        periodic_.for_each_recounted([&](auto rung) { recount(id_of_rung(rung)); });
    }
    if (window().begin >= next_depth_check_) [[unlikely]] {
      check_depth();
    }
    publish(log);
  }

  [[nodiscard]] std::size_t occurrences() const override { return end_ - begin_; }

 private:
  // Nodes have the even ids, and periodic repeats the odd ones.
  static Id id_of_node(NodeId node) { return 2 * node; }
  static Id id_of_rung(PeriodicRepeats::RungId rung) { return 2 * rung + 1; }

  [[nodiscard]] WindowText window() const {
    return {
        shift_ + begin_, {text_.data() + begin_, text_.data() + end_}, barriers_.data() + begin_};
  }

  [[nodiscard]] std::span<const Item> symbols_of(const Node& node) const {
    return {text_.data() + node.newest, node.length};
  }

  [[nodiscard]] std::uint32_t count_of(Id id) const {
    return id % 2 == 0 ? trie_[id / 2].count : periodic_.count(id / 2);
  }

  std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                              Buffer<Item>& /*room*/) override {
    for (const Id id : ids) {
      meter_.spend(1);
      out.push_back(
          {id % 2 == 0 ? symbols_of(trie_[id / 2])
                       : std::span<const Item>(text_.data() + (periodic_.position(id / 2) - shift_),
                                               periodic_.length(id / 2)),
           count_of(id)});
    }
    return window().symbols;
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const Id id : ids) *out++ = count_of(id);
  }

  void touch(NodeId id) {
    if (!std::exchange(trie_[id].touched, true)) touched_.push_back(id);
  }

  template <bool kClosed>
  void move(const Slide& slide) {
    if (notes_counts()) recount_leaving(slide.leaving);
    for (std::size_t i = 0; i < slide.leaving; ++i) evict<kClosed>();
    std::size_t sampled = 0;
    if (begin_ == end_ && slide.min_count >= kSampleOneIn * kLeastSampleCount) [[unlikely]] {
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
      append<kClosed>(slide.items[i], slide.records[i].follows_boundary);
      if (notes_counts()) recount_newest();
      if (!rising_.empty()) promote_rising();
    }
  }

  [[gnu::noinline]] void recount_leaving(std::size_t leaving) {
    for (Index start = begin_; start < begin_ + leaving && notes_counts(); ++start) {
      for (NodeId id = walks_[start].at; id != kRoot; id = trie_[id].parent)
        recount(id_of_node(id));
    }
  }

  // A walk that resumes counts only in nodes that have yet to qualify.
  [[gnu::noinline]] void recount_newest() {
    for (Index start = first_at_end_; start < end_; ++start) recount(id_of_node(walks_[start].at));
  }

  template <bool kClosed>
  void evict() {
    Node* const nodes = &trie_[kRoot];
    const std::uint32_t min_count = min_count_;
    const NodeId deepest = walks_[begin_++].at;
    __builtin_prefetch(nodes + walks_[std::min(begin_, end_ - 1)].at);
    meter_.spend(nodes[deepest].length + 1);
    for (NodeId id = deepest; id != kRoot; id = nodes[id].parent) {
      Node& node = nodes[id];
      if (node.count-- == min_count) touch(id);
      if constexpr (kClosed) {
        --node.margin;
        if (node.fragile()) touch(id);
        if (nodes[node.suffix].fragile()) touch(node.suffix);
      }
    }
  }

  template <bool kClosed>
  [[gnu::always_inline]] void append(Item symbol, bool follows_boundary) {
    const Index last = end_++;
    const bool absent = is_absent(symbol);
    Walk* const walks = walks_.data();
    text_[last] = symbol;
    barriers_[last] = follows_boundary | absent;
    walks[last].at = kRoot;
    Index start = follows_boundary ? last : std::max(begin_, first_at_end_);
    meter_.spend(end_ - start + 1);
    if (absent) {
      first_at_end_ = end_;
      return;
    }
    for (; !trie_[walks[start].at].frequent; ++start) wait(start, trie_[walks[start].at]);
    start += last - start == depth_ ? 1 : 0;
    first_at_end_ = start;

    NodeId id = trie_.child(walks[start].at, symbol);
    Node* const nodes = &trie_[kRoot];
    for (; start <= last; ++start, id = nodes[id].suffix) {
      if (kClosed && nodes[walks[start].at].fragile()) touch(walks[start].at);
      walks[start].at = id;
      arrive<kClosed>(start, id, nodes[id]);
    }
  }

  // Walks reach each node oldest first.
  template <bool kClosed>
  [[gnu::always_inline]] void arrive(Index start, NodeId id, Node& node) {
    node.newest = start;
    if (++node.count == min_count_ && !node.frequent) rising_.push_back(id);
    if (kClosed && node.fragile()) touch(id);
  }

  void wait(Index start, Node& node) {
    walks_[start].next_waiting = std::exchange(node.waiting, start);
  }

  // Takes a walk that has waited as far as it can go.
  void resume(Index start) {
    NodeId id = walks_[start].at;
    for (Index next = start + trie_[id].length;; ++next) {
      meter_.spend(2);
      if (next == end_) {
        first_at_end_ = std::min(first_at_end_, start);
        break;
      }
      if (next - start == depth_ || barriers_[next] != 0) break;
      if (!trie_[id].frequent) {
        wait(start, trie_[id]);
        break;
      }
      id = trie_.child(id, text_[next]);
      arrive<true>(start, id, trie_[id]);
    }
    walks_[start].at = id;
  }

  [[gnu::noinline]] void apply_threshold(Count threshold) {
    threshold_ = threshold;
    min_count_ = static_cast<std::uint32_t>(std::min(threshold, kMaxWindowSize + 1));
    for (NodeId id = kRoot + 1; id < trie_.size(); ++id) {
      meter_.spend(1);
      if (trie_[id].frequent == (trie_[id].count >= min_count_)) continue;
      if (trie_[id].frequent) {
        touch(id);
      } else {
        rising_.push_back(id);
      }
    }
    promote_rising();
  }

  // The list grows as the walks go on.
  [[gnu::noinline]] void promote_rising() {
    for (std::size_t i = 0; i < rising_.size(); ++i) {
      Node& node = trie_[rising_[i]];
      node.selected = plan_.admits_length(node.length) && holds_required(symbols_of(node));
      set_frequent(rising_[i], true);
      resuming_.clear();
      Index start = std::exchange(node.waiting, 0);
      for (; start >= begin_; start = walks_[start].next_waiting) {
        meter_.spend(1);
        resuming_.push_back(start);
      }
      std::for_each(resuming_.rbegin(), resuming_.rend(), [&](Index each) { resume(each); });
    }
    rising_.clear();
  }

  void set_frequent(NodeId id, bool frequent) {
    meter_.spend(4);
    Node& node = trie_[id];
    node.frequent = frequent;
    touch(id);
    if (node.length == depth_ && depth_ < depth_limit_) [[unlikely]] {
      deepest_frequent_ += frequent ? 1 : -1;
      if (frequent) deepest_risen_.push_back(id);
    }
    if (plan_.query.kind == Kind::all || node.length == 1) return;
    trie_.sides(node.parent).right.toggle(id, frequent);
    trie_.sides(node.suffix).left.toggle(id, frequent);
    touch(node.parent);
    touch(node.suffix);
  }

  [[gnu::noinline]] void judge_touched() {
    for (std::size_t i = 0, listed = touched_.size(); i < listed; ++i) {
      const Node& node = trie_[touched_[i]];
      if (node.frequent && node.count < min_count_) set_frequent(touched_[i], false);
    }
    for (const NodeId id : touched_) {
      meter_.spend(2);
      Node& node = trie_[id];
      node.touched = false;
      node.margin = Trie::kNoMargin;
      const bool eligible =
          node.frequent && node.selected && (node.length < depth_ || depth_ == depth_limit_);
      if (node.qualified == (eligible && is_of_kind(node, trie_.sides(id)))) continue;
      node.qualified = !node.qualified;
      node.qualified ? qualify(id_of_node(id), node.length) : disqualify(id_of_node(id));
    }
    touched_.clear();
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
      return trie_[id].count < min_count_ || is_periodic(symbols_of(trie_[id]), borders_, meter_);
    };
    while (periodic_.crowded() || !std::ranges::all_of(deepest_risen_, may_stop_walks)) deepen();
    deepest_risen_.clear();
  }

  void deepen() {
    const std::uint32_t old_depth = depth_;
    depth_ = std::min<std::size_t>(depth_ + depth_ / 2, depth_limit_);
    deepest_frequent_ = 0;
    deepest_risen_.clear();
    // Some repeats may leave under one id and enter under another.
    if (!periodic_.empty()) break_log();
    periodic_.restart(depth_);
    pass_on_periodic();
    for (NodeId id = kRoot + 1; id < trie_.size(); ++id) {
      meter_.spend(1);
      if (trie_[id].length != old_depth) continue;
      trie_[id].waiting = 0;
      if (trie_[id].frequent) touch(id);
    }
    for (Index start = begin_; start < end_; ++start) {
      meter_.spend(1);
      if (trie_[walks_[start].at].length == old_depth) resume(start);
    }
    promote_rising();
    next_depth_check_ = window().begin + kWindowsPerDepthCheck * occurrences();
  }

  // Finds whether walks go deep only because they once had to.
  [[gnu::noinline]] void check_depth() {
    const std::uint32_t enough = depth_ / kExcessDepth;
    next_depth_check_ = window().begin + kWindowsPerDepthCheck * occurrences() + trie_.size() / 16;
    for (NodeId id = kRoot + 1; id < trie_.size() && enough >= kFirstDepth; ++id) {
      meter_.spend(1);
      if (trie_[id].length != enough || !trie_[id].frequent) continue;
      too_deep_ = is_periodic(symbols_of(trie_[id]), borders_, meter_);
      if (!too_deep_) return;
    }
  }

  void pass_on_periodic() {
    set_unlisted(periodic_.without_ids());
    for (const auto rung : periodic_.left()) disqualify(id_of_rung(rung));
    for (const auto rung : periodic_.entered()) qualify(id_of_rung(rung), periodic_.length(rung));
  }

  // Moves the window to the front of the text, with enough room after it to pay for the move.
  [[gnu::noinline]] void make_room(std::size_t arriving) {
    const Index shift = begin_ - 1;
    const auto moved = [&](Index index) { return std::max(index, shift) - shift; };
    const std::size_t size = end_ - begin_;
    const std::size_t spare = std::max({(size + arriving) / 2, 2 * trie_.size(), kMinSpareText});
    const std::size_t room = 1 + size + arriving + spare;
    if (room > ~Index{0}) throw Overrun();
    grow_metered(text_, room, meter_);
    grow_metered(barriers_, room, meter_);
    grow_metered(walks_, room, meter_);
    for (Index from = begin_; from < end_; ++from) {
      meter_.spend(1);
      text_[from - shift] = text_[from];
      barriers_[from - shift] = barriers_[from];
      walks_[from - shift] = {walks_[from].at, moved(walks_[from].next_waiting)};
    }
    for (NodeId id = kRoot; id < trie_.size(); ++id) {
      meter_.spend(1);
      Node& node = trie_[id];
      node.newest = moved(node.newest);
      node.waiting = moved(node.waiting);
    }
    first_at_end_ = moved(first_at_end_);
    begin_ -= shift;
    end_ -= shift;
    shift_ += shift;
  }

  const bool closed_ = plan_.query.kind == Kind::closed;
  const std::size_t depth_limit_ = depth_limit();
  Count threshold_ = 1;
  std::uint32_t min_count_ = 1;  // The same, cut to the width of a count.

  // The window is from `begin_` up to `end_`. The walks from `first_at_end_` on have run out of
  // text.
  Buffer<Item> text_{budget_};
  Buffer<std::uint8_t> barriers_{budget_};  // 1 where no walk may step onto the symbol.
  Buffer<Walk> walks_{budget_};
  Index begin_ = 1;
  Index end_ = 1;
  Index first_at_end_ = 1;
  Count shift_ = 0;  // From an index to a position, which never changes.

  Trie trie_{budget_, meter_};
  std::uint32_t depth_ = std::min<std::size_t>(kFirstDepth, depth_limit_);
  Count next_depth_check_ = 0;
  bool too_deep_ = false;

  // Unless the depth is at its limit, these are the repeats of that length and more.
  PeriodicRepeats periodic_;
  std::size_t deepest_frequent_ = 0;
  Buffer<NodeId> deepest_risen_{budget_};  // In this slide.
  Buffer<std::uint32_t> borders_{budget_};

  Buffer<NodeId> rising_{budget_};   // Have just reached the threshold.
  Buffer<NodeId> touched_{budget_};  // May have entered or left the answer in this slide.
  Buffer<Index> resuming_{budget_};
};

}  // namespace

std::unique_ptr<Tracker> make_trie_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                           bool only_counts) {
  return std::make_unique<TrieTracker>(plan, budget, meter, only_counts);
}

}  // namespace miner
