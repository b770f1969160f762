"""Structured Streaming, with one sliding window for each key as Spark's state."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as fn
from pyspark.sql import types as sql
from pyspark.sql.streaming.state import GroupState, GroupStateTimeout

from libminer import _core, _times
from libminer._errors import InputError, OptionError
from libminer._query import QueryOptions
from libminer.spark import _columns

if TYPE_CHECKING:
    from typing_extensions import Unpack

Late = Literal["error", "drop"]


def stream_itemsets(
    frame: DataFrame,
    items: str = "items",
    *,
    key: str | None = None,
    size: int | None = None,
    span: timedelta | int | None = None,
    time: str | None = None,
    order: str | Sequence[str] = (),
    every: int | None = None,
    late: Late = "error",
    **options: Unpack[QueryOptions],
) -> DataFrame:
    """Reports the frequent itemsets of a sliding window for each value of `key`.

    A row is a record, held in the array column `items`. A window keeps the last `size` records, or
    those of the last `span`: a timedelta if `time` is a timestamp column, else an int. Spark does
    not keep rows in order, so each micro-batch is sorted by `time` and then by the `order` columns.
    A row that is older than its time window's newest is an error, unless late="drop".

    A key reports after each micro-batch that brings it rows or, with `every`, at positions size,
    size + every, and so on. The result has `key`'s column, `position`, `items`, `count` and
    `support`, and is written in append mode.
    """
    return _stream(frame, items, key, size, span, time, order, every, late, options, False)


def stream_repeats(
    frame: DataFrame,
    item: str = "item",
    *,
    key: str | None = None,
    size: int | None = None,
    span: timedelta | int | None = None,
    time: str | None = None,
    order: str | Sequence[str] = (),
    every: int | None = None,
    late: Late = "error",
    **options: Unpack[QueryOptions],
) -> DataFrame:
    """As `stream_itemsets`, for repeats. A row is one symbol, held in the column `item`."""
    return _stream(frame, item, key, size, span, time, order, every, late, options, True)


@dataclass
class _Job:
    """What the executors run for one key and one micro-batch."""

    of_symbols: bool
    size: int
    span: int  # In the unit of the time column, which for a timestamp is microseconds.
    every: int
    late: Late
    expires: bool
    sorting: list[str]
    options: QueryOptions

    def step(
        self, key: Any, batches: Iterable[pd.DataFrame], state: GroupState
    ) -> Iterator[pd.DataFrame]:
        if state.hasTimedOut:
            state.remove()
            return
        window = self._open(state)
        rows = pd.concat(batches).sort_values(self.sorting, kind="stable")
        rows = self._timely(rows, window.now(), key)
        times = rows["time"].to_numpy(np.int64) if self.span else None
        entries = rows["entry"].tolist()
        query = _core.Query(self.options)

        taken = 0
        for end in [*self._reports(window.position(), len(entries)), None]:
            when = None if times is None else times[taken:end]
            window.extend(entries[taken:end], not self.of_symbols, when)
            if end is not None:
                taken = end
                yield self._report(window, query, key)

        checkpoint, labels = window.save()
        state.update((checkpoint, pickle.dumps(labels)))
        if self.expires and (now := window.now()) is not None:
            empty_at = -(-(now + self.span) // 1000)
            state.setTimeoutTimestamp(max(empty_at, state.getCurrentWatermarkMs() + 1))

    def _open(self, state: GroupState) -> _core.Window:
        if not state.exists:
            return _core.Window(self.of_symbols, self.size, self.span)
        checkpoint, labels = state.get
        window = _core.Window(self.of_symbols, bytes(checkpoint), pickle.loads(labels))
        if window.options() != (self.size, self.span):
            raise OptionError(
                "Spark's checkpoint holds windows of another `size` or `span`; give the old ones, "
                "or a new checkpointLocation"
            )
        return window

    def _timely(self, rows: pd.DataFrame, now: int | None, key: Any) -> pd.DataFrame:
        if now is None or rows["time"].iloc[0] >= now:
            return rows
        if self.late == "drop":
            return rows[rows["time"] >= now]
        raise InputError(
            f"a row of the key {key[0]!r} is older than one of an earlier micro-batch; restart "
            'with late="drop" to skip such rows, or use a `size` window'
        )

    def _reports(self, position: int, rows: int) -> Iterable[int]:
        """After how many of the new rows a report is due."""
        if not self.every:
            return [rows] if rows else []
        first = (self.size or self.every) - position
        return range(first if first > 0 else (first - 1) % self.every + 1, rows + 1, self.every)

    def _report(self, window: _core.Window, query: _core.Query, key: Any) -> pd.DataFrame:
        found, (position, size, _, _) = window.mine(query)
        counts = found.counts()
        return pd.DataFrame(
            {
                "key": pd.Series([key[0]] * len(found), dtype=object),
                "position": np.full(len(found), position),
                "items": pd.Series(found.collections(False), dtype=object),
                "count": counts,
                "support": counts / max(size, 1),
            }
        )


def _stream(
    frame: DataFrame,
    name: str,
    key: str | None,
    size: int | None,
    span: timedelta | int | None,
    time: str | None,
    order: str | Sequence[str],
    every: int | None,
    late: Late,
    options: QueryOptions,
    of_symbols: bool,
) -> DataFrame:
    order = [order] if isinstance(order, str) else list(order)
    if not frame.isStreaming:
        raise OptionError("for a DataFrame that is not streaming, use itemsets or repeats")
    if size is None and span is None:
        raise OptionError("give `size` or `span`, or the state would grow without end")
    if time is None and (span is not None or not order):
        raise OptionError("name the `time` column or, for a `size` window, an `order` column")
    if late not in ("error", "drop"):
        raise OptionError(f'`late` must be "error" or "drop"; it is {late!r}')
    options = options | {
        "with_": _core.labels("with_", options.get("with_", ())),
        "without": _core.labels("without", options.get("without", ())),
        "threads": options.get("threads") or 1,
    }
    _core.Query(options)
    ticks, on_clock = _times.span_in_ticks(span)
    entry, label_type = _columns.labels(frame, name, in_arrays=not of_symbols)
    group, key_type = (
        (fn.lit(0), sql.IntegerType()) if key is None else _columns.labels(frame, key, False)
    )

    columns = [
        group.alias("key"),
        (entry if of_symbols else fn.array_compact(entry)).alias("entry"),
    ]
    sorting = [f"order{i}" for i in range(len(order))]
    columns += [frame[column].alias(alias) for column, alias in zip(order, sorting, strict=True)]
    expires = False
    if time is not None:
        field = frame.select(time).schema[0]
        is_stamp = isinstance(field.dataType, sql.TimestampType)
        if not (is_stamp or isinstance(field.dataType, sql.IntegralType)) or (
            ticks and is_stamp != on_clock
        ):
            raise InputError(
                f"the column {time!r} is {field.dataType.simpleString()}; `time` is a timestamp "
                "with a timedelta as `span`, or an integer with an int"
            )
        number = fn.unix_micros(frame[time]) if is_stamp else frame[time]
        missing = fn.raise_error(f"a row has no {time}; filter such rows out")
        columns.append(fn.coalesce(number, missing).cast("long").alias("time"))
        sorting.insert(0, "time")
        if expires := bool(ticks) and "spark.watermarkDelayMs" in field.metadata:
            columns.append(frame[time].alias("watermarked"))

    job = _Job(
        of_symbols,
        _core.whole("size", size),
        ticks // 1000 if on_clock else ticks,
        _core.whole("every", every),
        late,
        expires,
        sorting,
        options,
    )
    _core.Window(of_symbols, job.size, job.span)  # Refuses a wrong size here, not in an executor.
    report = sql.StructType().add("key", key_type).add("position", "long")
    report.add("items", sql.ArrayType(label_type)).add("count", "long").add("support", "double")
    state = sql.StructType().add("checkpoint", "binary").add("labels", "binary")
    timeout = GroupStateTimeout.EventTimeTimeout if expires else GroupStateTimeout.NoTimeout
    reports = (
        frame.select(*columns)
        .where("entry is not null")
        .groupBy("key")
        .applyInPandasWithState(job.step, report, state, "append", timeout)
    )
    return reports.drop("key") if key is None else reports.withColumnRenamed("key", key)
