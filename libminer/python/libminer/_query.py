"""The options of a query, as keywords."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal, TypedDict, TypeVar

from libminer import _core
from libminer._errors import OptionError

T = TypeVar("T")

_LARGEST = 2**63 - 1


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


def whole(name: str, value: int | None, least: int = 1) -> int:
    """A whole-number option as the engine takes it, where 0 is none."""
    if value is None:
        return 0
    try:
        value = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be a whole number, not {value!r}") from None
    if value < least:
        raise OptionError(f"`{name}` must be at least {least}")
    return value if value < _LARGEST else _LARGEST


def choice(name: str, value: str, choices: Mapping[str, T]) -> T:
    if value not in choices:
        raise OptionError(f"`{name}` must be one of {', '.join(choices)}; it is {value!r}")
    return choices[value]


def labels(name: str, value: Iterable[Hashable]) -> tuple[Hashable, ...]:
    if isinstance(value, str | bytes):
        raise TypeError(f"`{name}` is a collection of items; for one, write [{value!r}]")
    return tuple(value)


def _nanoseconds(name: str, timeout: float | timedelta) -> int:
    seconds = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
    if not seconds > 0:
        raise OptionError(f"`{name}` must be above 0; leave it out for no limit")
    return int(min(seconds * 1e9 + 1, _LARGEST))


_KINDS = dict(_core.Kind.__members__)

# How each option becomes the field of the same name.
_READERS: dict[str, Callable[[str, Any], object]] = {
    "min_count": whole,
    "min_support": lambda _, value: float(value),
    "kind": lambda name, value: choice(name, value, _KINDS),
    "top": whole,
    "min_length": lambda name, value: whole(name, value, 0),
    "max_length": whole,
    "with_": labels,
    "without": labels,
    "max_patterns": lambda name, value: whole(name, value, 0),
    "max_memory": lambda name, value: whole(name, value, 0),
    "timeout": _nanoseconds,
    "cancelled": lambda _, value: value,
    "threads": lambda name, value: whole(name, value, 0),
    "simd": lambda _, value: str(value),
}


def build(options: QueryOptions) -> _core.Query:
    query = _core.Query()
    for name, value in options.items():
        if name not in _READERS:
            raise TypeError(f"there is no option `{name}`; a query takes {', '.join(_READERS)}")
        if value is not None:
            setattr(query, name, _READERS[name](name, value))
    query.validate()
    return query
