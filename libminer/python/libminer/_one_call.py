"""Answers for a whole data set. Each function checks its options before it reads the data."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from libminer import _query
from libminer._inputs import Format
from libminer._query import QueryOptions
from libminer._results import Patterns, Rules
from libminer._windows import ItemsetWindow, RepeatWindow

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
    query = _query.build(options)
    window = ItemsetWindow()
    window.extend(records, item=item, group=group, format=format, columns=columns)
    return window._mine(query)


def rules(
    records: Any,
    *,
    min_confidence: float = 0.8,
    min_lift: float = 0,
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
    query = _query.build(options)
    window = ItemsetWindow()
    window.extend(records, item=item, group=group, format=format, columns=columns)
    return window._rules(query, min_confidence, min_lift)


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
    query = _query.build(options)
    window = RepeatWindow()
    window.extend(symbols, item=item, group=group, time=time)
    return window._mine(query)
