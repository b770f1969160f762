"""Answers for a whole data set. Each function checks its options before it reads the data."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from libminer import _core
from libminer._feed import add_records, add_symbols
from libminer._inputs import Format
from libminer._query import QueryOptions
from libminer._results import Patterns, Rules

if TYPE_CHECKING:
    from typing_extensions import Unpack


def itemsets(
    records: Any,
    *,
    item: Hashable = None,
    group: Hashable = None,
    format: Format | None = None,
    columns: Sequence[Hashable] | None = None,
    **options: Unpack[QueryOptions],
) -> Patterns:
    """The frequent itemsets of `records`, in any form that `ItemsetWindow.extend` takes.

    Give `min_count`, `min_support` or `top`; `QueryOptions` has the rest.

    >>> dict(itemsets([["tea", "milk"], ["tea"]], min_count=2))
    {('tea',): 2}
    """
    query = _core.Query(options)
    window = _core.Window(False, 0, 0)
    add_records(window, False, records, None, (item, group, None), format, columns)
    return Patterns(*window.mine(query), False)


def rules(
    records: Any,
    *,
    min_confidence: float = 0.8,
    min_lift: float = 0,
    max_consequents: int | None = None,
    item: Hashable = None,
    group: Hashable = None,
    format: Format | None = None,
    columns: Sequence[Hashable] | None = None,
    **options: Unpack[QueryOptions],
) -> Rules:
    """The association rules of the itemsets that `itemsets` finds with the same arguments.

    >>> [rule[:3] for rule in rules([["tea", "milk"], ["tea"]], min_count=1)]
    [(('milk',), ('tea',), 1)]
    """
    most = _core.whole("max_consequents", max_consequents)
    query = _core.Query(options)
    window = _core.Window(False, 0, 0)
    add_records(window, False, records, None, (item, group, None), format, columns)
    return Rules(*window.rules(query, min_confidence, min_lift, most))


def repeats(
    symbols: Any,
    *,
    item: Hashable = None,
    group: Hashable = None,
    time: Hashable = None,
    **options: Unpack[QueryOptions],
) -> Patterns:
    """The frequent contiguous runs of `symbols`, in any form that `RepeatWindow.extend` takes.

    Give `min_count`, `min_support` or `top`; `QueryOptions` has the rest.

    >>> dict(repeats("abcab", min_count=2, kind="maximal"))
    {('a', 'b'): 2}
    """
    query = _core.Query(options)
    window = _core.Window(True, 0, 0)
    add_symbols(window, False, symbols, None, (item, group, time))
    return Patterns(*window.mine(query), True)
