"""One exact answer for a distributed DataFrame. _shards.py tells why it is exact."""

from __future__ import annotations

import bisect
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as fn
from pyspark.sql import types as sql

from libminer import _core
from libminer._columns import offsets_of
from libminer._errors import OptionError
from libminer._query import QueryOptions
from libminer.spark import _columns, _shards

if TYPE_CHECKING:
    from typing_extensions import Unpack

# By default there are enough shards that one has about this many items to search.
_ITEMS_A_SHARD = 50_000_000

# Arrow batches that are merged before they are split, and the size of those that go back.
_ITEMS_A_BATCH = 1 << 20


def itemsets(
    frame: DataFrame,
    items: str = "items",
    *,
    shards: int | None = None,
    **options: Unpack[QueryOptions],
) -> DataFrame:
    """The frequent itemsets of the array column `items`, as a DataFrame of `items` and `count`.

    It takes the options of `libminer.itemsets` but `top` and `cancelled`; a limit binds the search
    for one item's patterns. A null array is no record. This call counts the items, and the result
    reads `frame` again, so persist a frame that is costly or may change.
    """
    return _patterns(frame, items, shards, options, of_symbols=False)


def repeats(
    frame: DataFrame,
    items: str = "items",
    *,
    shards: int | None = None,
    **options: Unpack[QueryOptions],
) -> DataFrame:
    """As `itemsets`, for the contiguous runs of a column with one sequence a row."""
    return _patterns(frame, items, shards, options, of_symbols=True)


@dataclass
class _Job:
    """What the executors run."""

    labels: pa.Array  # The frequent ones, sorted. An item is an index into them.
    item_of_rank: _shards.Ranks
    keys: list[int]  # For each shard, a number that Spark hashes to a partition of its own.
    options: QueryOptions
    of_symbols: bool

    def split(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        by_rank = self.labels.take(self.item_of_rank)
        for rows in _merged(batches):
            ranks = pc.index_in(rows.flatten(), by_rank).fill_null(_shards.GAP).to_numpy()
            offsets = offsets_of(rows.value_lengths().to_numpy())
            joined = _shards.joined(ranks, offsets, self.of_symbols)
            for shard, runs in _shards.split(joined, len(self.keys)):
                yield pa.record_batch({"key": [self.keys[shard]], "runs": [runs.tobytes()]})

    def mine(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        parts: dict[int, bytearray] = defaultdict(bytearray)
        for batch in batches:
            for key, runs in zip(batch["key"].to_pylist(), batch["runs"], strict=True):
                parts[key] += runs.as_buffer()
        waiting: list[_shards.Found] = []
        size = 0
        for key, runs in parts.items():
            for found in _shards.mine(
                np.frombuffer(runs, np.int32),
                self.keys.index(key),
                len(self.keys),
                self.item_of_rank,
                self.options,
                self.of_symbols,
            ):
                waiting.append(found)
                size += len(found.items)
                if size >= _ITEMS_A_BATCH:
                    yield from self._labelled(waiting)
                    waiting, size = [], 0
        if waiting:
            yield from self._labelled(waiting)

    def _labelled(self, parts: list[_shards.Found]) -> Iterator[pa.RecordBatch]:
        items = np.concatenate([part.items for part in parts])
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        counts = np.concatenate([part.counts for part in parts])
        covered = np.repeat([part.covered for part in parts], [len(part.counts) for part in parts])
        cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _ITEMS_A_BATCH))
        cuts = np.union1d(cuts, [len(counts)])
        for begin, end in zip(cuts[:-1], cuts[1:], strict=True):
            lists = pa.ListArray.from_arrays(
                offsets[begin : end + 1] - offsets[begin],
                self.labels.take(items[offsets[begin] : offsets[end]]),
            )
            yield pa.record_batch(
                {"items": lists, "count": counts[begin:end], "covered": covered[begin:end]}
            )


def _patterns(
    frame: DataFrame, name: str, shards: int | None, options: QueryOptions, of_symbols: bool
) -> DataFrame:
    if frame.isStreaming:
        raise OptionError("for a streaming DataFrame, use stream_itemsets or stream_repeats")
    if options.get("top") is not None or options.get("cancelled") is not None:
        raise OptionError("for `top`, use orderBy and limit; for `cancelled`, cancel the Spark job")
    wanted = _core.labels("with_", options.get("with_", ()))
    unwanted = _core.labels("without", options.get("without", ()))
    options = options | {"with_": (), "without": ()}
    _core.Query(options)
    if set(wanted) & set(unwanted):
        raise OptionError("an item is in both `with_` and `without`; drop it from one")
    column, label_type = _columns.labels(frame, name, in_arrays=True)
    rows = frame.select(column.alias("items")).where("items is not null")
    if of_symbols:
        rows = rows.select(fn.array_compact("items").alias("items"))
    answer = sql.StructType().add("items", sql.ArrayType(label_type)).add("count", "long")

    min_count = _min_count(rows, options, of_symbols)
    labels, counts = _frequent(rows, min_count, unwanted, of_symbols)
    required = pc.index_in(pa.array(wanted, labels.type), labels)
    if len(labels) == 0 or required.null_count:
        return frame.sparkSession.createDataFrame([], answer)
    shards = _core.whole("shards", shards) or _default_shards(frame, counts, of_symbols)
    shards = min(shards, len(labels))
    options.update(
        {
            "min_count": min_count,
            "min_support": None,
            "with_": required.to_pylist(),
            "threads": options.get("threads") or 1,
        }
    )
    item_of_rank = np.argsort(-counts, kind="stable").astype(np.int32)
    job = _Job(labels, item_of_rank, _keys(frame.sparkSession, shards), options, of_symbols)
    candidates = (
        rows.mapInArrow(job.split, "key long, runs binary")
        .repartition(shards, "key")
        .mapInArrow(job.mine, sql.StructType([*answer]).add("covered", "boolean"))
    )

    kind = options.get("kind", "all")
    if kind != "all":
        if longest := options.get("max_length"):
            candidates = candidates.where(fn.size("items") <= longest)
        same = ["items", "count"] if kind == "closed" else ["items"]
        rest = [] if kind == "closed" else [fn.max("count").alias("count")]
        merged = candidates.groupBy(*same).agg(fn.max("covered").alias("covered"), *rest)
        candidates = merged.where("not covered")
    return candidates.select("items", "count")


def _min_count(rows: DataFrame, options: QueryOptions, of_symbols: bool) -> int:
    least = options.get("min_count") or 1
    if not (support := options.get("min_support")):
        return least
    size: int = (
        (rows.agg(fn.sum(fn.size("items"))).collect()[0][0] or 0) if of_symbols else rows.count()
    )
    return max(least, bisect.bisect_left(range(size), support, key=lambda count: count / size))


def _frequent(
    rows: DataFrame, min_count: int, unwanted: tuple[Any, ...], of_symbols: bool
) -> tuple[pa.Array, np.typing.NDArray[np.int64]]:
    """The frequent labels in order, and their counts: all that the driver sees of the data."""
    each = fn.explode("items" if of_symbols else fn.array_distinct("items"))
    counted = rows.select(each.alias("label")).where("label is not null").groupBy("label").count()
    table = counted.where(fn.col("count") >= min_count).toArrow().sort_by("label")
    table = table.filter(
        pc.invert(pc.is_in(table["label"], pa.array(unwanted, table["label"].type)))
    )
    return table["label"].combine_chunks(), table["count"].to_numpy()


def _default_shards(frame: DataFrame, counts: np.typing.NDArray[np.int64], of_symbols: bool) -> int:
    # A record goes to up to one shard for each of its items, and a run to few.
    copies = 1 if of_symbols else counts.sum() / counts.max() / 2
    needed = math.ceil(max(copies, 1) * counts.sum() / _ITEMS_A_SHARD)
    return int(max(frame.sparkSession.sparkContext.defaultParallelism, needed))


def _keys(spark: SparkSession, shards: int) -> list[int]:
    """Distinct numbers, which with near certainty all hash to different partitions."""
    tries = 32 * shards
    hashed = spark.range(0, tries, 1, 1).select("id", fn.pmod(fn.hash("id"), fn.lit(shards)))
    key_of = {partition: key for key, partition in hashed.collect()}
    return [key_of.get(shard, tries + shard) for shard in range(shards)]


def _merged(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.ListArray]:
    waiting: list[pa.ListArray] = []
    size = 0
    for batch in batches:
        waiting.append(batch.column(0))
        size += len(waiting[-1].values) + len(batch)
        if size >= _ITEMS_A_BATCH:
            yield pa.concat_arrays(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_arrays(waiting)
