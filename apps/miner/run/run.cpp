// Feeds FILE to the replay, and pauses between rows to save, to show progress and to heed Ctrl-C.
//
// A pipe is taken as it comes. A file is first tried that way too, which needs no more memory than
// the window; if it proves to be out of order, it is read again and sorted. Where a trial would
// already print or save something, it is only a look at the times and groups.
#include "run/run.h"

#include <fmt/core.h>
#include <miner/error.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <utility>

#include "checkpoint/state_file.h"
#include "input/order/sorted_rows.h"
#include "input/rows/row_reader.h"
#include "interrupt.h"
#include "run/state.h"
#include "text/scan.h"
#include "text/spell.h"

namespace miner::app {
namespace {

using Clock = std::chrono::steady_clock;
using Memory = SeenGroups::Memory;

// Saving takes at most a tenth of the run, however large the window is.
constexpr int kWorkPerSave = 10;

// Reading the clock then costs nothing beside the rows.
constexpr Count kRowsPerPause = 256;

class Run {
 public:
  explicit Run(ReplayOptions given);

  void to_the_end();

 private:
  void read();
  void finish();

  void read_batches();
  void read_rows();
  std::optional<Memory> find_order(bool take);
  void take_sorted_rows();
  template <class Visit>
  bool for_each_row(Labels* labels, Visit visit);
  [[nodiscard]] bool names_known_song() const;
  void take_row(const Unit& row);
  [[nodiscard]] Failure explained(const Disorder& disorder) const;
  [[nodiscard]] Failure other_order() const;

  void pause();
  [[nodiscard]] bool saves() const;
  [[nodiscard]] std::string encode_stream();
  void save(const std::string& stream);

  RunState state_;
  const ReplayOptions& options_ = state_.options;
  const InputOptions& input_ = options_.input;
  Output& output_ = state_.reporter->output();
  Bookmark& bookmark_ = state_.bookmark;
  TextSource source_{input_.path, input_.encoding};
  std::unique_ptr<RowReader> rows_;
  std::size_t sorted_rows_ = 0;

  Bookmark resumed_;  ///< What --same-input skips.
  Count saved_ = 0;   ///< The bookmark's count at the last save.
  const Clock::duration save_interval_ =
      std::chrono::microseconds(std::min(options_.checkpoint_every, kCentury));
  Clock::time_point save_due_ = Clock::now() + save_interval_;
};

Run::Run(ReplayOptions given) : state_(std::move(given)) {
  if (options_.same_input) {
    resumed_ = bookmark_;
    source_.expect(resumed_.read);
  } else if (!bookmark_.ended) {
    std::fprintf(stderr, "miner: %s\n",
                 visible(fmt::format("{} was saved after {} {} of an input that had more. {} is "
                                     "taken as what follows those; see also --same-input.",
                                     options_.resume, bookmark_.taken,
                                     has_columns(input_.format)           ? "rows"
                                     : input_.content == Content::records ? "records"
                                                                          : "symbols",
                                     source_.name()))
                     .c_str());
  }
  saved_ = resumed_.taken;
  bookmark_ = {.ended = false};
  if (!options_.checkpoint.empty() || options_.same_input) source_.track();
  source_.bytes().on_wait([this] {
    output_.flush();  // Notices a pipe that was closed.
    pause();
  });
}

void Run::read() {
  has_columns(input_.format) ? read_rows() : read_batches();
  if (bookmark_.taken < resumed_.taken) {
    throw Failure(ExitStatus::bad_options,
                  "--same-input finds less in the input than the saved run did; give the same "
                  "--format and columns");
  }
}

void Run::read_batches() {
  Replay& replay = *state_.replay;
  const Count first_position = replay.position();
  const auto note_taken = [&] {
    bookmark_.taken = resumed_.taken + (replay.position() - first_position);
    pause();
  };
  // Many slow reports may lie within one batch.
  std::function<void()> after_report;
  if (!options_.checkpoint.empty() || isatty(STDERR_FILENO) != 0) {
    after_report = note_taken;
  }
  app::read_batches(source_, input_, state_.spmf_names, state_.labels, [&](const Batch& batch) {
    const Count size =
        input_.content == Content::records ? batch.offsets.size() - 1 : batch.items.size();
    const Count skip = resumed_.taken - std::min(resumed_.taken, bookmark_.taken);
    if (skip > size) {
      bookmark_.taken += size;
      pause();
    } else {
      replay.take(batch, skip, after_report);
      note_taken();
    }
    if (state_.labels.wants_sweep()) state_.sweep_labels();
  });
}

void Run::read_rows() {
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
std::optional<Memory> Run::find_order(bool take) {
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

void Run::take_sorted_rows() {
  const auto load = [&](SortedRows& rows) {
    return for_each_row(&state_.labels, [&](const Unit& row) { rows.add(row); });
  };
  auto rows = std::make_unique<SortedRows>(input_);
  for (; !load(*rows); source_.rewind()) rows = std::make_unique<SortedRows>(input_);
  if (resumed_.taken != 0 && source_.consumed() != resumed_.read) throw other_order();
  rows->sort();
  sorted_rows_ = rows->size();
  for (std::size_t index = 0; index < rows->size(); ++index) {
    take_row((*rows)[index]);
    if (index % kRowsPerPause == 0 || interrupted()) pause();
  }
}

// False if it has to start again, because a later row has settled how times are spelled.
template <class Visit>
bool Run::for_each_row(Labels* labels, Visit visit) {
  rows_ = RowReader::open(source_, input_, state_.times, labels);
  // Rows that wait to be sorted keep their labels.
  const bool sweeps = labels != nullptr && !bookmark_.sorted;
  try {
    for (Count count = 1; rows_->next(); ++count) {
      if (labels == nullptr || !state_.catalog || names_known_song()) visit(rows_->row());
      if (count % kRowsPerPause != 0 && !interrupted()) continue;
      pause();
      if (sweeps && labels->wants_sweep()) state_.sweep_labels();
    }
    return true;
  } catch (const UnsureTime&) {
    if (!source_.can_rewind() || !rows_->settle_time()) throw;
    return false;
  }
}

bool Run::names_known_song() const {
  const std::span<const Item> ids = rows_->row().items;
  if (ids.size() != 1) throw rows_->failure("a query names one song, and this one has several.");
  if (state_.catalog->has(ids[0])) return true;
  if (options_.catalog.skip_unknown) return false;
  throw rows_->failure(fmt::format(
      "the id {} is not in the catalogue {}. Add it, check --item and --catalog-id, or leave out "
      "such queries with --unknown skip.",
      excerpt(state_.labels.text(ids[0])), options_.catalog.path));
}

inline void Run::take_row(const Unit& row) {
  if (bookmark_.taken >= resumed_.taken) state_.assembler->add(row);
  ++bookmark_.taken;
}

Failure Run::explained(const Disorder& disorder) const {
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

Failure Run::other_order() const {
  return {ExitStatus::bad_input,
          fmt::format("the rows of {} do not come in the order in which the saved run took them. "
                      "Give the very same file, or replay it without --resume.",
                      source_.name())};
}

void Run::pause() {
  const ByteSource& bytes = source_.bytes();
  if (sorted_rows_ != 0) {
    output_.progress(state_.replay->position(), bookmark_.taken, sorted_rows_);
  } else {
    output_.progress(state_.replay->position(), bytes.offset(), bytes.size().value_or(0));
  }
  const bool stopping = interrupted();
  if (saves() && bookmark_.taken > saved_ && (stopping || Clock::now() >= save_due_)) {
    const Clock::time_point start = Clock::now();
    save(encode_stream());
    const Clock::time_point end = Clock::now();
    save_due_ = end + std::max(save_interval_, (end - start) * kWorkPerSave);
  }
  if (stopping) throw Interrupted();
}

// No run could go on from an open group that is too late to enter.
bool Run::saves() const { return !options_.checkpoint.empty() && !state_.assembler->is_behind(); }

std::string Run::encode_stream() {
  bookmark_.read = source_.consumed();
  return state_.encode_stream();
}

// The reports go out first: after a crash some may come again, but none is lost.
void Run::save(const std::string& stream) {
  output_.flush();
  write_state(options_.checkpoint, stream, state_.encode_reports());
  saved_ = bookmark_.taken;
}

// Groups are saved while they are still open, since the next FILE may go on with them.
void Run::finish() {
  bookmark_.ended = true;
  const std::string stream = saves() ? encode_stream() : "";
  if (!stream.empty()) save(stream);
  state_.assembler->finish();
  state_.replay->finish();
  if (!stream.empty() && options_.output.changes) save(stream);
}

void Run::to_the_end() {
  try {
    read();
    finish();
  } catch (const Disorder& disorder) {
    throw explained(disorder);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::cancelled) throw;
  } catch (const Interrupted&) {
    // The page still shows the reports so far.
  }
  output_.finish();
}

}  // namespace

void run(const ReplayOptions& options) {
  if (!options.checkpoint.empty()) check_state_path(options.checkpoint);
  Run(options).to_the_end();
}

}  // namespace miner::app
