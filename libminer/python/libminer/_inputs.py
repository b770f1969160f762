"""Tells what form the caller's data has."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from libminer import _columns, _times
from libminer._columns import Flat
from libminer._errors import InputError, OptionError

Format: TypeAlias = Literal["onehot", "baskets"]

SEQUENCES = (list, np.ndarray)  # Among symbols, where a tuple is a label.


class Objects(NamedTuple):
    """Python objects: rows of labels, or the symbols of one stream."""

    entries: Iterable[Any]
    has_rows: bool


class Arrow(NamedTuple):
    """An Arrow array: lists of labels, none of them null, or the symbols of one stream."""

    array: Any


Data: TypeAlias = Flat | Objects | Arrow


class Input(NamedTuple):
    data: Data
    times: Any = None  # One a record or symbol, as the caller gave them.


def records(
    data: Any, times: Any, format: Format | None, columns: Sequence[Hashable] | None
) -> Input:
    if format not in (None, "onehot", "baskets"):
        raise OptionError(f'`format` must be "onehot" or "baskets"; it is {format!r}')
    if _columns.is_table(data):
        if columns is not None:
            raise OptionError("`columns` names the columns of a matrix; a table has its own")
        if not hasattr(data, "iloc"):
            cells = np.array([np.asarray(column) for column in data.columns]).T
            return records(cells, times, format or "onehot", data.column_names)
        if format == "baskets":
            return Input(_columns.matrix_rows(data.to_numpy(object)), times)
        return Input(_columns.one_hot_frame(data), times)
    if hasattr(data, "tocsr"):
        return Input(_columns.sparse_rows(data, columns), times)
    if format == "onehot" or (format is None and columns is not None):
        return Input(_columns.one_hot(_matrix(data), columns), times)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        if format is None and data.size and (truths := _columns.as_booleans(data)) is not None:
            if data.dtype != np.bool_ and data.shape[1] <= 2:
                raise InputError(
                    'these 0s and 1s may be cells or items; give format="onehot" or "baskets"'
                )
            return Input(_columns.one_hot(truths, None), times)
        return Input(_columns.matrix_rows(_matrix(data)), times)
    rows, present = _rows(data)
    if present is not None and times is not None:
        times = checked_times(times, len(present))[present]
    return Input(rows, times)


def symbols(data: Any, times: Any) -> Input:
    if _columns.is_table(data):
        raise InputError("name the table's column of symbols with `item`")
    if isinstance(data, np.ndarray) and data.ndim != 1:
        return Input(_columns.matrix_rows(_matrix(data)), times)
    if (arrow := _columns.as_arrow(data)) is not None:
        return Input(_rows(arrow)[0] if _columns.is_list_type(arrow) else Arrow(arrow), times)
    if isinstance(data, np.ndarray) or _columns.is_pandas(data):
        present = data.dropna() if _columns.is_pandas(data) and data.dtype == object else data
        has_rows = isinstance(next(iter(present), None), SEQUENCES)
    else:
        rest = iter(_iterable(data))
        first = list(itertools.islice(rest, 1))
        entries = itertools.chain(first, rest) if rest is data else data
        return Input(Objects(entries, bool(first) and isinstance(first[0], SEQUENCES)), times)
    return Input(_rows(data)[0] if has_rows else _columns.values_of(data), times)


def row_lengths(data: Data) -> Any:
    if isinstance(data, Flat):
        return None if data.offsets is None else np.diff(data.offsets)
    if isinstance(data, Arrow):
        return data.array.value_lengths().to_numpy() if _columns.is_list_type(data.array) else None
    return list(map(len, data.entries)) if data.has_rows else None


def checked_times(times: Any, size: int) -> NDArray[Any]:
    array = _times.as_array(times)
    if len(array) != size:
        raise InputError(f"there are {len(array)} times for {size} records or symbols")
    return array


def _rows(data: Any) -> tuple[Data, NDArray[np.bool_] | None]:
    """A column of lists without its missing rows, and which rows are there if some are not."""
    if (arrow := _columns.as_arrow(data)) is not None:
        if not _columns.is_list_type(arrow):
            raise InputError(f"records are lists, not {arrow.type}; or name a `group` column")
        if not arrow.null_count:
            return Arrow(arrow), None
        return Arrow(arrow.drop_null()), np.asarray(arrow.is_valid())
    if _columns.is_pandas(data):
        return Objects(data.dropna().tolist(), True), np.asarray(data.notna())
    return Objects(_iterable(data), True), None


def _iterable(data: Any) -> Iterable[Any]:
    # Iterating over either of these gives its keys or columns, which nobody means.
    if isinstance(data, dict) or hasattr(data, "columns"):
        raise TypeError(
            f"a {type(data).__name__} is not a list of records or symbols; give its values, a "
            "pandas frame or an Arrow table"
        )
    entries: Iterable[Any] = data
    return entries


def _matrix(data: Any) -> NDArray[Any]:
    if np.ma.is_masked(data):
        raise InputError("a masked array is ambiguous; fill it, or give lists")
    matrix = np.asarray(data)
    if matrix.ndim != 2:
        raise InputError(f"a matrix has two dimensions, and this has {matrix.ndim}")
    return matrix
