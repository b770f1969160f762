// What RowReader::open() chooses between.
#pragma once

#include <memory>
#include <vector>

#include "input/csv/header.h"
#include "input/rows/row_reader.h"

namespace miner::app {

/// Those of --item, --time, --key and --group that were given, in that order.
std::vector<ColumnName> asked_columns(const InputOptions& options);

std::unique_ptr<RowReader> open_csv_rows(TextSource& source, const InputOptions& options,
                                         TimeParser& times, Labels* labels);
std::unique_ptr<RowReader> open_json_rows(TextSource& source, const InputOptions& options,
                                          TimeParser& times, Labels* labels);

}  // namespace miner::app
