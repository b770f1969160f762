"""Answers. They stay in the engine's compact form until they are asked for as something else."""

from __future__ import annotations

import functools
import itertools
import operator
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from libminer import _core, _display
from libminer._core import whole

if TYPE_CHECKING:
    import pandas
    import pyarrow
    from matplotlib.axes import Axes

T = TypeVar("T")
Pattern: TypeAlias = tuple[tuple[Any, ...], int]

_MEASURES = ("support", "confidence", "lift", "leverage", "conviction")
_ROWS_AT_ONCE = 8192
_ROWS_SHOWN = 10


class Summary(NamedTuple):
    """The state of the window that an answer describes, and the answer's size."""

    position: int
    size: int
    min_count: int
    patterns: int


class Rule(NamedTuple):
    """antecedents ⇒ consequents. `count` is that of the two together."""

    antecedents: tuple[Any, ...]
    consequents: tuple[Any, ...]
    count: int  # type: ignore[assignment]
    support: float
    confidence: float
    lift: float
    leverage: float
    conviction: float


class _Answer(Sequence[T]):
    _summary: tuple[int, ...]  # As the engine gave it, since few callers ask.

    @functools.cached_property
    def summary(self) -> Summary:
        """The state of the window that this describes, and its size."""
        position, size, min_count, _ = self._summary
        return Summary(position, size, min_count, len(self))

    def _between(self, begin: int, end: int) -> list[T]:
        raise NotImplementedError

    def to_list(self) -> list[T]:
        """All of the answer as Python objects."""
        return self._between(0, sys.maxsize)

    def __iter__(self) -> Iterator[T]:
        starts = range(0, len(self), _ROWS_AT_ONCE)
        return itertools.chain.from_iterable(self._between(i, i + _ROWS_AT_ONCE) for i in starts)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            chosen = range(len(self))[index]
            if chosen.step == 1:
                return self._between(chosen.start, chosen.stop)
            return [self[i] for i in chosen]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"the answer has {len(self)} entries, and none at {index}")
        return self._between(index % len(self), index % len(self) + 1)[0]


class Patterns(_Answer[Pattern]):
    """Itemsets or repeats, as a sequence of (items, count). `dict(found)` maps one to the other.

    An itemset's items are sorted. The patterns' order is fixed but has no meaning, except that
    `top`, `ranked` and standing queries give the highest counts first.
    """

    def __init__(self, rows: _core.Rows, summary: tuple[int, ...], are_repeats: bool) -> None:
        self._rows = rows
        self._are_repeats = are_repeats
        self._summary = summary

    def __len__(self) -> int:
        return len(self._rows)

    def _between(self, begin: int, end: int) -> list[Pattern]:
        return self._rows.pairs(begin, end)

    def ranked(self, top: int | None = None) -> Patterns:
        """The first `top` or all, by higher count, then shorter pattern, then by label."""
        rows = self._rows.ranked(len(self) if top is None else whole("top", top, 0))
        return Patterns(rows, self.summary, self._are_repeats)

    def to_pandas(self) -> pandas.DataFrame:
        """A frame of `support`, `itemsets` (frozensets) or `repeats` (tuples), and `count`."""
        return _frame(self._columns(_objects(self._rows, not self._are_repeats)))

    def to_arrow(self) -> pyarrow.Table:
        """A table with the columns of `to_pandas`, and the patterns as lists."""
        import pyarrow

        return pyarrow.table(self._columns(_lists(self._rows)))

    def plot(self, top: int = 20, ax: Axes | None = None) -> Axes:
        """Draws the counts of the leading patterns as bars, with Matplotlib."""
        leading = self.ranked(top)
        names = [self._text(items, str) for items, _ in leading]
        return _display.bars(names, leading._rows.counts(), "count", self._title(), ax)

    def __repr__(self) -> str:
        size = max(self.summary.size, 1)
        rows = [
            (f"{count:,}", f"{count / size:.4f}", self._text(items, repr))
            for items, count in self.ranked(_ROWS_SHOWN)
        ]
        return _display.table(self._title(), ("count", "support", "items"), rows, len(self))

    def _columns(self, patterns: object) -> dict[str, Any]:
        counts = self._rows.counts()
        name = "repeats" if self._are_repeats else "itemsets"
        return {"support": counts / max(self.summary.size, 1), name: patterns, "count": counts}

    def _text(self, items: tuple[Any, ...], spell: _display.Spell) -> str:
        return _display.pattern(items, " → " if self._are_repeats else ", ", spell)

    def _title(self) -> str:
        what, within = ("repeat", "symbol") if self._are_repeats else ("itemset", "record")
        return _display.title(len(self), what, self.summary.size, within)


class Rules(_Answer[Rule]):
    """Association rules, as a sequence of `Rule`."""

    def __init__(
        self,
        left: _core.Rows,
        right: _core.Rows,
        measures: NDArray[np.float64],
        summary: tuple[int, ...],
    ) -> None:
        self._left = left
        self._right = right
        self._measures = measures.reshape(-1, len(_MEASURES))
        self._summary = summary

    def __len__(self) -> int:
        return len(self._left)

    def _between(self, begin: int, end: int) -> list[Rule]:
        return self._left.rules(self._right, self._measures, Rule, begin, end)

    def to_pandas(self) -> pandas.DataFrame:
        """A frame with a column for each field of `Rule`, and the two sides as frozensets."""
        return _frame(self._columns(_objects(self._left, True), _objects(self._right, True)))

    def to_arrow(self) -> pyarrow.Table:
        """A table with the columns of `to_pandas`, and the two sides as lists."""
        import pyarrow

        return pyarrow.table(self._columns(_lists(self._left), _lists(self._right)))

    def plot(self, top: int = 20, ax: Axes | None = None) -> Axes:
        """Draws the highest lifts as bars, with Matplotlib."""
        leading = self._by_lift(whole("top", top, 0))
        names = [self._text(rule, str) for rule in leading]
        return _display.bars(names, [rule.lift for rule in leading], "lift", self._title(), ax)

    def __repr__(self) -> str:
        rows = [
            (
                f"{rule.count:,}",
                f"{rule.confidence:.3f}",
                f"{rule.lift:.2f}",
                self._text(rule, repr),
            )
            for rule in self._by_lift(_ROWS_SHOWN)
        ]
        header = ("count", "confidence", "lift", "rule")
        return _display.table(self._title(), header, rows, len(self))

    def _by_lift(self, top: int) -> list[Rule]:
        lifts = self._measures[:, _MEASURES.index("lift")]
        return [self[i] for i in np.argsort(-lifts, kind="stable")[:top].tolist()]

    def _columns(self, left: object, right: object) -> dict[str, Any]:
        sides = {"antecedents": left, "consequents": right, "count": self._left.counts()}
        return sides | dict(zip(_MEASURES, self._measures.T.copy(), strict=True))

    @staticmethod
    def _text(rule: Rule, spell: _display.Spell) -> str:
        return " ⇒ ".join(_display.pattern(side, ", ", spell) for side in rule[:2])

    def _title(self) -> str:
        return _display.title(len(self), "rule", self.summary.size, "record")


class Changes(NamedTuple):
    """What entered and left a standing query's answer. What left has the count it entered with."""

    entered: Patterns
    left: Patterns
    summary: Summary


def _objects(rows: _core.Rows, as_sets: bool) -> NDArray[np.object_]:
    return np.fromiter(rows.collections(as_sets), object, len(rows))


def _lists(rows: _core.Rows) -> pyarrow.LargeListArray:
    import pyarrow

    labels, indices, offsets = rows.flat()
    try:
        dictionary = pyarrow.array(labels)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise TypeError(f"Arrow needs labels of one type; use to_pandas() ({error})") from None
    return pyarrow.LargeListArray.from_arrays(offsets, dictionary.take(indices))


def _frame(columns: dict[str, Any]) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(columns, copy=False)
