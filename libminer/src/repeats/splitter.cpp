// A key is the next few codes of a position. Only the distinct keys are sorted: a hash table counts
// them, and one more pass moves the positions. So where the next symbols are predictable, a split
// takes a whole word of them for a few nanoseconds a position. Elsewhere it takes fewer, or one.
#include "repeats/splitter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "parallel/tasks.h"

namespace miner::repeats {
namespace {

constexpr std::size_t kFewKeys = kernels::RepeatKernels::kFewKeys;

constexpr std::int32_t kBit = 256;  // The unit of entropy.

// These are from the genomes and logs of the repeats suite.
constexpr std::size_t kLeastPerBin = 32;       // On average.
constexpr unsigned kMostDirectBits = 16;       // Of a key that indexes a table.
constexpr std::size_t kLeastPerPart = 32'768;  // Of the text, for one thread.
constexpr std::size_t kMostBins = 8'192;       // Past this, a split starts again with fewer codes.
constexpr std::int32_t kLeastEntropy = kBit;   // Of a key.
constexpr std::int32_t kMostEntropy = 8 * kBit;  // Likewise.
constexpr std::size_t kSampledPairs = 8;
constexpr unsigned kSharedUnlessNoisy = 28;  // Symbols, by those pairs together.
constexpr std::size_t kBlock = 256;          // Keys are read ahead, so that their loads overlap.

constexpr Word kNoKey = 1;

Word key_mask(const Codes& codes, unsigned count) { return ~(~Word{0} >> (count * codes.bits())); }

// In kBit, to within a tenth of a bit. The exponent and mantissa of a float are nearly that.
std::int32_t rough_log2(std::uint32_t value) {
  const auto bits = [](float number) { return std::bit_cast<std::int32_t>(number); };
  return (bits(static_cast<float>(value)) - bits(1)) / ((1 << 23) / kBit);
}

std::size_t home_of(Word key, unsigned bits) {
  return ((key ^ key >> 32) * 0x9E3779B97F4A7C15) >> (kWordBits - bits);
}

template <class Bin>
Bin* find_bin(Bin* bins, unsigned bits, Word key, std::size_t at) {
  // One test, which seldom fails, for the key or an empty bin.
  while (std::min(bins[at].key ^ key, bins[at].key ^ kNoKey) != 0) {
    at = (at + 1) & ~(~Word{0} << bits);
  }
  return bins + at;
}

template <class T>
T* room_for(Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() < size) [[unlikely]] {
    buffer = Buffer<T>(buffer.get_allocator());
    buffer.resize(size + size / 4);
  }
  return buffer.data();
}

}  // namespace

// Turns bins, taken in order, into a Split.
class Splitter::GapWriter {
 public:
  GapWriter(Splitter& splitter, std::size_t bins, unsigned codes, Count least)
      : text_(splitter.codes_),
        first_(room_for(splitter.gaps_, 2 * bins + 1)),
        next_(first_),
        codes_(codes),
        least_(least) {}

  // Returns where the bin begins.
  std::uint32_t add(Word key, std::uint32_t count) {
    *next_ = {total_, static_cast<std::int32_t>(text_.shared(key, last_key_))};
    next_ += total_ != 0 ? 1 : 0;
    *next_ = {total_ + 1, static_cast<std::int32_t>(text_.shared(key, key))};
    next_ += count >= least_ ? 1 : 0;
    last_key_ = key;
    weighted_logs_ += std::int64_t{count} * rough_log2(count);
    return std::exchange(total_, total_ + count);
  }

  // Positions that belong to no frequent run, whatever their keys.
  void add_rare(std::uint32_t count) {
    if (count == 0) return;
    add(0, count);
    weighted_logs_ -= std::int64_t{count} * rough_log2(count);
  }

  Split finish() {
    *next_++ = {total_, -1};
    const std::int64_t entropy = rough_log2(total_) - weighted_logs_ / total_;
    return {{first_, next_}, codes_, static_cast<std::uint32_t>(entropy / codes_)};
  }

 private:
  const Codes text_;
  Gap* const first_;
  Gap* next_;
  const unsigned codes_;
  const Count least_;
  Word last_key_ = 0;
  std::uint32_t total_ = 0;
  std::int64_t weighted_logs_ = 0;
};

Splitter::Splitter(const Text& text, std::size_t symbols, kernels::Target target, Budget& budget)
    : codes_(text.codes()),
      text_size_(text.size()),
      symbols_(symbols),
      kernels_(kernels::repeat_kernels(target)),
      list_kernels_(kernels::list_kernels(target)),
      budget_(budget) {}

Split Splitter::split_text(Position* positions, std::size_t most_codes, Count least,
                           unsigned threads) {
  unsigned codes = 1;
  std::size_t used = symbols_;
  for (; codes < most_codes && (codes + 1) * codes_.bits() <= kMostDirectBits &&
         (std::size_t{1} << (codes + 1) * codes_.bits()) <= text_size_ &&
         used * symbols_ * kLeastPerBin <= text_size_;
       used *= symbols_) {
    ++codes;
  }
  const unsigned shift = kWordBits - codes * codes_.bits();
  const std::size_t buckets = (symbols_ + 1) << ((codes - 1) * codes_.bits());
  const std::size_t parts =
      std::clamp<std::size_t>(text_size_ / std::max(buckets, kLeastPerPart), 1, threads);

  Buffer<Position> places(budget_);  // For each part and bucket: a count, then the next place.
  const auto for_each_position = [&](auto visit) {
    parallel_for(threads, parts, [&](std::size_t part) {
      Position* const own = places.data() + part * buckets;
      const std::size_t end = text_size_ * (part + 1) / parts;
      for (std::size_t at = text_size_ * part / parts; at < end; at += kLeastPerPart) {
        budget_.check();
        codes_.for_each(at, std::min(end, at + kLeastPerPart), codes,
                        [=](std::size_t i, Word word) { visit(own[word >> shift], i); });
      }
    });
  };
  pace_.fill(places, parts * buckets, Position{0});
  for_each_position([](Position& count, std::size_t) { ++count; });

  // The next pass writes all over `positions`, and the system can take milliseconds to supply each
  // huge page. So they are asked for here, between checks of the budget.
  constexpr std::size_t kPerPage = kernels::kHugePageBytes / sizeof(Position);
  parallel_for(threads, text_size_ / kPerPage, [&](std::size_t page) {
    budget_.check();
    positions[page * kPerPage] = 0;
  });

  GapWriter writer(*this, buckets, codes, least);
  Position total = 0;
  pace_.for_each(0, buckets, [&](std::size_t bucket) {
    const Position begin = total;
    for (std::size_t part = 0; part < parts; ++part) {
      total += std::exchange(places[part * buckets + bucket], total);
    }
    if (total != begin) writer.add(Word{bucket} << shift, total - begin);
  });
  for_each_position([=](Position& place, std::size_t at) {
    __builtin_prefetch(positions + place + kernels::kLineBytes / sizeof(Position), 1);
    positions[place++] = at;
  });
  return writer.finish();
}

Split Splitter::split(const List& list, Position* positions, std::size_t most_codes, Count least) {
  auto codes = static_cast<unsigned>(std::min<std::size_t>(most_codes, codes_.per_word()));

  // Aims at bins that are too small to need another split, or else at few enough to sort quickly.
  const std::uint32_t entropy =
      std::clamp(rough_log2(list.size()) - rough_log2(std::max<Count>(least, kLeastPerBin)),
                 kLeastEntropy, kMostEntropy);
  if (list.entropy * codes > entropy) codes = std::min(codes, entropy / list.entropy + 1);
  const unsigned direct_bits = std::min<unsigned>(kMostDirectBits, std::bit_width(list.size()));
  if (is_noisy(list, positions)) codes = std::min(codes, codes_.fit(direct_bits));
  for (; codes > 1; codes /= 2) {
    if (codes * codes_.bits() <= direct_bits) return split_directly(list, positions, codes, least);
    if (fill_bins(list, positions, codes)) return split_by_bins(list, positions, codes, least);
  }
  return split_by_one(list, positions, least);
}

// Whether a sample of its positions soon part.
bool Splitter::is_noisy(const List& list, const Position* positions) const {
  unsigned shared = 0;
  Word last = codes_.from(positions[0] + list.length);
  for (std::size_t i = 1; i <= kSampledPairs; ++i) {
    const Word next = codes_.from(positions[i * (list.size() - 1) / kSampledPairs] + list.length);
    shared += codes_.shared(next, std::exchange(last, next));
  }
  return shared < kSharedUnlessNoisy;
}

// Where the text is noisy, longer keys would mostly be rare, and each would cost as much as several
// positions. Here only a frequent symbol costs anything, and the likeliest is set apart at once.
Split Splitter::split_by_one(const List& list, Position* positions, Count least) {
  const Codes text = codes_;
  const std::size_t size = list.size();
  const auto next_code = [=, length = list.length](Position at) { return text[at + length]; };
  const Code first = next_code(positions[0]);
  const Code likely =
      first == next_code(positions[size / 2]) ? first : next_code(positions[size - 1]);

  Code* const codes = room_for(others_, 2 * (size + kernels::kListPadding));
  Position* const others = codes + size + kernels::kListPadding;
  std::size_t kept = 0;
  std::size_t rest = 0;
  for (std::size_t begin = 0; begin < size; begin += kBlock) {
    const std::size_t block = std::min(kBlock, size - begin);
    pace_.step(block);
    std::array<Position, kBlock + kernels::kListPadding> some;
    std::array<Code, kBlock + kernels::kListPadding> next;
    for (std::size_t i = 0; i < block; ++i) next[i] = next_code(some[i] = positions[begin + i]);
    const std::size_t equal = list_kernels_.set_apart(likely, next.data(), some.data(), block,
                                                      codes + rest, others + rest);
    std::copy_n(some.begin(), equal, positions + kept);
    kept += equal;
    rest += block - equal;
  }

  if (tallies_.empty()) pace_.fill(tallies_, symbols_ + 1, Tally{});
  Tally* const tallies = tallies_.data();
  Word* const frequent = room_for(keys_, rest / least + 1);
  std::size_t found = 0;
  pace_.for_each(0, rest >= least ? rest : 0, [&](std::size_t i) {
    frequent[found] = codes[i];
    found += ++tallies[codes[i]].count == least ? 1 : 0;
  });

  // Keys of one code share nothing, in any order.
  const unsigned shift = kWordBits - text.bits();
  GapWriter writer(*this, found + 2, 1, least);
  writer.add(Word{likely} << shift, kept);
  Position* const places = room_for(places_, found + 1);
  places[0] = kept;
  pace_.for_each(0, found, [&](std::size_t i) {
    Tally& tally = tallies[frequent[i]];
    tally.bin = i + 1;
    places[i + 1] = writer.add(frequent[i] << shift, tally.count);
    places[0] += tally.count;
  });
  writer.add_rare(size - places[0]);
  pace_.for_each(0, rest, [=](std::size_t i) {
    Tally& tally = tallies[codes[i]];
    positions[places[tally.bin]++] = others[i];
    tally.count = 0;
  });
  pace_.for_each(0, found, [=](std::size_t i) { tallies[frequent[i]].bin = 0; });
  return writer.finish();
}

// For keys so narrow that each can have a place in the table.
Split Splitter::split_directly(const List& list, Position* positions, unsigned codes, Count least) {
  const unsigned shift = kWordBits - codes * codes_.bits();
  const std::size_t buckets = (symbols_ + 1) << ((codes - 1) * codes_.bits());
  Binned* const binned = room_for(binned_, list.size());
  Position* const places = room_for(places_, buckets);
  std::fill_n(places, buckets, 0);
  pace_.for_each(0, list.size(), [=, text = codes_, length = list.length](std::size_t i) {
    binned[i] = {positions[i], static_cast<Code>(text.from(positions[i] + length) >> shift)};
  });
  pace_.for_each(0, list.size(), [=](std::size_t i) { ++places[binned[i].bin]; });

  Word* const keys = room_for(keys_, buckets);
  std::size_t found = 0;
  for (std::size_t key = 0; key < buckets; ++key) {
    keys[found] = key;
    found += places[key] != 0 ? 1 : 0;
  }
  GapWriter writer(*this, found, codes, least);
  for (const Word key : std::span(keys, found)) places[key] = writer.add(key << shift, places[key]);
  pace_.for_each(0, list.size(),
                 [=](std::size_t i) { positions[places[binned[i].bin]++] = binned[i].position; });
  return writer.finish();
}

// False, with the table empty again, if there are too many keys.
bool Splitter::fill_bins(const List& list, const Position* positions, unsigned codes) {
  const std::size_t size = list.size();
  const std::size_t most = std::min(size, kMostBins);
  bin_bits_ = std::bit_width(most + kBlock) + 1;
  if (bins_.size() >> bin_bits_ == 0) pace_.fill(bins_, std::size_t{1} << bin_bits_, {kNoKey, 0});
  Word* const keys = room_for(keys_, most + kBlock + kernels::kLineWords);
  Binned* const binned = room_for(binned_, size);

  const Codes text = codes_;
  const Word mask = key_mask(text, codes);
  const std::size_t length = list.length;
  const unsigned bits = bin_bits_;
  Bin* const bins = bins_.data();
  std::size_t found = 0;
  for (std::size_t begin = 0; begin < size && found <= most; begin += kBlock) {
    const std::size_t block = std::min(kBlock, size - begin);
    pace_.step(block);
    std::array<Word, kBlock> next;
    for (std::size_t i = 0; i < block; ++i) {
      next[i] = text.from(positions[begin + i] + length) & mask;
      binned[begin + i] = {positions[begin + i], static_cast<Code>(home_of(next[i], bits))};
    }
    for (std::size_t i = 0; i < block; ++i) {
      Bin* bin = bins + binned[begin + i].bin;
      if (bin->key != next[i]) [[unlikely]] {
        bin = find_bin(bins, bits, next[i], bin - bins);
        binned[begin + i].bin = bin - bins;
        bin->key = keys[found] = next[i];
        found += bin->count == 0 ? 1 : 0;
      }
      ++bin->count;
    }
  }
  key_count_ = found;
  if (found > most) std::fill_n(bins, std::size_t{1} << bits, Bin{kNoKey, 0});
  return found <= most;
}

// Sorts distinct keys that agree above `bit`, by one bit after another until they are few.
void Splitter::sort_keys(Word* keys, std::size_t size, unsigned bit) {  // NOLINT(misc-no-recursion)
  for (; size > kFewKeys; --bit) {
    std::size_t low = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const Word key = std::exchange(keys[i], keys[low]);
      keys[low] = key;
      low += ~key >> bit & 1;
    }
    sort_keys(keys, low, bit - 1);
    keys += low;
    size -= low;
  }
  std::array<Word, kFewKeys> sorted;
  kernels_.sort_few(keys, size, sorted.data());
  std::copy_n(sorted.begin(), size, keys);
}

Split Splitter::split_by_bins(const List& list, Position* positions, unsigned codes, Count least) {
  Word* const keys = keys_.data();
  Bin* const bins = bins_.data();
  sort_keys(keys, key_count_, kWordBits - 1);
  GapWriter writer(*this, key_count_, codes, least);
  pace_.for_each(0, key_count_, [&](std::size_t i) {
    Bin* const bin = find_bin(bins, bin_bits_, keys[i], home_of(keys[i], bin_bits_));
    bin->count = writer.add(keys[i], bin->count);
    keys[i] = bin - bins;
  });
  if (key_count_ > 1) {
    pace_.for_each(0, list.size(), [=, binned = binned_.data()](std::size_t i) {
      positions[bins[binned[i].bin].count++] = binned[i].position;
    });
  }
  pace_.for_each(0, key_count_, [=](std::size_t i) { bins[keys[i]] = {kNoKey, 0}; });
  return writer.finish();
}

}  // namespace miner::repeats
