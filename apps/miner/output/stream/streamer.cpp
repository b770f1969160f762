#include "output/stream/streamer.h"

#include <algorithm>
#include <atomic>

namespace miner::app {
namespace {

// An exploding query writes no more than this to the disk before it fails.
constexpr std::uint64_t kMostHeldBytes = std::uint64_t{1} << 30;

// A report of fewer pieces does not pay for waking the threads (the writers suite).
constexpr std::size_t kFewPieces = 8;

// Such a search is meant for a reader that stops when it has enough, so it is not held.
bool may_never_end(const Query& query) {
  return query.limits.max_patterns == 0 && query.limits.timeout.count() == 0;
}

}  // namespace

void Streamer::report(const Stamp& stamp, const Window& window, const Query& query) {
  const std::string heading = lines_.begin(stamp, window.position(), window.size());
  Query again = query;
  if (!may_never_end(query)) {
    if (HeldPatterns held(kMostHeldBytes); hold(window, query, held)) {
      out_.append(heading);
      return print(held);
    }
    again.limits.timeout = {};
    again.limits.max_memory = 0;
  }
  out_.append(heading);
  window.stream(
      again, [&](auto patterns, std::string& bytes) { lines_.encode(patterns, bytes); },
      [&](std::string_view bytes) { out_.append(bytes); });
}

bool Streamer::hold(const Window& window, const Query& query, HeldPatterns& held) const {
  std::atomic<bool> fits = true;
  const auto encode = [&](std::span<const Pattern> patterns, std::string& packs) {
    if (fits) pack(patterns, labels_.item_limit(), packs);
  };
  const auto write = [&](std::string_view packs) {
    if (fits && !held.add(packs)) fits = false;
  };
  window.stream(query, encode, write);
  return fits;
}

void Streamer::print(HeldPatterns& held) {
  pieces_.resize(std::max(pieces_.size(), held.pieces() < kFewPieces ? 1 : threads_.slots()));
  const auto take = [&](std::size_t slot) { return held.take(pieces_[slot].packs); };
  const auto spell = [&](std::size_t slot) {
    Piece& piece = pieces_[slot];
    piece.lines.clear();
    lines_.encode(piece.patterns.read(piece.packs), piece.lines);
  };
  const auto append = [&](std::size_t slot) { out_.append(pieces_[slot].lines); };
  if (held.pieces() >= kFewPieces && threads_.count() > 1)
    return threads_.in_order(take, spell, append);
  while (take(0)) lines_.lines(pieces_[0].patterns.read(pieces_[0].packs));
}

}  // namespace miner::app
