"""Repeats the experiments of both papers, with their own methods beside libminer."""

import argparse
import json
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from harness import BUILD, Table
from plots import draw, new_figure, save

Results = dict[str, dict[str, float]]  # By method, then by what was measured.
Sweep = Sequence[tuple[float, Results]]

UNITS = {"µs": 1e6, "ms": 1e3, "MB": 1e-6, "kB": 1e-3}


@cache
def measure(*setting: str | int) -> Results:
    command = [str(BUILD / "bin" / "papers_bench"), *map(str, setting)]
    rows = map(json.loads, subprocess.check_output(command).splitlines())
    return {row["method"]: row for row in rows}


def show(panel: Any, sweep: Sweep, x: str, field: str, what: str, unit: str) -> None:
    """One measure of a sweep, as a table and in a panel."""
    lines = {
        method: [(at, results[method][field] * UNITS[unit]) for at, results in sweep]
        for method in sweep[0][1]
    }
    table = Table(f"{what}, {unit}", x, "frequent patterns", *lines)
    for index, (at, results) in enumerate(sweep):
        patterns = round(next(iter(results.values()))["patterns"])
        table.row(at, patterns, *(line[index][1] for line in lines.values()))
    draw(panel, lines, x, f"{what}, {unit}")


def li_et_al(folder: Path) -> None:
    title = "Li et al.: T5.I4.D1000K, window 20,000 and support 0.1% unless varied"
    print(f"\n## {title}")
    sizes = (10_000, 20_000, 40_000, 60_000, 80_000, 100_000)
    by_size = [(size, measure("baskets", size, size // 1000)) for size in sizes]
    by_support = [(count / 200, measure("baskets", 20_000, count)) for count in (4, 8, 12, 16, 20)]
    figure, panels = new_figure(title, 2, 4)
    show(panels[0], by_size, "window", "fill_bytes", "memory to fill the window", "MB")
    show(panels[1], by_size, "window", "slide_bytes", "memory while sliding", "MB")
    show(panels[2], by_size, "window", "mine_bytes", "memory while mining", "MB")
    show(panels[3], by_support, "support, %", "mine_bytes", "memory while mining", "MB")
    show(panels[4], by_size, "window", "fill", "time to fill the window", "ms")
    show(panels[5], by_size, "window", "slide", "time for a slide", "µs")
    show(panels[6], by_size, "window", "mine", "time to mine", "ms")
    show(panels[7], by_support, "support, %", "mine", "time to mine", "ms")
    save(figure, folder / "li-et-al.png")


def koh_and_chou(folder: Path) -> None:
    title = "Koh and Chou: 50,000 sequences; W 3,000, Fmin 1% of W, P 100 and I 100 unless varied"
    print(f"\n## {title}")
    sizes, counts, pools = (
        (1000, 2000, 3000, 5000, 10_000),
        (8, 15, 30, 60, 120),
        (50, 100, 200, 400),
    )
    sweeps = {
        "W": [(size, measure("symbols", size, size // 100, 100, 100)) for size in sizes],
        "Fmin": [(count, measure("symbols", 3000, count, 100, 100)) for count in counts],
        "P": [(pool, measure("symbols", 3000, 30, pool, 100)) for pool in pools],
        "I": [(items, measure("symbols", 3000, 30, 100, items)) for items in pools],
    }
    figure, panels = new_figure(title, 2, 4)
    for index, (x, sweep) in enumerate(sweeps.items()):
        show(panels[index], sweep, x, "slide", "time for a slide", "µs")
        show(panels[4 + index], sweep, x, "bytes", "memory", "kB")
    save(figure, folder / "koh-and-chou.png")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run papers", description=__doc__)
    parser.add_argument("--plots", type=Path, default=BUILD / "plots", metavar="FOLDER")
    folder = parser.parse_args().plots
    li_et_al(folder)
    koh_and_chou(folder)


if __name__ == "__main__":
    main()
