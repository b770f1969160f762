"""Answers as text and as pictures, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Spell: TypeAlias = Callable[[Any], str]

_PATTERN_WIDTH = 70


def pattern(items: Sequence[Any], separator: str, spell: Spell) -> str:
    """The items on one line, with no character that a terminal would obey."""
    text = separator.join(map(spell, items[:_PATTERN_WIDTH]))
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    if len(text) <= _PATTERN_WIDTH:
        return text
    return f"{text[:_PATTERN_WIDTH]}… ({_counted(len(items), 'item')})"


def title(found: int, what: str, size: int, within: str) -> str:
    return f"{_counted(found, what)} in {_counted(size, within)}"


def table(heading: str, header: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> str:
    """Right-aligns all columns but the last."""
    if not rows:
        return heading
    widths = [*(max(map(len, column)) for column in zip(header, *rows, strict=True))][:-1] + [0]
    lines = [heading, *("  ".join(map(str.rjust, row, widths)) for row in (header, *rows))]
    if total > len(rows):
        lines.append(f"… and {total - len(rows):,} more")
    return "\n".join(lines)


def bars(names: Sequence[str], values: Any, measure: str, heading: str, ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(9, 1.2 + 0.28 * len(names)), layout="constrained")
    drawn = ax.barh(range(len(names)), values)
    ax.bar_label(drawn, fmt="{:,.0f}" if measure == "count" else "{:,.2f}", padding=3)
    ax.set_yticks(range(len(names)), names, parse_math=False, usetex=False)
    ax.set(xlabel=measure, title=heading, ylim=(max(len(names), 1) - 0.4, -0.6))
    ax.margins(x=0.1)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
