// Grows patterns from the left, each with the list of its occurrences. A split orders a list by the
// next few symbols; the runs of that order are the longer patterns, and those that are still
// frequent at its full width are the next lists. Lists are disjoint, so threads share them freely.
//
// If one symbol precedes all of a list, no pattern that grows from it is closed or maximal, and it
// is dropped. A position takes part in a bounded number of splits. Patterns that outlast them are
// followed further while their occurrences seldom overlap, and else found in a graph of the text
// that they cover.
#include "repeats/position_lists.h"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <utility>

#include "query/pace.h"
#include "repeats/graph_repeats.h"
#include "repeats/report.h"
#include "repeats/short_list.h"
#include "repeats/splitter.h"

namespace miner::repeats {
namespace {

constexpr std::size_t kPositionsBetweenPolls = 8'192;

// Below this threshold there may be so many patterns that the shared copy is worth making at once.
constexpr Count kManyPatternsBelow = 32;

// Long patterns stay in lists until each position that they cover has been read this many times,
// with a list counting as so many positions more (the repeats suite, copies of a text).
constexpr std::size_t kMostReadings = 64;
constexpr std::size_t kPositionsToStartAList = 8;

// Bounds what is compared in vain before an occurrence turns out to part at once.
constexpr std::size_t kLongestSkip = 512;

// What a search's jobs share.
struct Search {
  Search(std::shared_ptr<const Source> text_source, const Wanted& patterns, Budget& budget)
      : source(std::move(text_source)),
        wanted(patterns),
        positions(source->text().size(), budget),
        covered(budget),
        unfinished(budget),
        dropped(budget) {
    longest = at_most_needed(kMostSplits * source->text().codes().per_word());
  }

  [[nodiscard]] std::size_t at_most_needed(std::size_t length) const {
    if (wanted.needs_counts_beyond(length)) return length;
    return wanted.max_length + (wanted.kind == Kind::all ? 0 : 1);
  }

  std::shared_ptr<const Source> source;
  Wanted wanted;
  std::size_t longest;  // No list of this length is split.
  Buffer<Position> positions;
  Buffer<Range> covered;  // By the patterns that outlast the first `longest`.
  std::size_t readings_left = 0;

  std::mutex mutex;          // Guards the rest.
  Buffer<Range> unfinished;  // The frequent lists of length `longest`.
  Buffer<Range> dropped;     // Those that one symbol precedes.
};

// One job.
template <Kind kind>
class Grower {
 public:
  Grower(std::shared_ptr<Search> search, Sink& sink)
      : search_(std::move(search)),
        source_(*search_->source),
        wanted_(search_->wanted),
        sink_(sink) {}

  void start() {
    const Split split =
        splitter_.split_text(positions_, search_->longest, least(), sink_.plan().threads);
    const List all{.range = {0, static_cast<Position>(search_->positions.size())}};
    read_runs(all, split);
    finish();
  }

  void resume(const Buffer<List>& lists) {
    open_ = lists;
    finish();
  }

 private:
  // A run that has begun: its positions go on with `shared` equal symbols.
  struct OpenRun {
    std::int32_t shared;
    std::uint32_t begin;
    bool left_differs;   // Known so far.
    bool extends_right;  // To a frequent pattern.
  };

  // What is maximal depends on the threshold itself, so `top` must not raise that.
  [[nodiscard]] Count least() const {
    return kind == Kind::maximal ? wanted_.min_count : report_.floor();
  }

  void finish() {
    for (std::size_t work = kPositionsBetweenPolls; !open_.empty();) {
      if (work >= kPositionsBetweenPolls) {
        work = 0;
        while (sink_.poll() && open_.size() > 1) fork_half();
      }
      List list = open_.back();
      open_.pop_back();
      work += list.size();
      if (list.size() < least()) continue;
      if (kind != Kind::all && !search_->covered.empty()) skip_shared(list);
      if (list.size() <= ShortList::kMostPositions) {
        read_short(list);
      } else {
        read_runs(list, splitter_.split(list, positions_ + list.range.begin,
                                        search_->longest - list.length, least()));
      }
    }
    const std::lock_guard lock(search_->mutex);
    search_->unfinished.insert(search_->unfinished.end(), unfinished_.begin(), unfinished_.end());
    search_->dropped.insert(search_->dropped.end(), dropped_.begin(), dropped_.end());
  }

  // Gives away the lists that it would come to last.
  void fork_half() {
    std::size_t total = 0;
    for (const List& list : open_) total += list.size();
    auto end = open_.begin() + 1;
    for (std::size_t given = open_.front().size();
         end + 1 != open_.end() && given + end->size() <= total / 2; ++end) {
      given += end->size();
    }
    sink_.fork([search = search_, lists = Buffer<List>(open_.begin(), end, sink_.budget())](
                   Sink& sink) { Grower(search, sink).resume(lists); });
    open_.erase(open_.begin(), end);
  }

  // No pattern is closed before its occurrences part, and those of a long one seldom do.
  void skip_shared(List& list) {
    std::size_t shared = std::min(search_->longest - 1 - list.length, kLongestSkip);
    const std::size_t first = positions_[list.range.begin] + list.length;
    for (std::size_t i = list.range.begin + 1; i < list.range.end && shared != 0; ++i) {
      shared = codes_.match(first, positions_[i] + list.length, shared);
      pace_.step(shared / 8);
    }
    list.length += shared;
  }

  void read_short(const List& list) {
    const ShortList sorted(codes_, kernels_, positions_ + list.range.begin, list.size(),
                           list.length, kind != Kind::all);
    const Count least_count = least();
    const std::size_t codes =
        std::min<std::size_t>(codes_.per_word(), search_->longest - list.length);
    Word joined = ~Word{0} >> (kWordBits + 1 - list.size());
    Word frequent = starts_of(least_count, joined);
    std::size_t shortest = list.length + 1;
    for (Word levels = sorted.levels() | Word{1} << codes; frequent != 0; levels &= levels - 1) {
      const std::uint32_t more = std::countr_zero(levels);
      const std::uint32_t length = list.length + more;
      const auto for_each_run = [&](Word ends, auto visit) {
        for (; ends != 0; ends &= ends - 1) {
          const Range run = first_run(joined, ends);
          visit(List{{list.range.begin + run.begin, list.range.begin + run.end}, length});
        }
      };
      const auto report = [&](Word ends, std::size_t from) {
        if (report_.only_counts()) return report_.count(std::popcount(ends), from, length);
        for_each_run(ends, [&](const List& found) { add(found, from); });
      };
      const Word runs = ends_of_marked(joined, frequent);
      const Word kept =
          kind == Kind::all ? runs : runs & ends_of_marked(joined, sorted.left_changes());
      if (kind == Kind::all) report(runs, std::exchange(shortest, length + 1));
      if (more == codes) {
        for_each_run(kept, [&](const List& found) { keep_open(found); });
        return for_each_run(runs & ~kept,
                            [&](const List& found) { append(dropped_, found.range); });
      }
      const Word longer = joined & ~sorted.sharing(more);
      frequent = starts_of(least_count, longer);
      if (kind == Kind::closed) report(kept & ends_of_marked(joined, sorted.sharing(more)), length);
      if (kind == Kind::maximal) {
        for_each_run(kept & ~ends_of_marked(joined, frequent), [&](const List& found) {
          if (!extends_left(found)) add(found, length);
        });
      }
      joined = longer;
    }
  }

  // Runs nest, and one ends at a gap that shares less than it does.
  void read_runs(const List& list, const Split& split) {
    const Count least_count = least();
    std::array<OpenRun, kWordBits> stack;
    OpenRun* top = stack.data();
    *top = {.shared = -1};
    std::uint32_t previous = 0;
    pace_.for_each(0, split.gaps.size(), [&](std::size_t i) {
      const Gap gap = split.gaps[i];
      OpenRun next{.shared = gap.shared, .begin = std::exchange(previous, gap.at)};
      while (top->shared > gap.shared) {
        OpenRun& run = *top--;
        next.begin = run.begin;
        if (gap.at - run.begin < least_count) continue;
        OpenRun& parent = top->shared >= gap.shared ? *top : next;
        const List found{{list.range.begin + run.begin, list.range.begin + gap.at},
                         list.length + run.shared,
                         split.entropy};
        const bool may_grow = std::cmp_equal(run.shared, split.codes);
        if constexpr (kind == Kind::all) {
          add(found, list.length + std::max(parent.shared, 0) + 1);
          if (may_grow) keep_open(found);
        } else {
          parent.extends_right = true;
          if (!run.left_differs && !left_differs(found.range)) {
            if (may_grow) append(dropped_, found.range);
            continue;
          }
          parent.left_differs = true;
          if (may_grow) {
            keep_open(found);
          } else if (kind == Kind::closed || (!run.extends_right && !extends_left(found))) {
            add(found, found.length);
          }
        }
      }
      top[1] = next;
      top += top->shared < gap.shared ? 1 : 0;
    });
  }

  void add(const List& list, std::size_t shortest) {
    report_.add(positions_[list.range.begin], shortest, list.length, list.size());
  }

  void keep_open(const List& list) {
    list.length == search_->longest ? append(unfinished_, list.range) : append(open_, list);
  }

  template <class T>
  void append(Buffer<T>& buffer, const T& element) {
    pace_.make_room(buffer, 1);
    buffer.push_back(element);
  }

  [[nodiscard]] Code left_of(std::size_t index) const {
    return codes_[std::max<Position>(positions_[index], 1) - 1];
  }

  bool left_differs(Range range) {
    const Code first = left_of(range.begin);
    if (first == kStop) return true;
    for (std::size_t i = range.begin + 1; i < range.end; ++i) {
      if (left_of(i) != first) return true;
      pace_.step();
    }
    return false;
  }

  // Whether one symbol precedes a frequent number of its positions, given that not all agree.
  bool extends_left(const List& list) {
    if (list.size() == wanted_.min_count) return false;
    if (tallies_.empty()) pace_.fill(tallies_, source_.alphabet().size() + 1, Tally{});
    ++tallied_;
    std::uint32_t most = 0;
    pace_.for_each(list.range.begin, list.range.end, [&](std::size_t i) {
      const Code before = left_of(i);
      Tally& tally = tallies_[before];
      tally = {tallied_, (tally.count + 1) * (tally.list == tallied_) + (tally.list != tallied_)};
      most = std::max(most, before != kStop ? tally.count : 0);
    });
    return most >= wanted_.min_count;
  }

  struct Tally {
    std::uint32_t list;
    std::uint32_t count;
  };

  const std::shared_ptr<Search> search_;
  const Source& source_;
  const Wanted wanted_;
  Sink& sink_;
  const Codes codes_ = source_.text().codes();
  const kernels::RepeatKernels& kernels_ = kernels::repeat_kernels(sink_.plan().target);
  Position* const positions_ = search_->positions.data();
  Splitter splitter_{source_.text(), source_.alphabet().size(), sink_.plan().target,
                     sink_.budget()};
  Report report_{source_, wanted_, sink_};
  Pace pace_{sink_.budget()};

  Buffer<List> open_{sink_.budget()};  // A stack.
  Buffer<Range> unfinished_{sink_.budget()};
  Buffer<Range> dropped_{sink_.budget()};
  Buffer<Tally> tallies_{sink_.budget()};  // By code, and stale but for the last list.
  std::uint32_t tallied_ = 0;
};

// The stretches of text that hold every occurrence of the longer patterns. One that is reported
// begins in an unfinished list, and each later position of it, up to `longest` from its end, is in
// one too or was dropped.
Buffer<Range> cover(const Search& search, Budget& budget) {
  const std::size_t size = search.positions.size();
  Pace pace(budget);
  const auto marks_of = [&](const Buffer<Range>& lists) {
    Buffer<Word> marks(budget);
    pace.fill(marks, kernels::words_for(size), Word{0});
    for (const Range& list : lists) {
      pace.for_each(list.begin, list.end, [&](std::size_t i) {
        marks[search.positions[i] / kWordBits] |= Word{1} << search.positions[i] % kWordBits;
      });
    }
    return marks;
  };
  const Buffer<Word> unfinished = marks_of(search.unfinished);
  const Buffer<Word> dropped = marks_of(search.dropped);

  // The first position from `at` on whose bit is set in `word(index)`.
  const auto first_from = [&](std::size_t at, auto word) {
    for (; at < size; at += kWordBits - at % kWordBits, pace.step()) {
      const Word rest = word(at / kWordBits) >> at % kWordBits;
      if (rest != 0) return at + std::countr_zero(rest);
    }
    return size;
  };
  Buffer<Range> covered(budget);
  for (std::size_t end = 0;;) {
    const std::size_t begin = first_from(end, [&](std::size_t i) { return unfinished[i]; });
    if (begin == size) return covered;
    end = first_from(begin, [&](std::size_t i) { return ~(unfinished[i] | dropped[i]); });
    pace.make_room(covered, 1);
    covered.push_back({static_cast<Position>(begin),
                       static_cast<Position>(std::min(end - 1 + search.longest, size))});
  }
}

template <class Start>
void grow(const std::shared_ptr<Search>& search, Sink& sink, Start start) {
  if (search->wanted.kind == Kind::all) start(Grower<Kind::all>(search, sink));
  if (search->wanted.kind == Kind::closed) start(Grower<Kind::closed>(search, sink));
  if (search->wanted.kind == Kind::maximal) start(Grower<Kind::maximal>(search, sink));
}

// Follows the unfinished lists to twice their length, or else leaves all the rest to a graph.
void report_longer(const std::shared_ptr<Search>& shared, Sink& sink) {
  Search& search = *shared;
  Budget& budget = sink.budget();
  Wanted longer = search.wanted;
  longer.min_length = std::max(longer.min_length, longer.unsettled_by(search.longest));
  if (longer.done() || search.unfinished.empty()) return;
  if (search.covered.empty()) {
    search.covered = cover(search, budget);
    for (const auto [begin, end] : search.covered) {
      search.readings_left += kMostReadings * (end - begin);
    }
  }

  std::size_t readings = 0;
  for (const auto [begin, end] : search.unfinished) {
    readings += (end - begin + kPositionsToStartAList) * search.longest;
  }
  if (readings > search.readings_left) {
    const Text text(search.source->text(), search.covered, budget);
    search.positions = Buffer<Position>(budget);
    search_graph(search.source, text, Effort::any, longer, sink);
    return;
  }

  search.readings_left -= readings;
  // Threads left them in any order.
  sort_within_budget(search.unfinished, budget, [](Range a, Range b) { return a.begin < b.begin; });
  Buffer<List> lists(budget);
  lists.reserve(search.unfinished.size());
  for (const Range range : search.unfinished) {
    lists.push_back({range, static_cast<std::uint32_t>(search.longest)});
  }
  search.unfinished.clear();
  search.longest = search.at_most_needed(2 * search.longest);
  sink.afterwards([shared](Sink& later) { report_longer(shared, later); });
  grow(shared, sink, [&](auto&& grower) { grower.resume(lists); });
}

}  // namespace

void search_position_lists(const std::shared_ptr<const Source>& source, const Wanted& wanted,
                           Sink& sink) {
  if (!sink.counting() && sink.plan().query.top == 0 && wanted.min_count < kManyPatternsBelow) {
    source->spell(sink, sink.plan().threads);
  }
  const auto search = std::make_shared<Search>(source, wanted, sink.budget());
  sink.afterwards([search](Sink& later) { report_longer(search, later); });
  grow(search, sink, [](auto&& grower) { grower.start(); });
}

}  // namespace miner::repeats
