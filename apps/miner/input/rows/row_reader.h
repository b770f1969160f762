// The readers of the formats that have columns: long (CSV or JSON Lines), onehot and table.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "failure.h"
#include "input/options.h"
#include "input/rows/times.h"
#include "input/rows/unit.h"
#include "input/source/text_source.h"
#include "labels/labels.h"

namespace miner::app {

/// A time that a later row may yet make sure.
class UnsureTime : public Failure {
 public:
  explicit UnsureTime(const Failure& failure) : Failure(failure) {}
};

class RowReader {
 public:
  /// Reads the header. Without `labels`, rows come with no items, and with a hash as their key:
  /// enough to check their order.
  static std::unique_ptr<RowReader> open(TextSource& source, const InputOptions& options,
                                         TimeParser& times, Labels* labels);

  virtual ~RowReader() = default;

  /// Moves to the next row that has an item. False at the end of the input.
  bool next();

  /// Valid until the next call of next().
  [[nodiscard]] const Unit& row() const { return row_; }

  /// After next() has thrown UnsureTime: reads on, and returns whether that made the time sure.
  bool settle_time();

  /// A failure that names the row's line.
  [[nodiscard]] Failure failure(const std::string& message,
                                ExitStatus status = ExitStatus::bad_input) const {
    return source_.failure_at(place_, message, status);
  }

 protected:
  RowReader(TextSource& source, const InputOptions& options, TimeParser& times, Labels* labels)
      : source_(source), options_(options), labels_(labels), times_(times) {}

  /// Sets the members below for the next row that has an item.
  virtual bool read() = 0;

  void add_item(std::string_view label) {
    if (labels_ != nullptr) items_.push_back(labels_->intern(label));
  }

  TextSource& source_;
  const InputOptions& options_;
  const char* place_ = nullptr;
  std::string_view time_;
  std::string_view key_;
  std::string_view group_;

 private:
  bool complete() const;

  Labels* labels_;
  TimeParser& times_;
  std::vector<Item> items_;
  Unit row_;
};

}  // namespace miner::app
