"""Tells what form the caller's data has, and gives it to a window."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from libminer import _columns, _core, _times
from libminer._columns import Flat
from libminer._errors import InputError, OptionError

Format: TypeAlias = Literal["onehot", "baskets"]
Names: TypeAlias = tuple[Hashable, Hashable, Hashable]  # Of the item, group and time columns.

_NO_NAMES = (None, None, None)
_SEQUENCES = (list, np.ndarray)  # Among symbols, where a tuple is a label.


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


def add_records(
    window: _core.Window,
    on_clock: bool,
    data: Any,
    times: Any,
    names: Names,
    format: Format | None,
    columns: Sequence[Hashable] | None,
) -> None:
    is_bare = times is None and format is None and columns is None
    if names != _NO_NAMES:
        if not is_bare:
            raise OptionError(
                "with `item`, name a `time` column, and no `times`, `format` or `columns`"
            )
        _feed(window, _table(data, *names, False), False, on_clock)
    elif is_bare and type(data) is list:
        window.extend(data, True, None)
    else:
        _feed(window, _records(data, times, format, columns), False, on_clock)


def add_symbols(window: _core.Window, on_clock: bool, data: Any, times: Any, names: Names) -> None:
    if names != _NO_NAMES:
        if times is not None:
            raise OptionError("with `item`, name a `time` column instead of giving `times`")
        _feed(window, _table(data, *names, True), True, on_clock)
    elif times is None and type(data) is list:
        window.extend(data, bool(data) and isinstance(data[0], _SEQUENCES), None)
    else:
        _feed(window, _symbols(data, times), True, on_clock)


def _records(
    data: Any, times: Any, format: Format | None, columns: Sequence[Hashable] | None
) -> Input:
    if format not in (None, "onehot", "baskets"):
        raise OptionError(f'`format` must be "onehot" or "baskets"; it is {format!r}')
    if _columns.is_table(data):
        if columns is not None:
            raise OptionError("`columns` names the columns of a matrix; a table has its own")
        if not hasattr(data, "iloc"):
            cells = np.array([np.asarray(column) for column in data.columns]).T
            return _records(cells, times, format or "onehot", data.column_names)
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


def _symbols(data: Any, times: Any) -> Input:
    if _columns.is_table(data):
        raise InputError("name the table's column of symbols with `item`")
    if isinstance(data, np.ndarray) and data.ndim != 1:
        return Input(_columns.matrix_rows(_matrix(data)), times)
    if (arrow := _columns.as_arrow(data)) is not None:
        return Input(_rows(arrow)[0] if _columns.is_list_type(arrow) else Arrow(arrow), times)
    if isinstance(data, np.ndarray) or _columns.is_pandas(data):
        present = data.dropna() if _columns.is_pandas(data) and data.dtype == object else data
        has_rows = isinstance(next(iter(present), None), _SEQUENCES)
    else:
        rest = iter(_iterable(data))
        first = list(itertools.islice(rest, 1))
        entries = itertools.chain(first, rest) if rest is data else data
        return Input(Objects(entries, bool(first) and isinstance(first[0], _SEQUENCES)), times)
    return Input(_rows(data)[0] if has_rows else _columns.values_of(data), times)


def _table(data: Any, item: Hashable, group: Hashable, time: Hashable, of_symbols: bool) -> Input:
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
            return _records(column, times, None, None)
        found = _symbols(column, times)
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


def _feed(window: _core.Window, given: Input, of_symbols: bool, on_clock: bool) -> None:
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
    if isinstance(data, Arrow):
        if window.extend_arrow(data.array, times):
            return
        has_rows = _columns.is_list_type(data.array)
        data = _columns.arrow_lists(data.array) if has_rows else _columns.values_of(data.array)
    values, dictionary, offsets = data
    if values.dtype not in (np.int32, np.uint32, np.int64):
        values = values.astype(np.int32 if values.itemsize < 4 else np.int64)
    offsets = None if offsets is None else offsets.astype(np.int64, copy=False)
    window.extend_arrays(np.ascontiguousarray(values), offsets, dictionary, times)


def _size(data: Data, of_symbols: bool) -> int:
    """How many records or symbols there are."""
    if isinstance(data, Flat):
        return len(data.values) if of_symbols or data.offsets is None else len(data.offsets) - 1
    lengths = _row_lengths(data) if of_symbols else None
    entries: Any = data[0]
    return len(entries) if lengths is None else int(np.sum(lengths))


def _row_lengths(data: Data) -> Any:
    if isinstance(data, Flat):
        return None if data.offsets is None else np.diff(data.offsets)
    if isinstance(data, Arrow):
        return data.array.value_lengths().to_numpy() if _columns.is_list_type(data.array) else None
    return list(map(len, data.entries)) if data.has_rows else None


def _checked_times(times: Any, size: int) -> NDArray[Any]:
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


def _column(data: Any, name: Hashable) -> Any:
    if not _columns.is_table(data):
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
