"""The executors' part of the distributed search. It needs NumPy, and knows nothing of Spark.

Frequent items are ranked from the most frequent, 0. A pattern's pivot is its highest rank, and
each pivot belongs to one shard. With records sorted by rank, every occurrence of a pattern lies in
a run of its pivot: a longest stretch that holds the pivot and nothing higher. So the engine, given
one pivot's runs, finds that pivot's patterns with their true counts, under the true threshold.

Within its runs the engine cannot see a higher rank, so it may call X closed or maximal when only a
higher rank extends it. Let j be the lowest such rank. Then j's search finds a pattern that leaves
X when j is taken out (for a repeat, when it is cut at each j), with X's count if the kind is
closed. So each pattern also reports those pieces as covered, and the answer is what none covers.
Each candidate is a piece of a true pattern, so there are no more than the answer has items.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from libminer import _core
from libminer._columns import offsets_of
from libminer._query import QueryOptions

Ranks = NDArray[np.int32]

# Stands for the start of a row, and for a symbol that is not frequent.
GAP = -1


class Found(NamedTuple):
    """Patterns as a list array of items, and whether each is only reported as covered."""

    items: NDArray[Any]
    offsets: NDArray[np.int64]
    counts: NDArray[np.int64]
    covered: bool


def joined(ranks: Ranks, offsets: NDArray[Any], of_symbols: bool) -> Ranks:
    """The rows as one array with a gap before each. A record is sorted first."""
    if of_symbols:
        return np.insert(ranks, offsets[:-1], GAP)
    # A gap sorts first in its row, and takes the place of the items that are not frequent.
    bits = int(ranks.max(initial=0) + 1).bit_length()
    key_type = np.int32 if len(offsets) << bits < 2**31 else np.int64
    rows = np.arange(len(offsets) - 1, dtype=key_type) << bits
    keys = np.concatenate([np.repeat(rows, np.diff(offsets)) | (ranks + 1), rows])
    keys.sort()
    distinct = np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])
    distinct &= (1 << bits) - 1
    return distinct.astype(np.int32, copy=False) - 1


def split(ranks: Ranks, shards: int) -> Iterator[tuple[int, Ranks]]:
    """For each shard, the runs of its pivots that no other of them holds, each after a gap."""
    pivots, starts, ends = _core.pivot_runs(ranks, 0, 1)
    order, offsets = _core.sort_groups(pivots % shards, shards)
    for shard in np.flatnonzero(np.diff(offsets)).tolist():
        runs = order[offsets[shard] : offsets[shard + 1]]
        own = starts[runs]
        earliest = np.minimum.accumulate(own[::-1])[::-1]
        outer = runs[own < np.append(earliest[1:], len(ranks))]
        values, places = _core.gather(ranks, starts[outer] - 1, ends[outer])
        values[places[:-1]] = GAP
        yield shard, values


def mine(
    ranks: Ranks,
    shard: int,
    shards: int,
    item_of_rank: Ranks,
    options: QueryOptions,
    of_symbols: bool,
) -> Iterator[Found]:
    """The candidates of one shard. `options` has a `min_count`, and names items by number."""
    pivots, starts, ends = _core.pivot_runs(ranks, shard, shards)
    order, offsets = _core.sort_groups(pivots // shards, len(item_of_rank) // shards + 1)
    items = item_of_rank[ranks]
    wanted = tuple(options.get("with_", ()))
    lowest = np.flatnonzero(np.isin(item_of_rank, np.array(wanted, int))).max(initial=0)
    has_covers = options.get("kind", "all") != "all"
    options = options.copy()
    if has_covers and (longest := options.get("max_length")):
        options["max_length"] = None if of_symbols else longest + 1  # What covers X is longer.
    query = _core.Query(options)

    for index in np.flatnonzero(np.diff(offsets)).tolist():
        if (rank := index * shards + shard) < lowest:
            continue
        pivot = int(item_of_rank[rank])
        runs = order[offsets[index] : offsets[index + 1]]
        window = _core.Window(of_symbols, 0, 0)
        window.extend_arrays(*_core.gather(items, starts[runs], ends[runs]), None, None)
        query.with_ = (*wanted, pivot)
        rows, _ = window.mine(query)
        if len(rows):
            distinct, indices, places = rows.flat()
            found = Found(np.array(distinct, np.int32)[indices], places, rows.counts(), False)
            yield found
            if has_covers:
                yield _pieces(found, pivot, of_symbols)


def _pieces(found: Found, pivot: int, of_symbols: bool) -> Found:
    """What is left of each pattern without the pivot."""
    kept = found.items != pivot
    cuts = np.union1d(found.offsets, np.flatnonzero(~kept)) if of_symbols else found.offsets
    offsets = offsets_of(kept)[cuts]
    filled = np.diff(offsets) != 0
    owners = np.searchsorted(found.offsets, cuts[:-1][filled], "right") - 1
    return Found(found.items[kept], np.append(0, offsets[1:][filled]), found.counts[owners], True)
