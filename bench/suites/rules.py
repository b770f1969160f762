"""Association rules on one thread beside pyfim's `arules`, with their number checked."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import fim
from harness import Argument, Bench, Table, best_of, geometric_mean, require_equal

from suites._baskets import quest

# No count gives exactly this, so pyfim's rounding cannot show.
CONFIDENCE = 0.79999


def cases(bench: Bench) -> Iterator[tuple[Path, int]]:
    real = [("baskets/groceries.csv", 10), ("baskets/groceries.csv", 4)]
    real += [("fimi/retail.dat", 88), ("fimi/retail.dat", 6), ("fimi/T10I4D100K.dat", 100)]
    real += [("fimi/kosarak70k.dat", 120), ("fimi/mushroom.dat", 2500), ("fimi/chess.dat", 2700)]
    for name, min_count in real:
        if path := bench.real(name):
            yield path, min_count
    yield quest(bench, 5, 4, 1000, 200_000), 100


def run(bench: Bench) -> None:
    table = Table(
        "Rules at 80% confidence: the whole process, as a multiple of pyfim's speed",
        *("data", "count", "rules", "pyfim's rules", "pyfim, ms", "counting", "printing"),
    )
    counting, printing = [], []
    for path, min_count in cases(bench):
        separator = "," if path.suffix == ".csv" else None
        records = [line.split(separator) for line in path.read_text().splitlines()]
        options = {"supp": -min_count, "conf": 100 * CONFIDENCE, "zmin": 2, "mode": "o"}
        theirs, expected = best_of(partial(fim.arules, records, report="acl", **options), 3)

        query: list[Argument] = ["rules", path, "--format", "baskets" if separator else "words"]
        query += ["--min-count", min_count, "--min-confidence", CONFIDENCE, "--threads", 1]
        ours, rules = bench.time_summary(*query)
        counting.append(theirs / ours)
        printing.append(theirs / bench.time_miner(*query, "--output", "spmf"))

        # pyfim finds only the rules with one consequent.
        lines = bench.output("miner", *query, "--output", "jsonl").splitlines()
        single = sum('","' not in line.split('"consequents":')[1].split("]")[0] for line in lines)
        require_equal(path.name, single, len(expected))
        table.row(path.stem, min_count, rules, single, theirs * 1e3, counting[-1], printing[-1])
    table.row("geometric mean", *[""] * 4, geometric_mean(counting), geometric_mean(printing))
