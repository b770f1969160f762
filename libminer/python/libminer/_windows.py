"""The two sliding windows, and standing queries over them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from libminer import _core, _feed, _inputs, _times
from libminer._query import QueryOptions
from libminer._results import Changes, Patterns, Rules, Summary

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Statistics(NamedTuple):
    """`bytes` is what the engine holds, without labels. `query_time` is in seconds."""

    position: int
    size: int
    distinct_items: int
    bytes: int
    queries: int
    query_time: float


class Prediction(NamedTuple):
    """`symbol` has followed the newest `context_length` symbols `count` times, of the
    `context_count` times that any symbol has."""

    symbol: Any
    count: int  # type: ignore[assignment]
    context_length: int
    context_count: int


class StandingQuery:
    """A query that is kept current as its window slides; see `watch`.

    A read past a limit raises and loses nothing: a later one succeeds once the answer fits.
    """

    def __init__(self, core: _core.StandingQuery, of_symbols: bool) -> None:
        self._core = core
        self._of_symbols = of_symbols

    def patterns(self) -> Patterns:
        """The current patterns, the highest counts first."""
        return Patterns(*self._core.patterns(), self._of_symbols)

    def count(self) -> Summary:
        """How many there are."""
        return Summary(*self._core.count())

    def changes(self) -> Changes:
        """What entered and left since the last call. At the first, every pattern has entered."""
        entered, left, summary = self._core.changes()
        of_symbols = self._of_symbols
        sides = Patterns(entered, summary, of_symbols), Patterns(left, summary, of_symbols)
        return tuple.__new__(Changes, (*sides, tuple.__new__(Summary, summary)))


class Window:
    """What the two windows share. Any threads may use one at once, and it pickles."""

    _of_symbols: ClassVar[bool]

    def __init__(self, size: int | None = None, *, span: _times.Span | None = None) -> None:
        """Keeps the last `size` entries, those with a time in (now − span, now], or everything.

        With a timedelta or a float of seconds as `span`, times are datetimes or Unix seconds. With
        an int, they are whole numbers in the same unit.
        """
        ticks, self._on_clock = _times.span_in_ticks(span)
        self._core = _core.Window(self._of_symbols, _core.whole("size", size), ticks)

    def mine(self, **options: Unpack[QueryOptions]) -> Patterns:
        """The frequent patterns of the window as it is now. See `QueryOptions`."""
        return Patterns(*self._core.mine(_core.Query(options)), self._of_symbols)

    def count(self, **options: Unpack[QueryOptions]) -> Summary:
        """Counts the patterns and stores none, so `max_patterns` does not bind it."""
        return Summary(*self._core.count(_core.Query(options)))

    def watch(
        self,
        *,
        strategy: Literal["auto", "remine", "incremental"] = "auto",
        **options: Unpack[QueryOptions],
    ) -> StandingQuery:
        """A standing query. The strategy changes its speed, and never its answers."""
        core = _core.StandingQuery(self._core, _core.Query(options), strategy)
        return StandingQuery(core, self._of_symbols)

    def count_of(self, pattern: Iterable[Hashable]) -> int:
        """The count of one pattern, frequent or not."""
        return self._core.count_of(_core.labels("pattern", pattern))

    def positions_of(self, pattern: Iterable[Hashable]) -> NDArray[np.int64]:
        """The positions, from 1, of the itemset's records or of the repeat's last symbols."""
        return self._core.positions_of(_core.labels("pattern", pattern))

    def advance(self, now: _times.Time) -> None:
        """Moves time on without a push, and drops what is then too old."""
        if (ticks := self._tick(now)) is not None:
            self._core.advance(ticks)

    def items(self) -> list[Any]:
        """The distinct items in the window, sorted."""
        return self._core.items()

    def statistics(self) -> Statistics:
        """Figures for a service to export."""
        return Statistics(*self._core.statistics())

    @property
    def position(self) -> int:
        """How many records or symbols have been pushed."""
        return self._core.position()

    @property
    def now(self) -> int | datetime | None:
        """The latest time given: a datetime in UTC, or an int if `span` is one."""
        ticks = self._core.now()
        if ticks is None or not self._on_clock:
            return ticks
        return _times.EPOCH + timedelta(microseconds=ticks // 1000)

    def __len__(self) -> int:
        return self._core.size()

    def __repr__(self) -> str:
        unit = "symbols" if self._of_symbols else "records"
        return f"<{type(self).__name__} of {len(self):,} {unit} at position {self.position:,}>"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_core": self._core.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _core=_core.Window(self._of_symbols, *state["_core"]))

    def _tick(self, time: _times.Time) -> int | None:
        return _times.tick(time, self._on_clock) if self._core.options()[1] else None


class ItemsetWindow(Window):
    """A sliding window of records, mined for itemsets and rules."""

    _of_symbols = False

    def push(self, items: Iterable[Hashable], time: _times.Time | None = None) -> None:
        """Adds one record, which may be empty. An item given twice counts once."""
        self._core.push(items, None if time is None else self._tick(time))

    def extend(
        self,
        records: Any,
        times: Any = None,
        *,
        item: Hashable = None,
        group: Hashable = None,
        time: Hashable = None,
        format: _inputs.Format | None = None,
        columns: Sequence[Hashable] | None = None,
    ) -> None:
        """Adds many records, with one time each or none.

        `records` is an iterable of collections of labels; a one-hot frame, NumPy matrix or SciPy
        matrix, the last two labelled by `columns`; a matrix of labels (format="baskets"); or an
        Arrow or pandas column of lists. For a table with one item a row, `item`, `group` and
        `time` name its columns; without `group`, the `item` column holds lists.

        If this raises, `position` tells how many records were taken.
        """
        names = item, group, time
        _feed.add_records(self._core, self._on_clock, records, times, names, format, columns)

    def rules(
        self,
        *,
        min_confidence: float = 0.8,
        min_lift: float = 0,
        max_consequents: int | None = None,
        **options: Unpack[QueryOptions],
    ) -> Rules:
        """The rules that are made from the itemsets that `options` select."""
        most = _core.whole("max_consequents", max_consequents)
        return Rules(*self._core.rules(_core.Query(options), min_confidence, min_lift, most))


class RepeatWindow(Window):
    """A sliding window of symbols, mined for repeats."""

    _of_symbols = True

    def push(self, symbol: Hashable, time: _times.Time | None = None) -> None:
        """Adds one symbol."""
        self._core.push(symbol, None if time is None else self._tick(time))

    def extend(
        self,
        symbols: Any,
        times: Any = None,
        *,
        item: Hashable = None,
        group: Hashable = None,
        time: Hashable = None,
    ) -> None:
        """Adds many symbols, with one time each or none.

        `symbols` is a string, an iterable of labels or a column of them, which goes on with the
        stream. Lists in a list or column, and the rows of a matrix, are whole sequences that no
        repeat joins. For a table with one symbol a row, `item`, `group` and `time` name its
        columns, and each group is a sequence.

        If this raises, `position` tells how many symbols were taken.
        """
        _feed.add_symbols(self._core, self._on_clock, symbols, times, (item, group, time))

    def boundary(self) -> None:
        """Ends a sequence: no repeat joins the symbols before and after."""
        self._core.boundary()

    def predict(self, **options: Unpack[QueryOptions]) -> list[Prediction]:
        """Guesses the next symbol from the repeats that end at the newest one, the best first.

        `min_length` and `max_length` bound the context, and `top` the number of guesses.
        """
        return [Prediction(*guess) for guess in self._core.predict(_core.Query(options))]
