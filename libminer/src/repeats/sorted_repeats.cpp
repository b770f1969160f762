// Reads patterns off the order of the suffixes, a length at a time and 64 positions at a time. At
// one length, each pattern is a run of positions that share that many symbols. A pattern is closed
// if its run holds a change in the symbol after it and one in the symbol before it, and maximal if
// neither side has a frequent symbol. An addition's carry tells which runs hold such marks.
#include "repeats/sorted_repeats.h"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/repeats.h"
#include "repeats/graph_repeats.h"
#include "repeats/report.h"
#include "repeats/suffix_order.h"

namespace miner::repeats {
namespace {

constexpr std::size_t kChunkWords = 128;

// Below this threshold there may be so many patterns that the shared copy is worth making at once.
constexpr Count kManyPatternsBelow = 64;

// Finds the runs that hold a mark. `joined` has the positions whose run goes on after them.
class MarkedRuns {
 public:
  // Returns the last position of each such run that ends in this word.
  Word ends(Word joined, Word marks) {
    const Word marked = joined & marks;
    const Word sum = joined + marked + carry_;
    carry_ = (marked | (joined & ~sum)) >> (kWordBits - 1);
    return sum & ~joined;
  }

 private:
  Word carry_ = 0;
};

class SortedRepeats {
 public:
  SortedRepeats(std::shared_ptr<const Source> source, const Wanted& wanted, Sink& sink)
      : source_(std::move(source)),
        wanted_(wanted),
        order_(*source_, wanted, sink.plan(), sink.budget()),
        pieces_(sink.budget()) {
    if (order_.slices.empty()) return;
    for (std::size_t length = wanted.min_length;
         length < wanted.unsettled_by(order_.depth) && length <= wanted.max_length; ++length) {
      if (length < order_.bucket_depth) {
        pieces_.push_back({length, {order_.slices.front().begin, order_.slices.back().end}});
        continue;
      }
      for (const Range& slice : order_.slices) pieces_.push_back({length, slice});
    }
  }

  [[nodiscard]] std::size_t pieces() const { return pieces_.size() + 1; }

  void report_piece(std::size_t piece, Sink& sink) const {
    if (piece == pieces_.size()) return report_longer(sink);
    switch (wanted_.kind) {
      case Kind::all:
        return report_runs<Kind::all>(pieces_[piece], sink);
      case Kind::closed:
        return report_runs<Kind::closed>(pieces_[piece], sink);
      case Kind::maximal:
        return report_runs<Kind::maximal>(pieces_[piece], sink);
    }
  }

 private:
  struct Piece {
    std::size_t length;
    Range range;
  };

  using Marks = std::array<Word, kChunkWords>;

  template <Kind kind>
  void report_runs(const Piece& piece, Sink& sink) const {
    const auto mark_at_least = kernels::repeat_kernels(sink.plan().target).mark_at_least;
    const std::size_t length = piece.length;
    Report report(*source_, wanted_, sink);
    const bool only_counts = kind != Kind::maximal && report.only_counts();
    Buffer<Code> scratch(sink.budget());
    Pace pace(sink.budget());
    MarkedRuns frequent_runs, right_runs, left_runs;
    Marks joined, frequent, longer, changed;
    std::size_t run_begin = piece.range.begin;
    for (std::size_t at = run_begin; at < piece.range.end; at += kChunkWords * kWordBits) {
      const std::size_t size = std::min(kChunkWords * kWordBits, piece.range.end - at);
      const std::size_t words = kernels::words_for(size);
      pace.step(words);
      mark_at_least(&order_.shared[at], words, length, joined.data());
      mark_at_least(&order_.frequent[at], words, length, frequent.data());
      if constexpr (kind != Kind::all) {
        const auto& right = kind == Kind::closed ? order_.shared : order_.frequent;
        mark_at_least(&right[at], words, length + 1, longer.data());
        mark_at_least(&order_.shared_after_change[at], words, length, changed.data());
      }
      frequent[words - 1] &= ~Word{0} >> -size % kWordBits;

      for (std::size_t i = 0; i < words; ++i) {
        Word ends = frequent_runs.ends(joined[i], frequent[i]);
        if constexpr (kind == Kind::closed) ends &= right_runs.ends(joined[i], ~longer[i]);
        if constexpr (kind == Kind::maximal) ends &= ~right_runs.ends(joined[i], longer[i]);
        if constexpr (kind != Kind::all) ends &= left_runs.ends(joined[i], changed[i]);
        if (only_counts) {
          sink.add_count(std::popcount(ends));
          continue;
        }
        const std::size_t base = at + i * kWordBits;
        for (; ends != 0; ends &= ends - 1) {
          const Word earlier_ends = ~joined[i] & (ends - 1) & ~ends;
          const std::size_t begin =
              earlier_ends != 0 ? base + std::bit_width(earlier_ends) : run_begin;
          const std::size_t end = base + std::countr_zero(ends) + 1;
          if (kind == Kind::maximal && extends_left(begin, end, scratch, pace)) continue;
          if (end - begin < report.floor()) continue;
          report.add(order_.positions[begin], length, length, end - begin);
        }
        if (~joined[i] != 0) run_begin = base + std::bit_width(~joined[i]);
      }
    }
  }

  // Whether one symbol precedes a frequent number of a run's positions, given that not all agree.
  bool extends_left(std::size_t begin, std::size_t end, Buffer<Code>& tallies, Pace& pace) const {
    if (end - begin == wanted_.min_count) return false;
    if (tallies.empty()) tallies.assign(source_->alphabet().size() + 1, 0);
    Code most = 0;
    pace.for_each(begin, end, [&](std::size_t i) {
      const Code before = codes_[order_.positions[i] - 1];
      most = std::max(most, tallies[before] += before != kStop ? 1 : 0);
    });
    pace.for_each(begin, end, [&](std::size_t i) { tallies[codes_[order_.positions[i] - 1]] = 0; });
    return most >= wanted_.min_count;
  }

  // A longer pattern is made of the deepest frequent ones, so the text that those cover holds all
  // of its occurrences.
  void report_longer(Sink& sink) const {
    Wanted longer = wanted_;
    longer.min_length = std::max(longer.min_length, wanted_.unsettled_by(order_.depth));
    if (longer.done()) return;
    const Count least = wanted_.kind == Kind::maximal ? 0 : sink.floor();
    Pace pace(sink.budget());
    Buffer<Range> covered(sink.budget());
    for (const Range& run : order_.deepest) {
      if (run.end - run.begin < least) continue;
      pace.make_room(covered, run.end - run.begin);
      pace.for_each(run.begin, run.end, [&](std::size_t i) {
        const Position start = order_.positions[i];
        covered.push_back({start, static_cast<Position>(start + order_.depth)});
      });
    }
    if (covered.empty()) return;
    const Text text(source_->text(), covered, sink.budget());
    covered = Buffer<Range>(sink.budget());
    search_graph(source_, text, Effort::any, longer, sink);
  }

  std::shared_ptr<const Source> source_;
  Codes codes_ = source_->text().codes();
  Wanted wanted_;
  SuffixOrder order_;
  Buffer<Piece> pieces_;
};

}  // namespace

void search_sorted(const std::shared_ptr<const Source>& source, const Wanted& wanted, Sink& sink) {
  if (!sink.counting() && sink.plan().query.top == 0 && wanted.min_count < kManyPatternsBelow) {
    source->spell(sink, sink.plan().threads);
  }
  const auto repeats = std::make_shared<const SortedRepeats>(source, wanted, sink);
  report_pieces(sink, 0, repeats->pieces(),
                [repeats](Sink& to, std::size_t piece) { repeats->report_piece(piece, to); });
}

}  // namespace miner::repeats
