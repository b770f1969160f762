"""The options of a query, as keywords."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from datetime import timedelta
from typing import Literal, TypedDict


class QueryOptions(TypedDict, total=False):
    """What to find. Give `min_count`, `min_support` or `top`; all that are given must hold.

    min_count: The least count of a frequent pattern.
    min_support: The least count / size, in (0, 1].
    kind: "all" (the default), "closed" or "maximal".
    top: Keeps this many patterns, those with the highest counts.
    min_length, max_length: Select by the number of items.
    with_: Selects the patterns that hold all these items.
    without: Treats these items as absent.
    max_patterns: The most patterns in an answer; 10,000,000 by default, and 0 lifts it.
    max_memory: The most bytes that the search holds; 1 GiB by default, and 0 lifts it.
    timeout: Seconds, or a timedelta.
    cancelled: A function that ends the query by returning true, such as an Event's `is_set`.
    threads: The most threads to use; all by default.
    simd: One of `simd_available()`.
    """

    min_count: int | None
    min_support: float | None
    kind: Literal["all", "closed", "maximal"]
    top: int | None
    min_length: int | None
    max_length: int | None
    with_: Iterable[Hashable]
    without: Iterable[Hashable]
    max_patterns: int
    max_memory: int
    timeout: float | timedelta | None
    cancelled: Callable[[], object] | None
    threads: int | None
    simd: str | None
