"""Tables whose columns the caller names: one item, or one list of items, a row."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from libminer import _columns, _core, _inputs, _times
from libminer._columns import Flat
from libminer._errors import InputError, OptionError
from libminer._inputs import Input


def read(data: Any, item: Hashable, group: Hashable, time: Hashable, of_symbols: bool) -> Input:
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
            return _inputs.records(column, times, None, None)
        found = _inputs.symbols(column, times)
        if times is not None and (lengths := _inputs.row_lengths(found.data)) is not None:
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
