// Keeps the closed or maximal itemsets of a dense window current, where the frequent sets are too
// many for the prefix tree. It holds closed sets alone, each as a mask of items.
//
// The closed sets within a record are its intersections with the others. When the record enters,
// each of those gains a count, and a new one starts from the most frequent set that it was cut
// from. When it leaves, each loses one, and is no longer closed if that brings it level with such a
// set.
//
// A closed set that has just reached the threshold is maximal, and its subsets no longer are. When
// one falls below it, only its subsets can become maximal.
//
// Invariant: it has every closed set with a count of `floor_` or more. One below may gain a count
// unseen, so the floor rises with each record that enters, until it meets the threshold.
// Cost: for each record, one look-up for each closed set.
#include "trackers/itemsets/closed_tracker.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "trackers/itemsets/mask_alphabet.h"

namespace miner {
namespace {

// A sparse table spares the look-up its mispredicted second probe (standing suite, dense).
constexpr std::size_t kBucketsPerSet = 4;

constexpr std::size_t kSetsPerStride = 1024;
constexpr std::size_t kMaxSets = std::size_t{1} << 30;

struct Set {
  std::uint32_t count = 0;  // 0 while it is not closed.
  std::uint32_t rival = 0;  // The highest count of a set that the record at hand cuts down to it.
};

struct Flags {
  bool live = false;
  bool maximal = false;
  bool touched = false;
  bool qualified = false;
};

// `kWords` is the length of a mask, or 0 if only the alphabet knows.
template <std::size_t kWords>
class ClosedTracker final : public Tracker {
 public:
  ClosedTracker(const Plan& plan, Budget& budget, Meter& meter, MaskAlphabet alphabet,
                const Snapshot& snapshot, const Patterns& seeds, const Patterns& maximal)
      : Tracker(plan, budget, meter),
        alphabet_(std::move(alphabet)),
        floor_(seeds.summary().min_count),
        oldest_(snapshot) {
    rehash(seeds.size());
    find_or_add(cut_.data());  // The empty set is never reported, and has id 0.
    for (const Pattern& seed : seeds) {
      meter_.spend(seed.items.size() + words());
      set_mask(cut_.data(), seed.items);
      const Id id = find_or_add(cut_.data());
      sets_[id].count = static_cast<std::uint32_t>(seed.count);
      enliven(id);
    }
    for (const Pattern& pattern : maximal) {
      meter_.spend(pattern.items.size() + words());
      set_mask(cut_.data(), pattern.items);
      flags_[find_or_add(cut_.data())].maximal = true;
    }
  }

  [[nodiscard]] bool can_follow(const Slide& slide) const override {
    if (maximal_ && slide.min_count != min_count_) return false;
    return floor_ + slide.records.size() <= slide.min_count &&
           slide.records.size() <= kMaxClosedTrackerSlide &&
           slide.leaving <= std::min(oldest_.size, kMaxClosedTrackerSlide);
  }

  void slide(const Slide& slide, bool log) override {
    for (std::size_t i = 0; i < slide.leaving; ++i) leave();
    slide.for_each_record([&](std::span<const Item> items) { enter(items); });
    if (std::exchange(min_count_, slide.min_count) != slide.min_count) {
      for (Id id = 0; id < sets_.size(); ++id) touch(id);
    }
    for (const Id id : touched_) judge(id);
    touched_.clear();
    recount_all();
    publish(log);
  }

  [[nodiscard]] std::size_t occurrences() const override { return 0; }

 private:
  [[nodiscard]] std::size_t words() const { return kWords != 0 ? kWords : words_; }
  [[nodiscard]] const Word* mask(Id id) const { return masks_.data() + id * words(); }

  [[nodiscard]] std::size_t length(Id id) const {
    std::size_t length = 0;
    for (std::size_t i = 0; i < words(); ++i) length += std::popcount(mask(id)[i]);
    return length;
  }

  void set_mask(Word* mask, std::span<const Item> items) const {
    std::fill_n(mask, words(), 0);
    for (const Item item : items) alphabet_.add(item, mask);
  }

  void enter(std::span<const Item> items) {
    if (!holds_required(items)) return;
    const std::span<const Id> within = cut_by(items);
    for (const Id id : within) {
      Set& set = sets_[id];
      set.count = std::max(set.count, std::exchange(set.rival, 0)) + 1;
      enliven(id);
      if (!maximal_ && set.count >= min_count_ && !flags_[id].qualified) touch(id);
    }
    if (maximal_) crown_risen(within);
    ++floor_;
  }

  void leave() {
    const std::span<const Item> items = take_oldest();
    if (!holds_required(items)) return;
    const std::span<const Id> within = cut_by(items);
    if (maximal_) replace_falling(within);
    for (const Id id : within) {
      Set& set = sets_[id];
      if (--set.count == std::exchange(set.rival, 0)) set.count = 0;
      if (set.count < min_count_ && flags_[id].qualified) touch(id);
    }
  }

  // After a record has been counted in the sets `within` it.
  void crown_risen(std::span<const Id> within) {
    if (!list_at_threshold(within)) return;
    for (const Id id : within) {
      const auto holds_it = [&](Id risen) { return is_part(id, risen); };
      if (flags_[id].maximal && std::ranges::any_of(at_threshold_, holds_it))
        set_maximal(id, false);
    }
    for (const Id id : at_threshold_) set_maximal(id, true);
  }

  // Before a record is counted out. A superset that stays frequent is a rival, or is cut down to
  // another set within the record.
  void replace_falling(std::span<const Id> within) {
    if (!list_at_threshold(within)) return;
    for (const Id id : at_threshold_) set_maximal(id, false);
    for (const Id id : within) {
      if (sets_[id].count <= min_count_ || sets_[id].rival >= min_count_) continue;
      const auto holds_it = [&](Id other) { return is_part(id, other); };
      const auto outlasts = [&](Id other) {
        return holds_it(other) && sets_[other].count > min_count_;
      };
      if (std::ranges::any_of(at_threshold_, holds_it) && std::ranges::none_of(within, outlasts)) {
        set_maximal(id, true);
      }
    }
  }

  bool list_at_threshold(std::span<const Id> within) {
    at_threshold_.clear();
    for (const Id id : within) {
      if (sets_[id].count == min_count_) at_threshold_.push_back(id);
    }
    return !at_threshold_.empty();
  }

  // Whether one set is a proper subset of another.
  bool is_part(Id part, Id whole) {
    meter_.spend(1);
    Word outside = 0;
    for (std::size_t i = 0; i < words(); ++i) outside |= mask(part)[i] & ~mask(whole)[i];
    return outside == 0 && part != whole;
  }

  void set_maximal(Id id, bool maximal) {
    flags_[id].maximal = maximal;
    touch(id);
  }

  std::span<const Item> take_oldest() {
    --oldest_.size;
    Segment& segment = oldest_.segments[oldest_segment_];
    leaving_.clear();
    for (const Slot slot : segment.block->record(segment.begin)) {
      leaving_.push_back(oldest_.items[slot]);
    }
    if (++segment.begin == segment.end) oldest_.segments[oldest_segment_++] = {};
    return leaving_;
  }

  // The non-empty intersections of a record with the live sets, each once and with its rival set.
  std::span<const Id> cut_by(std::span<const Item> items) {
    meter_.spend(items.size());
    set_mask(record_.data(), items);
    const std::size_t live = live_.size();
    if (within_.size() <= live) grow_metered(within_, live + 1, meter_);
    std::size_t kept = 0;
    std::size_t within = 0;
    sets_[0].rival = 1;
    for (std::size_t i = 0; i < live; ++i) {
      if (i % kSetsPerStride == 0) meter_.spend(std::min(kSetsPerStride, live - i) * words());
      const Id id = live_[i];
      const std::uint32_t count = sets_[id].count;
      if (count < floor_) [[unlikely]] {
        flags_[id].live = false;
        continue;
      }
      live_[kept++] = id;
      Word few[std::max<std::size_t>(kWords, 1)];
      Word* const cut = kWords != 0 ? few : cut_.data();
      for (std::size_t word = 0; word < words(); ++word) cut[word] = mask(id)[word] & record_[word];
      const Id part = find_or_add(cut);
      // Until a superset is met, a rival of 1 marks the set as listed. The floor is above that.
      std::uint32_t& rival = sets_[part].rival;
      within_[within] = part;
      within += rival == 0 ? 1 : 0;
      rival = std::max(rival, ((count - 1) & -std::uint32_t{part != id}) + 1);
    }
    live_.resize(kept);
    return {within_.data(), within};
  }

  void enliven(Id id) {
    if (!std::exchange(flags_[id].live, true)) live_.push_back(id);
  }

  void touch(Id id) {
    if (!std::exchange(flags_[id].touched, true)) touched_.push_back(id);
  }

  void judge(Id id) {
    meter_.spend(words());
    Flags& flags = flags_[id];
    flags.touched = false;
    const bool of_kind = maximal_ ? flags.maximal : sets_[id].count >= min_count_;
    if (flags.qualified == (of_kind && plan_.admits_length(length(id)))) return;
    flags.qualified = !flags.qualified;
    flags.qualified ? qualify(id, length(id)) : disqualify(id);
  }

  [[nodiscard]] std::size_t home(const Word* mask) const {
    Word hash = 0;
    for (std::size_t i = 0; i < words(); ++i) {
      hash = (std::rotl(hash, 29) ^ mask[i] ^ (mask[i] >> 31)) * Word{0x9E3779B97F4A7C15};
    }
    return hash >> shift_;
  }

  [[gnu::always_inline]] Id find_or_add(const Word* wanted) {
    for (std::size_t at = home(wanted);; at = (at + 1) & (table_.size() - 1)) {
      if (table_[at] == 0) [[unlikely]] {
        return add(wanted);
      }
      const Id id = table_[at] - 1;
      Word difference = 0;
      for (std::size_t i = 0; i < words(); ++i) difference |= mask(id)[i] ^ wanted[i];
      if (difference == 0) return id;
    }
  }

  [[gnu::noinline]] Id add(const Word* mask) {
    const auto id = static_cast<Id>(sets_.size());
    if (id == kMaxSets) throw Overrun();
    if (kBucketsPerSet * id > table_.size()) rehash(id);
    grow_metered(masks_, (id + 1) * words(), meter_);
    grow_metered(sets_, id + 1, meter_);
    grow_metered(flags_, id + 1, meter_);
    std::copy_n(mask, words(), masks_.data() + id * words());
    insert(id);
    return id;
  }

  void insert(Id id) {
    std::size_t at = home(mask(id));
    while (table_[at] != 0) at = (at + 1) & (table_.size() - 1);
    table_[at] = id + 1;
  }

  // Makes room for more than `sets`.
  void rehash(std::size_t sets) {
    const std::size_t buckets = std::bit_ceil((kBucketsPerSet + 1) * (sets + 1));
    table_ = Buffer<Id>(budget_);
    grow_metered(table_, buckets, meter_);
    shift_ = 64 - std::countr_zero(buckets);
    for (Id id = 0; id < sets_.size(); ++id) {
      meter_.spend(words());
      insert(id);
    }
  }

  std::span<const Item> spell(std::span<const Id> ids, Buffer<Pattern>& out,
                              Buffer<Item>& room) override {
    return spell_sets(
        ids, out, room, [&](Id id) { return meter_.spend(words()), length(id); },
        [&](Id id, std::span<Item> items) {
          auto next = items.begin();
          for (std::size_t i = 0; i < words(); ++i) {
            for (Word word = mask(id)[i]; word != 0; word &= word - 1) {
              *next++ = alphabet_.item(i * kWordBits + std::countr_zero(word));
            }
          }
          return sets_[id].count;
        });
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const Id id : ids) *out++ = sets_[id].count;
  }

  const bool maximal_ = plan_.query.kind == Kind::maximal;
  const MaskAlphabet alphabet_;
  const std::size_t words_ = alphabet_.words();
  Count floor_;
  Count min_count_ = 0;

  // A set keeps its id, also while it is not closed or is below the floor.
  Buffer<Word> masks_{budget_};
  Buffer<Set> sets_{budget_};
  Buffer<Flags> flags_{budget_};
  Buffer<Id> table_{budget_};  // Ids plus 1.
  std::size_t shift_ = 0;
  Buffer<Id> live_{budget_};  // All the closed sets at or above the floor, and some others.

  // Those of the seeds' records that have not left yet.
  Snapshot oldest_;
  std::size_t oldest_segment_ = 0;

  Buffer<Item> leaving_{budget_};
  Buffer<Word> record_{words(), 0, budget_};
  Buffer<Word> cut_{words(), 0, budget_};
  Buffer<Id> within_{budget_};
  Buffer<Id> at_threshold_{budget_};
  Buffer<Id> touched_{budget_};  // May have entered or left the answer in this slide.
};

}  // namespace

std::unique_ptr<Tracker> make_closed_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                             const Snapshot& snapshot, const Patterns& seeds,
                                             const Patterns& maximal) {
  MaskAlphabet alphabet(seeds, plan, budget, meter);
  const auto make = [&]<std::size_t kWords>() -> std::unique_ptr<Tracker> {
    return std::make_unique<ClosedTracker<kWords>>(plan, budget, meter, std::move(alphabet),
                                                   snapshot, seeds, maximal);
  };
  if (alphabet.words() <= 1) return make.operator()<1>();
  return alphabet.words() == 2 ? make.operator()<2>() : make.operator()<0>();
}

}  // namespace miner
