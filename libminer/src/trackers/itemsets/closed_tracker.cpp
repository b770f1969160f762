// Keeps the closed itemsets of a dense window current, where the frequent sets are too many for the
// prefix tree. It holds closed sets alone, each as a mask of items.
//
// The closed sets within a record are its intersections with the others. When the record enters,
// each of those gains a count, and a new one starts from the most frequent set that it was cut
// from. When it leaves, each loses one, and is no longer closed if that brings it level with such a
// set.
//
// Invariant: it has every closed set with a count of `floor_` or more. One below may gain a count
// unseen, so the floor rises with each record that enters, until it meets the threshold.
// Cost: for each record, one look-up for each closed set.
#include "trackers/itemsets/closed_tracker.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace miner {
namespace {

// A sparse table spares the look-up its mispredicted second probe (standing suite, dense).
constexpr std::size_t kBucketsPerSet = 4;

constexpr std::size_t kSetsPerStride = 1024;
constexpr std::size_t kMaxSets = std::size_t{1} << 30;

// The items of the seeds, in the query's order. Each has the bit of its index.
class Alphabet {
 public:
  Alphabet(const Patterns& seeds, const Plan& plan, Budget& budget, Meter& meter) : items_(budget) {
    for (const Pattern& seed : seeds) {
      meter.spend(seed.items.size());
      table_.reserve(seed.items.size());
      for (const Item item : seed.items) {
        table_.intern(item);
        if (table_.size() > items_.size()) items_.push_back(item);
      }
    }
    std::sort(items_.begin(), items_.end(),
              [&](Item a, Item b) { return meter.spend(2), plan.before(a, b); });
    bits_.resize(table_.items().size());
    for (std::size_t bit = 0; bit < items_.size(); ++bit) bits_[table_.find(items_[bit])] = bit;
  }

  [[nodiscard]] std::size_t words() const { return kernels::words_for(items_.size()); }
  [[nodiscard]] Item item(std::size_t bit) const { return items_[bit]; }

  /// Ignores an item that it lacks.
  void add(Item item, Word* mask) const {
    const Slot slot = table_.find(item);
    if (slot == ItemTable::kNone) return;
    mask[bits_[slot] / kWordBits] |= Word{1} << (bits_[slot] % kWordBits);
  }

 private:
  ItemTable table_;
  Buffer<Item> items_;
  Buffer<std::uint32_t> bits_{items_.get_allocator()};  // By slot.
};

struct Set {
  std::uint32_t count = 0;  // 0 while it is not closed.
  std::uint32_t rival = 0;  // The highest count of a set that the record at hand cuts down to it.
};

struct Flags {
  bool live = false;
  bool touched = false;
  bool qualified = false;
};

// `kWords` is the length of a mask, or 0 if only the alphabet knows.
template <std::size_t kWords>
class ClosedTracker final : public Tracker {
 public:
  ClosedTracker(const Plan& plan, Budget& budget, Meter& meter, Alphabet alphabet,
                const Snapshot& snapshot, const Patterns& seeds)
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
  }

  [[nodiscard]] bool can_follow(const Slide& slide) const override {
    return floor_ + slide.records.size() <= slide.min_count &&
           slide.records.size() <= kMaxClosedTrackerSlide &&
           slide.leaving <= std::min(oldest_.size, kMaxClosedTrackerSlide);
  }

  void slide(const Slide& slide, bool log) override {
    for (std::size_t i = 0; i < slide.leaving; ++i) leave();
    const Item* items = slide.items.data();
    for (const Slide::Record& record : slide.records) {
      enter({items, record.length});
      items += record.length;
    }
    if (std::exchange(min_count_, slide.min_count) != slide.min_count) {
      for (Id id = 0; id < sets_.size(); ++id) touch(id);
    }
    for (const Id id : touched_) judge(id);
    touched_.clear();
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
    for (const Id id : cut_by(items)) {
      Set& set = sets_[id];
      set.count = std::max(set.count, std::exchange(set.rival, 0)) + 1;
      enliven(id);
      if (set.count >= min_count_ && !flags_[id].qualified) touch(id);
    }
    ++floor_;
  }

  void leave() {
    const std::span<const Item> items = take_oldest();
    if (!holds_required(items)) return;
    for (const Id id : cut_by(items)) {
      Set& set = sets_[id];
      if (--set.count == std::exchange(set.rival, 0)) set.count = 0;
      if (set.count < min_count_ && flags_[id].qualified) touch(id);
    }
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
    if (flags.qualified == (sets_[id].count >= min_count_ && plan_.admits_length(length(id))))
      return;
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
    std::size_t total = 0;
    for (const Id id : ids) {
      meter_.spend(words());
      total += length(id);
    }
    if (room.size() < total) grow_metered(room, total, meter_);
    Item* next = room.data();
    for (const Id id : ids) {
      const Item* const first = next;
      for (std::size_t i = 0; i < words(); ++i) {
        for (Word word = mask(id)[i]; word != 0; word &= word - 1) {
          *next++ = alphabet_.item(i * kWordBits + std::countr_zero(word));
        }
      }
      meter_.spend(words() + (next - first) / 2);
      out.push_back({{first, next}, sets_[id].count});
    }
    return {room.data(), total};
  }

  void write_counts(std::span<const Id> ids, std::uint32_t* out) const override {
    for (const Id id : ids) *out++ = sets_[id].count;
  }

  const Alphabet alphabet_;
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
  Buffer<Id> touched_{budget_};  // May have entered or left the answer in this slide.
};

}  // namespace

std::unique_ptr<Tracker> make_closed_tracker(const Plan& plan, Budget& budget, Meter& meter,
                                             const Snapshot& snapshot, const Patterns& seeds) {
  Alphabet alphabet(seeds, plan, budget, meter);
  const auto make = [&]<std::size_t kWords>() -> std::unique_ptr<Tracker> {
    return std::make_unique<ClosedTracker<kWords>>(plan, budget, meter, std::move(alphabet),
                                                   snapshot, seeds);
  };
  if (alphabet.words() <= 1) return make.operator()<1>();
  return alphabet.words() == 2 ? make.operator()<2>() : make.operator()<0>();
}

}  // namespace miner
