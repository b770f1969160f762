"""The Python package beside pyfim and mlxtend, on one thread, and `extend` beside C++."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal

import fim
import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse
from harness import Bench, Table, best_of, geometric_mean, require_equal
from mlxtend.frequent_patterns import fpgrowth
from mlxtend.preprocessing import TransactionEncoder
from suites._baskets import quest

import libminer

Records = list[list[Any]]
KINDS: tuple[Literal["all", "closed", "maximal"], ...] = ("all", "closed", "maximal")


def seconds_of(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least time of one call. Freeing the result is not timed."""
    kept = []

    def once() -> None:
        kept.append(work())

    return best_of(once, 500, 0.15)[0], kept[0]


def tiny(rows: int) -> Records:
    chance = random.Random(rows)
    return [chance.sample("bread milk tea jam eggs rice salt oil".split(), 3) for _ in range(rows)]


def inputs(bench: Bench, counts: dict[str, list[int]]) -> Iterator[tuple[str, Records, int]]:
    """Labels are strings, but for the sets whose name says otherwise."""
    for name, thresholds in counts.items():
        stem, _, label = name.partition(", ")
        if stem.endswith(" records"):
            records = tiny(int(stem.split()[0]))
        elif stem == "groceries":
            if not (path := bench.real("baskets/groceries.csv")):
                continue
            records = [line.strip(",").split(",") for line in path.read_text().splitlines()]
        else:
            generated = stem == "T12.I5"
            path = (
                quest(bench, 12, 5, 2000, 50_000) if generated else bench.real(f"fimi/{stem}.dat")
            )
            if not path:
                continue
            records = [line.split() for line in path.read_text().splitlines()]
        if label == "ints":
            records = [list(map(int, record)) for record in records]
        yield from ((name, records, count) for count in thresholds)


def lists(bench: Bench) -> None:
    table = Table(
        "From Python lists to a list of tuples, as a multiple of the speed of pyfim's faster miner",
        *("data", "count", "patterns, all", "pyfim, ms", "libminer, ms", *KINDS),
    )
    counts = {"5 records": [2], "100 records": [3], "groceries": [98, 5], "T12.I5": [250, 25]}
    counts |= {"chess, ints": [2500, 1900], "mushroom": [1000], "retail": [88, 10]}
    counts |= {"T10I4D100K, ints": [500, 20], "kosarak70k": [140]}
    ratios = []
    for name, records, count in inputs(bench, counts):
        rows = []
        for kind in KINDS:
            options = {"target": "s" if kind == "all" else kind[0], "supp": -count, "zmin": 1}
            theirs, expected = seconds_of(partial(fim.fpgrowth, records, algo="c", **options))
            theirs = min(theirs, seconds_of(partial(fim.eclat, records, **options))[0])
            mine = partial(libminer.itemsets, records, min_count=count, kind=kind, threads=1)
            ours, found = seconds_of(lambda: mine().to_list())  # noqa: B023
            # pyfim leaves out the sets that are made only of items in every record.
            require_equal(name, sum(times < len(records) for _, times in found), len(expected))
            rows.append((len(found), theirs * 1e3, ours * 1e3))
            ratios.append(theirs / ours)
        table.row(name, count, *rows[0], *ratios[-len(KINDS) :])
    print(f"\nGeometric mean {geometric_mean(ratios):.2f}, least {min(ratios):.2f}.")


def frames(bench: Bench) -> None:
    table = Table(
        "From a one-hot frame to a result frame, beside mlxtend's fpgrowth",
        *("data", "count", "patterns", "mlxtend, ms", "libminer, ms", "ratio"),
    )
    counts = {"5 records": [2], "100 records": [3], "groceries": [98, 10], "T12.I5": [500]}
    counts |= {"chess": [2500], "mushroom": [2000], "T10I4D100K": [1000]}
    for name, records, count in inputs(bench, counts):
        encoder = TransactionEncoder()
        frame = pd.DataFrame(encoder.fit_transform(records), columns=encoder.columns_)
        support = (count - 0.5) / len(records)
        theirs, expected = seconds_of(partial(fpgrowth, frame, support, use_colnames=True))
        mine = partial(libminer.itemsets, frame, min_support=support, threads=1)
        ours, found = seconds_of(lambda: mine().to_pandas())  # noqa: B023
        require_equal(name, set(found["itemsets"]), set(expected["itemsets"]))
        table.row(name, count, len(found), theirs * 1e3, ours * 1e3, theirs / ours)


def extend(bench: Bench) -> None:
    table = Table(
        "`extend` on a full window, in millions of records or symbols a second",
        *("input", "window", "C++ batch push", "extend", "ratio"),
    )

    def compare(case: str, window: Any, entries: int, forms: dict[str, Any]) -> None:
        options = (f"--benchmark_filter={case}$", "--benchmark_min_time=0.002")
        theirs, ours = 0.0, dict.fromkeys(forms, 0.0)
        for _ in range(12):  # In turns, so that a slow spell of the machine falls on both.
            runs = bench.google_benchmark("push_bench", *options, "--benchmark_repetitions=3")
            theirs = max(theirs, *(run["items_per_second"] for run in runs[:3]))
            for name, data in forms.items():
                ours[name] = max(ours[name], entries / best_of(partial(window.extend, data), 3)[0])
        for name, rate in ours.items():
            table.row(name, len(window), theirs / 1e6, rate / 1e6, rate / theirs)

    lines = bench.output("miner", "generate", "baskets", "--count", 1 << 18).splitlines()
    records = [list(map(int, line.split())) for line in lines]
    arrow = pa.array(records, pa.list_(pa.int32()))
    values, offsets = arrow.values.to_numpy(), arrow.offsets.to_numpy()
    names = pa.array([f"item {item}" for item in range(values.max() + 1)])
    forms = {
        "Arrow lists of int32": arrow,
        "Arrow lists of int64": arrow.cast(pa.list_(pa.int64())),
        "CSR": scipy.sparse.csr_array((np.ones(len(values), bool), values, offsets)),
        "Arrow lists of dictionary-coded strings": pa.ListArray.from_arrays(
            offsets, pa.DictionaryArray.from_arrays(values, names)
        ),
        "Arrow lists of strings": pa.ListArray.from_arrays(offsets, names.take(values)),
        "Python lists of ints": records,
    }
    compare("T5I4_batch/20000", libminer.ItemsetWindow(20_000), len(records), forms)

    text = bench.output("miner", "generate", "symbols", "--count", 1 << 20)
    symbols = np.array(text.split(), np.int32)
    forms = {"NumPy int32 symbols": symbols, "NumPy int64 symbols": symbols.astype(np.int64)}
    compare("symbols/batch/3000", libminer.RepeatWindow(3000), len(symbols), forms)

    table = Table("One small call, in microseconds", "call", "time")
    window = libminer.ItemsetWindow(1000)
    calls: dict[str, Callable[[], object]] = {
        "`push` of five strings": partial(window.push, list("abcde")),
        "`extend` of ten lists": partial(window.extend, records[:10]),
        "`extend` of ten Arrow lists": partial(window.extend, arrow[:10]),
    }
    for name, call in calls.items():
        table.row(name, seconds_of(call)[0] * 1e6)


def run(bench: Bench) -> None:
    lists(bench)
    frames(bench)
    extend(bench)
