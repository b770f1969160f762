// A pipe is taken as it comes. A file is first tried that way too, which needs no more memory than
// the window; if it proves to be out of order, it is read again and sorted. Where a trial would
// already print or save something, it is only a look at the times and groups.
#include <fmt/core.h>

#include "input/order/sorted_rows.h"
#include "input/rows/row_reader.h"
#include "process/interrupt.h"
#include "run/feed.h"
#include "text/scan.h"

namespace miner::app {
namespace {

using Memory = SeenGroups::Memory;

// Reading the clock then costs nothing beside the rows.
constexpr Count kRowsPerPause = 256;

class RowFeed {
 public:
  explicit RowFeed(Feed& feed) : feed_(feed) {}

  void read_rows();
  [[nodiscard]] Failure explained(const Disorder& disorder) const;

 private:
  std::optional<Memory> find_order(bool take);
  void take_sorted_rows();
  template <class Visit>
  bool for_each_row(Labels* labels, Visit visit);
  [[nodiscard]] bool names_known_song() const;
  void take_row(const Unit& row);
  [[nodiscard]] Failure other_order() const;

  Feed& feed_;
  RunState& state_ = feed_.state();
  TextSource& source_ = feed_.source();
  const Bookmark& resumed_ = feed_.resumed();
  const ReplayOptions& options_ = state_.options;
  const InputOptions& input_ = options_.input;
  Bookmark& bookmark_ = state_.bookmark;
  std::unique_ptr<RowReader> rows_;
};

void RowFeed::read_rows() {
  std::optional<Memory> memory = Memory::recent;
  if (source_.can_rewind() && !(input_.time.empty() && input_.group.empty())) {
    const bool quiet = !options_.output.periodic && !options_.output.changes &&
                       options_.checkpoint.empty() && options_.resume.empty();
    memory = find_order(quiet);
    if (memory && quiet) return;
    source_.rewind();
  }
  bookmark_.sorted = !memory;
  if (resumed_.taken != 0 && resumed_.sorted != bookmark_.sorted) throw other_order();
  if (!memory) return take_sorted_rows();
  // One file's ids need not sort below the next one's.
  const bool one_of_several = !options_.checkpoint.empty() || !options_.resume.empty();
  state_.assembler->remember(memory == Memory::last && one_of_several ? Memory::recent : *memory);
  if (!for_each_row(&state_.labels, [&](const Unit& row) { take_row(row); })) {
    throw rows_->failure("the file has changed while it was read. Run the command again.");
  }
}

// How the file can be taken as it comes, if it can. With `take`, a trial that succeeds is the run.
std::optional<Memory> RowFeed::find_order(bool take) {
  for (Memory memory = Memory::last;; source_.rewind()) {
    Assembler onlooker(input_, [](const Unit&) {});
    Assembler& assembler = take ? *state_.assembler : onlooker;
    assembler.remember(memory);
    bool hopeless = false;
    try {
      const bool whole = take
                             ? for_each_row(&state_.labels, [&](const Unit& row) { take_row(row); })
                             : for_each_row(nullptr, [&](const Unit& row) { onlooker.add(row); });
      if (whole) {
        assembler.finish();
        return memory;
      }
    } catch (const Disorder& disorder) {
      if (disorder.cause() == Disorder::Cause::group_too_wide) throw;
      hopeless = memory == Memory::all || disorder.cause() == Disorder::Cause::time_went_back;
      memory = Memory::all;
    }
    if (take) state_.start_again();
    bookmark_.taken = 0;
    if (hopeless) return std::nullopt;
  }
}

void RowFeed::take_sorted_rows() {
  const auto load = [&](SortedRows& rows) {
    return for_each_row(&state_.labels, [&](const Unit& row) { rows.add(row); });
  };
  auto rows = std::make_unique<SortedRows>(input_);
  for (; !load(*rows); source_.rewind()) rows = std::make_unique<SortedRows>(input_);
  if (resumed_.taken != 0 && source_.consumed() != resumed_.read) throw other_order();
  rows->sort();
  feed_.expect_rows(rows->size());
  for (std::size_t index = 0; index < rows->size(); ++index) {
    take_row((*rows)[index]);
    if (index % kRowsPerPause == 0 || interrupted()) feed_.pause();
  }
}

// False if it has to start again, because a later row has settled how times are spelled.
template <class Visit>
bool RowFeed::for_each_row(Labels* labels, Visit visit) {
  rows_ = RowReader::open(source_, input_, state_.times, labels);
  // Rows that wait to be sorted keep their labels.
  const bool sweeps = labels != nullptr && !bookmark_.sorted;
  try {
    for (Count count = 1; rows_->next(); ++count) {
      if (labels == nullptr || !state_.catalog || names_known_song()) visit(rows_->row());
      if (count % kRowsPerPause != 0 && !interrupted()) continue;
      feed_.pause();
      if (sweeps && state_.wants_sweep()) state_.sweep_labels();
    }
    return true;
  } catch (const UnsureTime&) {
    if (!source_.can_rewind() || !rows_->settle_time()) throw;
    return false;
  }
}

bool RowFeed::names_known_song() const {
  const std::span<const Item> ids = rows_->row().items;
  if (ids.size() != 1) throw rows_->failure("a query names one song, and this one has several.");
  if (state_.catalog->has(ids[0])) return true;
  if (options_.catalog.skip_unknown) return false;
  throw rows_->failure(fmt::format(
      "the id {} is not in the catalogue {}. Add it, check --item and --catalog-id, or leave out "
      "such queries with --unknown skip.",
      excerpt(state_.labels.text(ids[0])), options_.catalog.path));
}

inline void RowFeed::take_row(const Unit& row) {
  if (bookmark_.taken >= resumed_.taken) state_.assembler->add(row);
  ++bookmark_.taken;
}

Failure RowFeed::explained(const Disorder& disorder) const {
  const bool too_wide = disorder.cause() == Disorder::Cause::group_too_wide;
  const bool about_time = disorder.cause() == Disorder::Cause::time_went_back;
  const char* way_out = "";
  if (source_.can_rewind() && !too_wide) {
    way_out = about_time ? ", to before where the checkpoint stands. Resume with later rows only, "
                           "or replay all of them without --resume."
                         : ", and the checkpoint holds its first rows. Replay the files as one "
                           "without --resume, or let groups overlap with --time and --gap.";
  } else if (!too_wide) {
    way_out = about_time
                  ? ", and a pipe cannot be sorted. Allow for that with --lateness, or name "
                    "the file itself."
                  : ", and a pipe cannot be sorted. Let groups overlap with --time and --gap, "
                    "or name the file itself.";
  }
  const std::string message = disorder.what() + std::string(way_out);
  const ExitStatus status = too_wide ? ExitStatus::limit : ExitStatus::bad_input;
  return bookmark_.sorted ? Failure(status, source_.name() + ": " + message)
                          : rows_->failure(message, status);
}

Failure RowFeed::other_order() const {
  return {ExitStatus::bad_input,
          fmt::format("the rows of {} do not come in the order in which the saved run took them. "
                      "Give the very same file, or replay it without --resume.",
                      source_.name())};
}

}  // namespace

void feed_rows(Feed& feed) {
  RowFeed rows(feed);
  try {
    rows.read_rows();
    feed.finish();
  } catch (const Disorder& disorder) {
    throw rows.explained(disorder);
  }
}

}  // namespace miner::app
