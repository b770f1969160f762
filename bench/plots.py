"""Line plots for the experiments."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

Line = Sequence[tuple[float, float]]


def new_figure(title: str, rows: int, columns: int) -> tuple[Any, list[Any]]:
    """A figure and its panels, row by row."""
    figure = Figure(figsize=(3.8 * columns, 3.1 * rows), layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(rows * columns)]


def draw(panel: Any, lines: Mapping[str, Line], x: str, y: str, scale: str = "log") -> None:
    for name, points in lines.items():
        panel.plot(*zip(*points, strict=True), marker="o", markersize=4, label=name)
    panel.set(xlabel=x, ylabel=y, yscale=scale)
    panel.grid(alpha=0.3)
    panel.legend(fontsize="x-small")


def save(figure: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=80)
    print(f"\nThe plot is in {path}")
