"""Tells what form the caller's data has, and gives it to a window."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from libminer import _columns, _core, _times
from libminer._columns import Flat, is_a
from libminer._errors import InputError, OptionError

Format: TypeAlias = Literal["onehot", "baskets"]


class Objects(NamedTuple):
    """Python objects: rows of labels, or the symbols of one stream."""

    entries: Iterable[Any]
    has_rows: bool


class Input(NamedTuple):
    data: Flat | Objects
    times: Any = None  # One a record or symbol, as the caller gave them.


def records(
    data: Any, times: Any, format: Format | None, columns: Sequence[Hashable] | None
) -> Input:
    if format not in (None, "onehot", "baskets"):
        raise OptionError(f'`format` must be "onehot" or "baskets"; it is {format!r}')
    if is_a(data, "pandas", "DataFrame") or is_a(data, "pyarrow", "Table", "RecordBatch"):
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
        times = _checked_times(times, len(present))[present]
    return Input(rows, times)


def symbols(data: Any, times: Any) -> Input:
    if is_a(data, "pandas", "DataFrame") or is_a(data, "pyarrow", "Table", "RecordBatch"):
        raise InputError("name the table's column of symbols with `item`")
    if isinstance(data, np.ndarray) and data.ndim != 1:
        return Input(_columns.matrix_rows(_matrix(data)), times)
    if (arrow := _columns.as_arrow(data)) is not None:
        has_rows = _columns.is_list_type(arrow)
    elif isinstance(data, np.ndarray) or _columns.is_pandas(data):
        present = data.dropna() if _columns.is_pandas(data) and data.dtype == object else data
        has_rows = _is_sequence(next(iter(present), None))
    else:
        rest = iter(_iterable(data))
        first = list(itertools.islice(rest, 1))
        entries = itertools.chain(first, rest) if rest is data else data
        return Input(Objects(entries, bool(first) and _is_sequence(first[0])), times)
    return Input(_rows(data)[0] if has_rows else _columns.values_of(data), times)


def table(data: Any, item: Hashable, group: Hashable, time: Hashable, of_symbols: bool) -> Input:
    """The named columns of a table. Rows enter in order of time, and a group at its last row's."""
    if item is None:
        raise OptionError("`group` and `time` need `item`, the column of items")
    column = _column(data, item)
    times = None if time is None else _sortable(_column(data, time))
    order = None if times is None else np.argsort(times, kind="stable")
    if group is None:
        if times is not None:
            column, times = column.take(order), times[order]
        if not of_symbols:
            return records(column, times, None, None)
        found = symbols(column, times)
        if times is not None and (lengths := _row_lengths(found.data)) is not None:
            present = np.asarray(
                column.notna() if _columns.is_pandas(column) else column.is_valid()
            )
            return Input(found.data, np.repeat(times[present], lengths))
        return found

    groups, count = _group_numbers(_column(data, group), group)
    if times is not None and order is not None:
        last = np.empty(count, np.int64)
        np.put(last, groups[order], np.arange(len(order)))
        turn = np.empty(count, np.int64)
        turn[np.argsort(last)] = np.arange(count)
        groups = turn[groups[order]]
    rows, offsets = _core.sort_groups(groups, count)
    if times is not None and order is not None:
        rows = order[rows]
        times = times[rows[offsets[1:] - 1]]
        times = np.repeat(times, np.diff(offsets)) if of_symbols else times
    flat = _columns.values_of(column)
    return Input(Flat(flat.values[rows], flat.dictionary, offsets), times)


def feed(window: _core.Window, given: Input, of_symbols: bool, on_clock: bool) -> None:
    data, times = given
    if times is not None and window.options()[1]:
        if isinstance(data, Objects) and not hasattr(data.entries, "__len__"):
            data = Objects(list(data.entries), data.has_rows)
        times = _times.ticks(_checked_times(times, _size(data, of_symbols)), on_clock)
    else:
        times = None
    if isinstance(data, Objects):
        window.extend(data.entries, data.has_rows, times)
        return
    values, dictionary, offsets = data
    if values.dtype not in (np.int32, np.uint32, np.int64):
        values = values.astype(np.int32 if values.itemsize < 4 else np.int64)
    offsets = None if offsets is None else offsets.astype(np.int64, copy=False)
    window.extend_arrays(np.ascontiguousarray(values), offsets, dictionary, times)


def _size(data: Flat | Objects, of_symbols: bool) -> int:
    if isinstance(data, Flat):
        return len(data.values) if of_symbols or data.offsets is None else len(data.offsets) - 1
    entries: Any = data.entries
    return sum(map(len, entries)) if of_symbols and data.has_rows else len(entries)


def _row_lengths(data: Flat | Objects) -> Any:
    if isinstance(data, Flat):
        return None if data.offsets is None else np.diff(data.offsets)
    return list(map(len, data.entries)) if data.has_rows else None


def _checked_times(times: Any, size: int) -> NDArray[Any]:
    array = _times.as_array(times)
    if len(array) != size:
        raise InputError(f"there are {len(array)} times for {size} records or symbols")
    return array


def _rows(data: Any) -> tuple[Flat | Objects, NDArray[np.bool_] | None]:
    """A column of lists without its missing rows, and which rows are there if some are not."""
    if (arrow := _columns.as_arrow(data)) is not None:
        if not _columns.is_list_type(arrow):
            raise InputError(f"records are lists, not {arrow.type}; or name a `group` column")
        if not arrow.null_count:
            return _columns.arrow_lists(arrow), None
        return _columns.arrow_lists(arrow.drop_null()), np.asarray(arrow.is_valid())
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


def _is_sequence(entry: object) -> bool:
    return isinstance(entry, list | np.ndarray)


def _matrix(data: Any) -> NDArray[Any]:
    if np.ma.is_masked(data):
        raise InputError("a masked array is ambiguous; fill it, or give lists")
    matrix = np.asarray(data)
    if matrix.ndim != 2:
        raise InputError(f"a matrix has two dimensions, and this has {matrix.ndim}")
    return matrix


def _column(data: Any, name: Hashable) -> Any:
    if not is_a(data, "pandas", "DataFrame") and not is_a(data, "pyarrow", "Table", "RecordBatch"):
        raise TypeError("`item`, `group` and `time` name columns of a pandas frame or Arrow table")
    names = list(data.columns if hasattr(data, "iloc") else data.column_names)
    if names.count(name) != 1:
        raise InputError(f"the table needs one column called {name!r}; it has {names}")
    return data[name]


def _sortable(column: Any) -> NDArray[Any]:
    times = _times.as_array(column)
    if len(times) and isinstance(times[0], str):
        raise InputError("the `time` column is text; parse it, as with pandas.to_datetime")
    if np.any(times != times):
        raise InputError("the `time` column has a missing value; drop or fill those rows")
    return times


def _group_numbers(column: Any, name: Hashable) -> tuple[NDArray[Any], int]:
    """Each row's group, numbered in order of first appearance, and how many groups there are."""
    if _columns.is_pandas(column):
        numbers, distinct = column.factorize()
    else:
        coded = _columns.as_arrow(column)
        coded = coded.dictionary_decode() if hasattr(coded, "dictionary") else coded
        coded = coded.dictionary_encode()
        numbers, distinct = coded.indices.fill_null(-1).to_numpy(), coded.dictionary
    if len(numbers) and numbers.min() < 0:
        raise InputError(f"the column {name!r} has a missing value; drop or fill those rows")
    return numbers, len(distinct)
