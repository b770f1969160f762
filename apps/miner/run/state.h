#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/batches/readers.h"
#include "input/order/assembler.h"
#include "input/rows/times.h"
#include "labels/labels.h"
#include "music/catalog.h"
#include "replay/options.h"
#include "replay/replay.h"
#include "replay/reporter.h"

namespace miner::app {

/// How far a run has come in its FILE.
struct Bookmark {
  Count taken = 0;      ///< Rows, or for a format without columns, records or symbols.
  bool sorted = false;  ///< The rows were taken in sorted order, not in the file's.
  bool ended = true;
  TextPrefix read{};
};

/// All that a run carries from one row to the next, which is what a checkpoint holds.
class RunState {
 public:
  /// Starts from the checkpoint that `given.resume` names, if any.
  explicit RunState(ReplayOptions given);

  /// Drops the rows taken so far. Only for a run that has not resumed, saved or reported.
  void start_again();

  /// A window of the whole input has no labels to give back.
  [[nodiscard]] bool wants_sweep() const {
    return labels.wants_sweep() && (options.window != WindowOptions{} || catalog);
  }

  /// Gives back the labels that nothing uses any more. Call it between rows or batches.
  void sweep_labels();

  /// A checkpoint's body is these two, one after the other.
  [[nodiscard]] std::string encode_stream() const;
  [[nodiscard]] std::string encode_reports() const;

  ReplayOptions options;
  Labels labels;
  std::unique_ptr<Catalog> catalog;
  std::unique_ptr<Reporter> reporter;
  std::unique_ptr<Replay> replay;
  std::unique_ptr<Assembler> assembler;
  TimeParser times;
  SpmfNames spmf_names;
  Bookmark bookmark;

 private:
  void make_parts();
  void load(std::string_view body);
  void adopt_settings(Decoder& decoder);
  [[nodiscard]] Marks items_in_use() const;
};

}  // namespace miner::app
