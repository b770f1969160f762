"""The caller's times as the engine's ticks.

A window whose span is an int counts in the caller's own whole numbers. Any other span is a
duration, and its window counts nanoseconds since 1970.
"""

from __future__ import annotations

import sys
from datetime import date, datetime, timedelta, timezone
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from libminer._errors import InputError, OptionError

Span: TypeAlias = int | float | timedelta | np.timedelta64
Time: TypeAlias = int | float | date | np.datetime64

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_NAIVE_EPOCH = EPOCH.replace(tzinfo=None)
_MICROSECOND = timedelta(microseconds=1)
_MAX_TICKS = 2**63 - 1
_NEEDS_WHOLE = (
    "a window whose `span` is an int takes whole numbers as times; for dates or fractions of a "
    "second, give `span` as a timedelta"
)
_OUT_OF_RANGE = "a time is missing, or outside the years 1678 to 2261; numbers count Unix seconds"


def span_in_ticks(span: Span | None) -> tuple[int, bool]:
    """The span, and whether it is a duration."""
    if span is None:
        return 0, False
    if isinstance(span, np.timedelta64):
        ticks, is_duration = int(span / np.timedelta64(1, "us") * 1000), True
    elif isinstance(span, timedelta):
        ticks, is_duration = span // _MICROSECOND * 1000, True
    elif isinstance(span, Integral):
        ticks, is_duration = int(span), False
    elif isinstance(span, Real):
        ticks, is_duration = round(span * 1e6) * 1000, True
    else:
        raise TypeError(f"`span` is a timedelta, a float of seconds or an int, not {span!r}")
    if not 0 < ticks <= _MAX_TICKS:
        raise OptionError("`span` must be above 0, and below 2^63 ticks or 292 years")
    return ticks, is_duration


def _microseconds(time: datetime) -> int:
    return (time - (EPOCH if time.tzinfo else _NAIVE_EPOCH)) // _MICROSECOND


def tick(time: Any, on_clock: bool) -> int:
    if isinstance(time, int | np.integer):
        value = int(time) * (10**9 if on_clock else 1)
    elif not on_clock:
        raise TypeError(_NEEDS_WHOLE)
    elif time != time:
        raise InputError(_OUT_OF_RANGE)
    elif isinstance(time, float | np.floating):
        value = round(float(time) * 1e6) * 1000
    elif isinstance(time, datetime):
        value = _microseconds(time) * 1000 + getattr(time, "nanosecond", 0)
    elif isinstance(time, date | np.datetime64):
        value = int(ticks(np.array([np.datetime64(time)]), on_clock)[0])
    else:
        raise TypeError(f"a time is a datetime or Unix seconds, not {time!r}; parse text first")
    if abs(value) > _MAX_TICKS:
        raise InputError(_OUT_OF_RANGE)
    return value


def as_array(times: Any) -> NDArray[Any]:
    """A column of times as a NumPy array, in UTC."""
    if "pandas" in sys.modules and getattr(getattr(times, "dtype", None), "tz", None):
        times = sys.modules["pandas"].DatetimeIndex(times).tz_convert(None)
    # NumPy is slow to look at datetimes, and would leave them objects.
    if type(times) is list and times and all(type(time) is datetime for time in times):
        return np.fromiter(map(_microseconds, times), np.int64, len(times)).view("datetime64[us]")
    array = np.asarray(times if hasattr(times, "__len__") else list(times))
    if array.ndim != 1:
        raise InputError("`times` must have one dimension")
    return array


def ticks(times: Any, on_clock: bool) -> NDArray[np.int64]:
    array = as_array(times)
    kind = array.dtype.kind
    if array.size == 0 or (kind == "i" and not on_clock):
        return array.astype(np.int64, copy=False)
    if kind not in "iufM" or (kind != "u" and not on_clock):
        return np.array([tick(time, on_clock) for time in array], np.int64)
    if kind == "M":
        seconds = np.array([array.min(), array.max()]).astype("datetime64[s]").view(np.int64)
        tick(seconds[0], on_clock), tick(seconds[1], on_clock)
        return array.astype("datetime64[ns]", copy=False).view(np.int64)
    tick(array.min(), on_clock), tick(array.max(), on_clock)
    if kind == "f":
        return np.rint(array.astype(np.float64) * 1e6).astype(np.int64) * 1000
    return array.astype(np.int64) * (10**9 if on_clock else 1)
