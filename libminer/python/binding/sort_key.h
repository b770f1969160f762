// The order of labels, as bytes that any thread may compare without the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

namespace miner::python {

/// Bytes that sort as labels do: numbers, then strings, bytes, tuples, sets and the rest.
std::string sort_key(nanobind::handle label);

/// That of a label with this value.
std::string number_key(double value);

}  // namespace miner::python
