#include "output/stream/held_patterns.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "failure.h"

namespace miner::app {
namespace {

constexpr std::size_t kMemoryBytes = std::size_t{8} << 20;

// A piece's lines stay in cache, and take far longer than handing it to a thread (writers suite).
constexpr std::size_t kPieceBytes = std::size_t{32} << 10;

// A pack is a header, an entry for each pattern, and then their items in `item_bytes` each.
struct Header {
  std::uint64_t items;
  std::uint32_t patterns;
  std::uint32_t item_bytes;
};

// Both fit, by kMaxWindowSize.
struct Entry {
  std::uint32_t count;
  std::uint32_t length;
};

template <class Value>
Value load(const char* bytes) {
  Value value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class Value>
char* store(char* bytes, Value value) {
  std::memcpy(bytes, &value, sizeof value);
  return bytes + sizeof value;
}

std::size_t size_of(const Header& header) {
  return sizeof header + header.patterns * sizeof(Entry) + header.items * header.item_bytes;
}

template <class Use>
void with_item_type(std::size_t item_bytes, Use use) {
  item_bytes == 2 ? use(std::uint16_t{}) : use(std::uint32_t{});
}

int nameless_file() {
  std::error_code missing;
  std::string path = std::filesystem::temp_directory_path(missing) / "miner-XXXXXX";
  const int file = missing ? -1 : mkstemp(path.data());
  if (file >= 0) unlink(path.c_str());
  return file;
}

}  // namespace

void pack(std::span<const Pattern> patterns, std::size_t item_limit, std::string& bytes) {
  Header header{0, static_cast<std::uint32_t>(patterns.size()), item_limit <= 1U << 16 ? 2U : 4U};
  for (const Pattern& pattern : patterns) header.items += pattern.items.size();
  const std::size_t start = bytes.size();
  bytes.resize(start + size_of(header));
  char* entry = store(bytes.data() + start, header);
  char* out = entry + patterns.size() * sizeof(Entry);
  with_item_type(header.item_bytes, [patterns, entry, out](auto narrow) mutable {
    for (const auto [items, count] : patterns) {
      entry = store(entry, Entry{static_cast<std::uint32_t>(count),
                                 static_cast<std::uint32_t>(items.size())});
      for (const Item item : items) out = store(out, static_cast<decltype(narrow)>(item));
    }
  });
}

std::span<const Pattern> Unpacked::read(std::string_view packs) {
  if (items_.size() < packs.size() / 2) items_.resize(packs.size() / 2);
  if (patterns_.size() < packs.size() / sizeof(Entry))
    patterns_.resize(packs.size() / sizeof(Entry));
  Item* items = items_.data();
  Pattern* pattern = patterns_.data();
  while (!packs.empty()) {
    const auto header = load<Header>(packs.data());
    const char* const entries = packs.data() + sizeof header;
    const char* const packed = entries + header.patterns * sizeof(Entry);
    with_item_type(header.item_bytes, [header, items, packed](auto narrow) {
      for (std::size_t index = 0; index < header.items; ++index) {
        items[index] = load<decltype(narrow)>(packed + index * sizeof narrow);
      }
    });
    for (const char* entry = entries; entry != packed; entry += sizeof(Entry)) {
      const auto [count, length] = load<Entry>(entry);
      *pattern++ = {{items, length}, count};
      items += length;
    }
    packs.remove_prefix(size_of(header));
  }
  return {patterns_.data(), pattern};
}

HeldPatterns::~HeldPatterns() {
  if (file_ >= 0) close(file_);
}

bool HeldPatterns::add(std::string_view packs) {
  if (added_ + packs.size() > most_bytes_) return false;
  if (added_ + packs.size() <= kMemoryBytes) {
    if (added_ > kPieceBytes) memory_.reserve(kMemoryBytes);
    memory_ += packs;
  } else {
    if (file_ < 0) file_ = nameless_file();
    if (write(file_, packs.data(), packs.size()) != std::ssize(packs)) return false;
  }
  note_pieces(packs);
  return true;
}

// No piece lies partly in memory and partly in the file.
void HeldPatterns::note_pieces(std::string_view packs) {
  while (!packs.empty()) {
    if (pieces_.empty() || pieces_.back() >= kPieceBytes || added_ == memory_.size())
      pieces_.push_back(0);
    const std::size_t size = size_of(load<Header>(packs.data()));
    pieces_.back() += size;
    added_ += size;
    packs.remove_prefix(size);
  }
}

bool HeldPatterns::take(std::string& packs) {
  if (next_piece_ == pieces_.size()) return false;
  packs.resize(pieces_[next_piece_++]);
  if (taken_ < memory_.size()) {
    memory_.copy(packs.data(), packs.size(), taken_);
  } else if (pread(file_, packs.data(), packs.size(),
                   static_cast<off_t>(taken_ - memory_.size())) != std::ssize(packs)) {
    throw Failure(ExitStatus::bad_input, "cannot read a report back from its temporary file: " +
                                             std::generic_category().message(errno));
  }
  taken_ += packs.size();
  return true;
}

}  // namespace miner::app
