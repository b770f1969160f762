#pragma once

#include "arrays.h"

namespace miner::python {

using Matrix = nb::ndarray<const bool, nb::ndim<2>, nb::device::cpu>;

/// (columns, offsets): the true cells of each row. The matrix is contiguous in C or Fortran order.
nb::tuple true_cells(const Matrix& matrix);

}  // namespace miner::python
