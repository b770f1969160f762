"""Gives the caller's data to a window. A plain list goes the shortest way."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np

from libminer import _columns, _core, _inputs, _tables, _times
from libminer._columns import Flat
from libminer._errors import OptionError
from libminer._inputs import Arrow, Data, Format, Input, Objects

Names: TypeAlias = tuple[Hashable, Hashable, Hashable]  # Of the item, group and time columns.

_NO_NAMES = (None, None, None)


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
        _feed(window, _tables.read(data, *names, False), False, on_clock)
    elif is_bare and type(data) is list:
        window.extend(data, True, None)
    else:
        _feed(window, _inputs.records(data, times, format, columns), False, on_clock)


def add_symbols(window: _core.Window, on_clock: bool, data: Any, times: Any, names: Names) -> None:
    if names != _NO_NAMES:
        if times is not None:
            raise OptionError("with `item`, name a `time` column instead of giving `times`")
        _feed(window, _tables.read(data, *names, True), True, on_clock)
    elif times is None and type(data) is list:
        window.extend(data, bool(data) and isinstance(data[0], _inputs.SEQUENCES), None)
    else:
        _feed(window, _inputs.symbols(data, times), True, on_clock)


def _feed(window: _core.Window, given: Input, of_symbols: bool, on_clock: bool) -> None:
    data, times = given
    if times is not None and window.options()[1]:
        if isinstance(data, Objects) and not hasattr(data.entries, "__len__"):
            data = Objects(list(data.entries), data.has_rows)
        times = _times.ticks(_inputs.checked_times(times, _size(data, of_symbols)), on_clock)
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
    lengths = _inputs.row_lengths(data) if of_symbols else None
    entries: Any = data[0]
    return len(entries) if lengths is None else int(np.sum(lengths))
