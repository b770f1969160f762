"""NumPy, pandas, Arrow and SciPy data as flat arrays. No function here loops over values."""

from __future__ import annotations

import functools
import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from libminer import _core
from libminer._errors import InputError


class Flat(NamedTuple):
    """Row i is values[offsets[i] : offsets[i + 1]]; with no offsets, the values are one stream.

    The values are the labels, or indices into the dictionary, where -1 is a missing value.
    """

    values: NDArray[Any]
    dictionary: list[Any] | None = None
    offsets: NDArray[Any] | None = None


@functools.lru_cache(maxsize=256)
def _derives(kind: type, module: str, names: tuple[str, ...]) -> bool:
    library = sys.modules.get(module)
    return library is not None and issubclass(kind, tuple(getattr(library, n) for n in names))


def is_a(value: object, module: str, *names: str) -> bool:
    """isinstance, for a library that may be absent and is slow to import."""
    return _derives(value.__class__, module, names)  # type: ignore[arg-type]


def is_table(value: object) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "pyarrow", "Table", "RecordBatch")


def is_pandas(value: object) -> bool:
    return is_a(value, "pandas", "Series", "Index")


def as_arrow(column: Any) -> Any:
    """The one Arrow array that holds the column, or None if Arrow does not hold it."""
    if is_a(column, "pyarrow", "Array"):
        return column
    if is_pandas(column) and hasattr(column.dtype, "pyarrow_dtype"):
        column = column.array.__arrow_array__()
    if is_a(column, "pyarrow", "ChunkedArray"):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return None


def is_list_type(array: Any) -> bool:
    return type(array.type).__name__.endswith(("ListType", "ListViewType"))


def arrow_lists(array: Any) -> Flat:
    """The rows of an Arrow list array with no null row."""
    if is_a(array, "pyarrow", "ListArray", "LargeListArray") and len(array):
        offsets = array.offsets.to_numpy()
        offsets = offsets - offsets[0] if offsets[0] else offsets
    else:
        offsets = offsets_of(array.value_lengths().to_numpy())
    return values_of(array.flatten())._replace(offsets=offsets)


def offsets_of(lengths: NDArray[Any]) -> NDArray[np.int64]:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def values_of(column: Any) -> Flat:
    """A column of labels."""
    if (arrow := as_arrow(column)) is not None:
        types = sys.modules["pyarrow"].types
        if types.is_integer(arrow.type) and not arrow.null_count:
            return values_of(arrow.to_numpy())
        coded = arrow if types.is_dictionary(arrow.type) else arrow.dictionary_encode()
        indices = coded.indices.cast("int32")
        indices = indices.fill_null(-1) if indices.null_count else indices
        return Flat(indices.to_numpy(), coded.dictionary.to_pylist())
    if is_pandas(column) and not (isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"):
        indices, distinct = column.factorize()
        return Flat(indices, distinct.tolist())
    if np.ma.is_masked(column):
        raise InputError("a masked array is ambiguous; fill it, or give lists")
    array = np.asarray(column)
    if array.dtype.kind in "iu":
        if array.dtype != np.uint64:
            return Flat(array)
        if array.size == 0 or array.max() < 2**63:
            return Flat(array.view(np.int64))
    if array.dtype.kind in "mM":  # tolist() would turn these into integers.
        distinct, indices = np.unique(array, return_inverse=True)
        return Flat(indices, list(distinct))
    return Flat(np.arange(len(array)), array.tolist())


def matrix_rows(matrix: NDArray[Any]) -> Flat:
    """A matrix whose cells are labels."""
    rows, width = matrix.shape
    return values_of(matrix.ravel())._replace(offsets=np.arange(rows + 1) * width)


def as_booleans(cells: NDArray[Any]) -> NDArray[np.bool_] | None:
    """The cells as booleans, or None unless each is true, false, 0 or 1."""
    if cells.dtype == np.bool_:
        return cells
    if cells.dtype.kind not in "iufO":
        return None
    try:
        ones: NDArray[np.bool_] = cells == 1
        return ones if np.all(ones | (cells == 0)) else None
    except (TypeError, ValueError):  # A cell is pandas' NA, or an array.
        return None


def one_hot(cells: NDArray[Any], columns: Sequence[Hashable] | None) -> Flat:
    booleans = _one_hot_cells(cells)
    if not booleans.flags.forc:
        booleans = booleans.copy("K")
    values, offsets = _core.true_cells(booleans)
    return Flat(values, _column_labels(columns, cells.shape[1]), offsets)


def one_hot_frame(frame: Any) -> Flat:
    """A pandas frame, dense or sparse, with a column for each item."""
    # Looking at every column costs more than reading them, and to_numpy() is right for any mix.
    if frame.shape[1] == 0 or not hasattr(next(frame.items())[1].array, "sp_index"):
        return one_hot(frame.to_numpy(), frame.columns)
    rows = [_true_rows(column.array) for _, column in frame.items()]
    order, offsets = _core.sort_groups(np.concatenate(rows, dtype=np.int64), len(frame))
    values = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
    return Flat(values[order], frame.columns.tolist(), offsets)


def sparse_rows(matrix: Any, columns: Sequence[Hashable] | None) -> Flat:
    """A SciPy matrix, whose non-zero cells are items."""
    matrix = matrix.tocsr()
    if np.count_nonzero(matrix.data) != len(matrix.data):
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    if matrix.dtype.kind == "f" and np.isnan(matrix.data).any():
        raise InputError("the matrix holds NaN, which is neither an item nor its absence")
    return Flat(matrix.indices, _column_labels(columns, matrix.shape[1]), matrix.indptr)


def _true_rows(column: Any) -> NDArray[Any]:
    if hasattr(column, "sp_index") and column.fill_value in (0, False):
        rows: NDArray[Any] = column.sp_index.indices
        return rows[_one_hot_cells(column.sp_values)]
    return np.flatnonzero(_one_hot_cells(np.asarray(column)))


def _one_hot_cells(cells: NDArray[Any]) -> NDArray[np.bool_]:
    booleans = as_booleans(cells)
    if booleans is None:
        raise InputError(
            "a one-hot table holds only True, False, 1 and 0. If a row is one item, name its "
            'columns with `item` and `group`; if the cells are items, give format="baskets"; '
            "if they are amounts or missing, give `table > 0`"
        )
    return booleans


def _column_labels(columns: Any, width: int) -> list[Any] | None:
    if columns is None:
        return None
    if len(columns) != width:
        raise InputError(f"there are {len(columns)} `columns` for a matrix that has {width}")
    return list(columns.tolist() if hasattr(columns, "tolist") else columns)
