#include "checkpoint/checkpoint.h"

#include <miner/error.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace miner {
namespace {

constexpr std::uint64_t kMagic = 0x4e495752454e494d;  // "MINERWIN"
constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kHeaderBytes = 56;
constexpr std::size_t kChecksumBytes = 8;

constexpr std::uint32_t kHoldsSymbols = 1;
constexpr std::uint32_t kHasNow = 2;
constexpr std::uint32_t kEndsWithBoundary = 4;

[[noreturn]] void refuse(const std::string& cause) {
  throw Error(ErrorCode::invalid_input, "the checkpoint " + cause);
}

[[noreturn]] void refuse_damaged(const char* what_is_wrong) {
  refuse(std::string("is damaged (") + what_is_wrong + "); use an earlier one");
}

void require(bool holds, const char* what_is_wrong) {
  if (!holds) refuse_damaged(what_is_wrong);
}

template <class Integer>
void put(std::byte*& out, Integer value) {
  std::memcpy(out, &value, sizeof value);
  if constexpr (std::endian::native == std::endian::big) std::reverse(out, out + sizeof value);
  out += sizeof value;
}

template <class Integer>
Integer take(std::span<const std::byte>& in) {
  require(in.size() >= sizeof(Integer), "it ends early");
  std::byte bytes[sizeof(Integer)];
  std::memcpy(bytes, in.data(), sizeof bytes);
  if constexpr (std::endian::native == std::endian::big) std::reverse(bytes, bytes + sizeof bytes);
  in = in.subspan(sizeof bytes);
  return std::bit_cast<Integer>(bytes);
}

std::uint64_t checksum_of(std::span<const std::byte> checkpoint) {
  return XXH64(checkpoint.data(), checkpoint.size() - kChecksumBytes, 0);
}

// What follows the version, without the checksum.
std::span<const std::byte> verified_body(std::span<const std::byte> checkpoint) {
  require(checkpoint.size() >= kHeaderBytes + kChecksumBytes, "it ends early");
  auto body = checkpoint.first(checkpoint.size() - kChecksumBytes);
  auto trailer = checkpoint.last(kChecksumBytes);
  if (take<std::uint64_t>(body) != kMagic) refuse("is damaged, or was not made by libminer");
  require(take<std::uint64_t>(trailer) == checksum_of(checkpoint), "its checksum is wrong");
  if (const auto version = take<std::uint32_t>(body); version != kVersion) {
    refuse("has format version " + std::to_string(version) + "; load it with a newer libminer");
  }
  return body;
}

// The block's arrays are held in locals, since a write of bytes might change any member.
std::byte* put_entries(std::byte* out, const Segment& segment, const Item* items) {
  const Time* const times = segment.block->times.get();
  const Slot* const slots = segment.block->slots.get();
  const std::uint32_t* const offsets = segment.block->offsets.get();
  const std::uint8_t* const starts = segment.block->starts.get();
  for (std::size_t i = segment.begin, end = segment.end; i < end; ++i) {
    if (times != nullptr) put<Time>(out, times[i]);
    if (starts != nullptr) {
      put<std::uint8_t>(out, starts[i]);
      put<Item>(out, items[slots[i]]);
      continue;
    }
    const std::span record(slots + offsets[i], slots + offsets[i + 1]);
    put<std::uint32_t>(out, record.size());
    for (const Slot slot : record) put<Item>(out, items[slot]);
  }
  return out;
}

bool take_boundary(std::span<const std::byte>& in) {
  const auto follows_boundary = take<std::uint8_t>(in);
  require(follows_boundary <= 1, "a boundary is neither 0 nor 1");
  return follows_boundary != 0;
}

void push_entry(std::span<const std::byte>& in, Ring& ring, std::vector<Item>& record) {
  const Time time = ring.options().span != 0 ? take<Time>(in) : 0;
  require(time >= ring.now().value_or(time), "time goes back");
  if (ring.content() == Content::symbols) {
    if (take_boundary(in)) ring.boundary();
    return ring.push_symbol(take<Item>(in), time);
  }
  const auto width = take<std::uint32_t>(in);
  require(width <= kMaxRecordWidth && width <= in.size() / sizeof(Item), "a record is too wide");
  record.resize(width);
  for (Item& item : record) item = take<Item>(in);
  ring.push_record(record, time);
}

// Symbols without times go in a run at a time, which is five times as quick (the interface suite).
void push_untimed_symbols(std::span<const std::byte>& in, Count count, Ring& ring) {
  std::array<Item, 1024> run;
  std::size_t length = 0;
  const auto flush = [&] { ring.push_symbols({run.data(), std::exchange(length, 0)}, nullptr); };
  std::span<const std::byte> rest = in;
  for (; count != 0; --count) {
    if (length == run.size()) flush();
    if (take_boundary(rest)) {
      flush();
      ring.boundary();
    }
    run[length++] = take<Item>(rest);
  }
  flush();
  in = rest;
}

}  // namespace

std::vector<std::byte> save_checkpoint(const Snapshot& snapshot) {
  const bool symbols = snapshot.content == Content::symbols;
  const bool timed = snapshot.options.span != 0;
  const std::size_t entry_bytes = (timed ? sizeof(Time) : 0) + (symbols ? 1 : 4);
  std::size_t bytes = kHeaderBytes + snapshot.size * entry_bytes + kChecksumBytes;
  for (const Segment& segment : snapshot.segments) bytes += segment.slots().size() * sizeof(Item);

  std::vector<std::byte> checkpoint(bytes);
  std::byte* out = checkpoint.data();
  put(out, kMagic);
  put(out, kVersion);
  put<std::uint32_t>(out, (symbols ? kHoldsSymbols : 0) | (snapshot.now ? kHasNow : 0) |
                              (snapshot.ends_with_boundary ? kEndsWithBoundary : 0));
  put<Count>(out, snapshot.options.size);
  put<Time>(out, snapshot.options.span);
  put<Count>(out, snapshot.position);
  put<Count>(out, snapshot.size);
  put<Time>(out, snapshot.now.value_or(0));
  for (const Segment& segment : snapshot.segments) {
    out = put_entries(out, segment, snapshot.items.data());
  }
  put(out, checksum_of(checkpoint));
  return checkpoint;
}

Ring load_checkpoint(std::span<const std::byte> checkpoint, Content content) {
  std::span<const std::byte> in = verified_body(checkpoint);
  const auto flags = take<std::uint32_t>(in);
  const WindowOptions options{.size = take<Count>(in), .span = take<Time>(in)};
  const auto position = take<Count>(in);
  const auto size = take<Count>(in);
  const auto now = take<Time>(in);

  const bool symbols = (flags & kHoldsSymbols) != 0;
  if (symbols != (content == Content::symbols)) {
    refuse(symbols ? "is of a window of symbols, not of records"
                   : "is of a window of records, not of symbols");
  }
  const std::uint32_t allowed =
      (symbols ? kHoldsSymbols | kEndsWithBoundary : 0) | (options.span != 0 ? kHasNow : 0);
  require((flags & ~allowed) == 0, "its flags contradict each other");
  require(options.size <= kMaxWindowSize && options.span >= 0, "its options are out of range");
  require(size <= kMaxWindowSize && size <= position &&
              position <= std::numeric_limits<std::int64_t>::max(),
          "its size or position is out of range");

  Ring ring(content, options, position - size);
  if (symbols && options.span == 0) {
    push_untimed_symbols(in, size, ring);
  } else {
    std::vector<Item> record;
    for (Count i = 0; i < size; ++i) push_entry(in, ring, record);
  }
  require(in.empty(), "bytes follow its last record");
  if ((flags & kHasNow) != 0) {
    require(now >= ring.now().value_or(now), "time goes back");
    ring.advance(now);
  } else {
    require(!ring.now() && now == 0, "its time is missing");
  }
  require(ring.size() == size, "it holds more than its window keeps");
  if ((flags & kEndsWithBoundary) != 0) ring.boundary();
  return ring;
}

}  // namespace miner
