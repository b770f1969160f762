"""Measures the speed-up from 1 to N threads, and projects it to 16 and 64 cores."""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

from harness import BUILD, Bench, Table, require_equal
from plots import draw, new_figure, save

PROJECTED = (1, 2, 16, 64)
KEYS = 256
RUNS = 3  # The best counts. The numbers of threads take turns.


@dataclass
class Search:
    name: str
    miner: str
    file: Path
    kind: str
    min_count: int
    call: str = "count"
    keys: int = 1

    def run(self, bench: Bench, program: str, threads: list[int]) -> dict[int, dict[str, Any]]:
        arguments = (self.miner, self.file, self.kind, self.min_count, self.call, self.keys)
        output = bench.output(program, *arguments, *threads * RUNS)
        rows = list(map(json.loads, output.splitlines()))
        for row in rows:
            row["seconds"] = max(end for _, _, end in row["stretches"])
            require_equal(f"{self.name} on {row['threads']}", row["patterns"], rows[0]["patterns"])
        return {row["threads"]: row for row in sorted(rows, key=lambda row: -row["seconds"])}


def generated_searches(bench: Bench) -> list[Search]:
    def baskets(name: str, count: int, items: int, patterns: int, length: int) -> Path:
        shape = ("--items", items, "--patterns", patterns, "--length", length)
        return bench.generated(name, "baskets", "--count", count, *shape, "--pattern-length", 6)

    dense = baskets("dense", 3000, 70, 50, 45)
    sparse = baskets("sparse", 200_000, 1000, 2000, 20)
    symbols = bench.generated("symbols", "symbols", "--count", 8_000_000)
    return [
        Search("dense closed sets, counted", "itemsets", dense, "closed", 280),
        Search("dense closed sets, collected", "itemsets", dense, "closed", 280, "mine"),
        Search("dense closed sets, streamed", "itemsets", dense, "closed", 280, "stream"),
        Search("dense closed sets, printed", "itemsets", dense, "closed", 280, "print"),
        Search("dense maximal sets, collected", "itemsets", dense, "maximal", 150, "mine"),
        Search("sparse closed sets, counted", "itemsets", sparse, "closed", 40),
        Search("closed repeats, counted", "repeats", symbols, "closed", 5),
        Search("closed repeats, collected", "repeats", symbols, "closed", 5, "mine"),
        Search(f"{KEYS} windows of records", "itemsets", sparse, "closed", 8, "mine", KEYS),
        Search(f"{KEYS} windows of symbols", "repeats", symbols, "closed", 5, "mine", KEYS),
    ]


def busy_cores(stretches: list[list[float]]) -> list[tuple[float, int]]:
    """Each moment at which the number of working cores changes, and that number."""
    events = sorted(event for _, begin, end in stretches for event in ((begin, 1), (end, -1)))
    steps = [(0.0, 0)]
    for moment, change in events:
        steps.append((moment, steps[-1][1] + change))
    return steps


def report(bench: Bench, searches: list[Search], most: int, plot: Path) -> None:
    threads = sorted({1 << n for n in range(most.bit_length())} | {most})
    figure, (measured_panel, projected_panel, cores_panel) = new_figure("Scaling", 1, 3)

    columns = ("search", "patterns", "threads", "ms", "speed-up", "efficiency")
    table, lines = Table("Measured", *columns), {}
    for search in searches:
        runs = search.run(bench, "scaling_bench", threads)
        lines[search.name] = [(n, runs[1]["seconds"] / runs[n]["seconds"]) for n in threads]
        for n, gain in lines[search.name]:
            milliseconds = 1e3 * runs[n]["seconds"]
            table.row(search.name, runs[n]["patterns"], n, milliseconds, gain, f"{gain / n:.0%}")
    draw(measured_panel, lines, "threads", "measured speed-up", "linear")

    headings = ["search", "2 cores", "16 cores", "64 cores"]
    headings += ["work, ms", "chain, ms", "alone, ms", "work over chain"]
    table, lines = Table("Projected speed-up; and the recording for 16 cores", *headings), {}
    for search in searches:
        runs = search.run(bench, "projection_bench", list(PROJECTED))
        lines[search.name] = [(n, runs[1]["seconds"] / runs[n]["seconds"]) for n in PROJECTED]
        chain, steps = runs[16]["seconds"], busy_cores(runs[16]["stretches"])
        spans = [(b[0] - a[0], a[1]) for a, b in zip(steps, steps[1:], strict=False)]
        work = sum(span * cores for span, cores in spans)
        alone = sum(span for span, cores in spans if cores <= 1)
        gains = (gain for _, gain in lines[search.name][1:])
        table.row(search.name, *gains, 1e3 * work, 1e3 * chain, 1e3 * alone, work / chain)
        cores_panel.step([at / chain for at, _ in steps], [n for _, n in steps], where="post", lw=1)
    draw(projected_panel, lines, "cores", "projected speed-up", "linear")
    projected_panel.get_legend().remove()
    measured_panel.get_legend().remove()
    figure.legend(handles=projected_panel.lines, loc="outside lower center", ncols=3)
    cores_panel.set(xlabel="share of the search's time", ylabel="working cores, of 16 projected")
    save(figure, plot)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run scaling", description=__doc__)
    parser.add_argument("miner", nargs="?", choices=("itemsets", "repeats"), help="for your file")
    parser.add_argument("file", nargs="?", type=Path, help="in the format `words`")
    parser.add_argument("--min-count", type=int)
    parser.add_argument("--kind", choices=("all", "closed", "maximal"), default="closed")
    parser.add_argument("--keys", type=int, default=1, help="deal the lines out to so many windows")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    parser.add_argument("--plot", type=Path, default=BUILD / "plots" / "scaling.png")
    given = parser.parse_args()
    if len({given.miner is None, given.file is None, given.min_count is None}) != 1:
        parser.error("for your own data, give a miner, a file and --min-count")
    if min(given.keys, given.threads, given.min_count or 1) < 1:
        parser.error("--keys, --threads and --min-count are at least 1")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(BUILD / "bin", Path(), Path(scratch))
        if given.file is None:
            searches = generated_searches(bench)
        else:
            query = (given.miner, given.file, given.kind, given.min_count)
            calls = {
                "counted": "count",
                "collected": "mine",
                "streamed": "stream",
                "printed": "print",
            }
            searches = [Search(name, *query, call, given.keys) for name, call in calls.items()]
        try:
            report(bench, searches, given.threads, given.plot)
        except CalledProcessError:
            sys.exit(1)  # The program has said why.


if __name__ == "__main__":
    main()
