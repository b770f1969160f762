// Filling a window from Python objects and from arrays.
//
// A row is a record, or in a window of symbols a whole sequence. `times` has one time a record or
// symbol, or none. If a call throws, the window's position tells how much it took.
#pragma once

#include <optional>
#include <span>

#include "labelled_window.h"

namespace miner::python {

void push(LabelledWindow& window, nb::handle record_or_symbol, std::optional<Time> time);

/// `data` yields rows, or else the symbols of one stream.
void extend(LabelledWindow& window, nb::handle data, bool has_rows, std::span<const Time> times);

/// Row i is values[offsets[i]] up to values[offsets[i + 1]]; with no offsets the values are one
/// stream. They are the labels, or if `dictionary` is a list, indices into it; a negative index
/// and None are then missing.
template <class Value>
void extend(LabelledWindow& window, std::span<const Value> values,
            std::span<const std::int64_t> offsets, nb::handle dictionary,
            std::span<const Time> times);

/// Reads an Arrow array in place, as rows if it holds lists. False, with nothing taken, for an
/// array that ArrowColumn does not cover.
bool extend_arrow(LabelledWindow& window, nb::handle array, std::span<const Time> times);

}  // namespace miner::python
