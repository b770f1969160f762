#pragma once

#include <nanobind/nanobind.h>

namespace miner::python {

namespace nb = nanobind;

/// Takes ownership of what a Python C function returned, or raises its error.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace miner::python
