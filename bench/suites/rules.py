"""Rules on one thread beside pyfim's `arules`, which finds only those with one consequent."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import fim
from harness import Argument, Bench, Table, best_of, geometric_mean, require_equal
from suites._baskets import Records, quest

import libminer

# No count gives exactly this, so pyfim's rounding cannot show.
CONFIDENCE = 0.79999


def cases(bench: Bench) -> Iterator[tuple[Path, int]]:
    real = [("baskets/groceries.csv", 10), ("baskets/groceries.csv", 4)]
    real += [("fimi/retail.dat", 88), ("fimi/retail.dat", 10), ("fimi/T10I4D100K.dat", 100)]
    real += [("fimi/kosarak70k.dat", 120), ("fimi/mushroom.dat", 2500), ("fimi/chess.dat", 2700)]
    for name, min_count in real:
        if path := bench.real(name):
            yield path, min_count
    yield quest(bench, 5, 4, 1000, 200_000), 100


def numbered(path: Path) -> Records:
    numbers: dict[str, int] = {}
    separator = "," if path.suffix == ".csv" else None
    return [
        [numbers.setdefault(item.strip(), len(numbers)) for item in line.split(separator)]
        for line in path.read_text().splitlines()
    ]


def through_python(records: Records, min_count: int) -> list[libminer.Rule]:
    return libminer.rules(
        records, min_count=min_count, min_confidence=CONFIDENCE, max_consequents=1, threads=1
    ).to_list()


def run(bench: Bench) -> None:
    table = Table(
        "Rules at 80% confidence: with one consequent, as a multiple of pyfim's speed; and all",
        *("data", "count", "rules", "pyfim, ms", "library", "Python", "app"),
        *("all rules", "library, ms", "app, ms"),
    )
    ratios: list[list[float]] = []
    for path, min_count in cases(bench):
        records = numbered(path)
        options = {"supp": -min_count, "conf": 100 * CONFIDENCE, "zmin": 2, "mode": "o"}
        theirs, expected = best_of(partial(fim.arules, records, report="acl", **options), 3)
        plain = bench.scratch / "numbered.dat"
        plain.write_text("".join(" ".join(map(str, record)) + "\n" for record in records))

        library, everything = (
            bench.best_of_three("rules_bench", 0.02, plain, min_count, CONFIDENCE, most)["rules"]
            for most in (1, 0)
        )
        python, found = best_of(partial(through_python, records, min_count), 3)
        require_equal(path.name, (library.patterns, len(found)), (len(expected), len(expected)))

        # The whole process, which also starts, reads the file and prints every rule.
        arguments: list[Argument] = ["rules", path, "--output", "fimi", "--threads", 1]
        arguments += ["--format", "baskets" if path.suffix == ".csv" else "words"]
        arguments += ["--min-count", min_count, "--min-confidence", CONFIDENCE]
        app = bench.time_miner(*arguments, "--max-consequents", 1)
        ratios.append([theirs / ours for ours in (library.ms / 1e3, python, app)])
        whole = everything.patterns, everything.ms, 1e3 * bench.time_miner(*arguments)
        table.row(path.stem, min_count, len(expected), theirs * 1e3, *ratios[-1], *whole)
    for name, summarise in (("geometric mean", geometric_mean), ("least", min)):
        table.row(name, *[""] * 3, *map(summarise, zip(*ratios, strict=True)), *[""] * 3)
