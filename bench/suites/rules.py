"""Rules on one thread beside pyfim's `arules`, which finds only those with one consequent."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import fim
from harness import Argument, Bench, Table, best_of, geometric_mean, require_equal
from suites._baskets import Records, quest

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


def run(bench: Bench) -> None:
    table = Table(
        "Rules at 80% confidence, as a multiple of pyfim's speed",
        *("data", "count", "rules", "pyfim's rules", "pyfim, ms", "library", "app"),
    )
    library, app = [], []
    for path, min_count in cases(bench):
        records = numbered(path)
        options = {"supp": -min_count, "conf": 100 * CONFIDENCE, "zmin": 2, "mode": "o"}
        theirs, expected = best_of(partial(fim.arules, records, report="acl", **options), 3)

        # From records in memory to rules in memory, as pyfim is timed.
        plain = bench.scratch / "numbered.dat"
        plain.write_text("".join(" ".join(map(str, record)) + "\n" for record in records))
        arguments: list[Argument] = ["--benchmark_min_time=0.1", plain, min_count, CONFIDENCE]
        (ours,) = bench.google_benchmark("rules_bench", *arguments)
        require_equal(path.name, ours["one_consequent"], len(expected))
        library.append(theirs * 1e9 / ours["real_time"])

        # The whole process, which also starts, reads the file and prints every rule.
        arguments = ["rules", path, "--format", "baskets" if path.suffix == ".csv" else "words"]
        arguments += ["--min-count", min_count, "--min-confidence", CONFIDENCE, "--threads", 1]
        app.append(theirs / bench.time_miner(*arguments, "--output", "fimi"))
        counts = (min_count, int(ours["rules"]), len(expected))
        table.row(path.stem, *counts, theirs * 1e3, library[-1], app[-1])
    table.row("geometric mean", *[""] * 4, geometric_mean(library), geometric_mean(app))
