"""libminer.spark beside MLlib's FPGrowth, on a local cluster of two workers with a core each."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import local_cluster
from harness import Bench, Table, require_equal
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import DataFrame
from suites._baskets import quest

import libminer.spark


def timed(mine: Callable[[], DataFrame]) -> tuple[float, tuple[Any, ...]]:
    """The time to mine and read every itemset, and their number and a hash of them all."""
    start = time.perf_counter()
    digest = "bit_xor(xxhash64(array_sort(items), count))"
    row = mine().toDF("items", "count").selectExpr("count(*)", digest).collect()[0]
    return time.perf_counter() - start, tuple(row)


def mllib(frame: DataFrame, support: float) -> DataFrame:
    return FPGrowth(minSupport=support).fit(frame).freqItemsets


def cases(bench: Bench) -> Iterator[tuple[Path, int]]:
    yield quest(bench, 10, 4, 100, 1000), 20
    yield bench.real("fimi/T10I4D100K.dat") or quest(bench, 10, 4, 1000, 100_000), 50
    if path := bench.real("fimi/retail.dat"):
        yield path, 10


def run(bench: Bench) -> None:
    spark = local_cluster.start(bench.scratch, 6144, {})
    table = Table(
        "From a cached DataFrame to a hash of every itemset, after a first job has warmed both up",
        *("data", "count", "patterns", "MLlib, s", "libminer, s", "ratio", "closed, s"),
    )
    for index, (path, count) in enumerate(cases(bench)):
        lines = spark.read.text(str(path)).repartition(2)
        items = "array_distinct(cast(regexp_extract_all(value, '[0-9]+', 0) as array<int>))"
        frame = lines.selectExpr(f"{items} as items").cache()
        support = (count - 0.5) / frame.count()
        mine = partial(libminer.spark.itemsets, frame, min_support=support)
        jobs = [partial(mllib, frame, support), mine, partial(mine, kind="closed")]
        for job in jobs * 2 if index == 0 else []:
            timed(job)
        (theirs, expected), (ours, found), (closed, _) = map(timed, jobs)
        require_equal(path.stem, found, expected)
        table.row(path.stem, count, found[0], theirs, ours, theirs / ours, closed)
        frame.unpersist()
    spark.stop()
