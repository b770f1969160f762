"""The distributed search, with plain lists in the place of Spark."""

import importlib.util
from collections import defaultdict
from pathlib import Path
from random import Random

import brute_force
import numpy as np
import pytest

import libminer

# Importing libminer.spark would need PySpark.
spec = importlib.util.spec_from_file_location(
    "shards", Path(libminer.__file__).parent / "spark/_shards.py"
)
shards = importlib.util.module_from_spec(spec)
spec.loader.exec_module(shards)


def candidates(partitions, item_of_rank, count, query, of_symbols):
    """(pattern, count, covered) for all that the shards report."""
    rank_of = {item: rank for rank, item in enumerate(item_of_rank)}
    received = defaultdict(list)
    for rows in partitions:
        ranks = np.array([rank_of.get(item, shards.GAP) for row in rows for item in row], np.int32)
        joined = shards.joined(ranks, np.cumsum([0, *map(len, rows)]), of_symbols)
        for shard, runs in shards.split(joined, count):
            received[shard].append(runs)
    for shard, parts in received.items():
        items = np.array(item_of_rank, np.int32)
        for found in shards.mine(np.concatenate(parts), shard, count, items, query, of_symbols):
            for i, times in enumerate(found.counts):
                yield (
                    tuple(found.items[found.offsets[i] : found.offsets[i + 1]]),
                    times,
                    found.covered,
                )


@pytest.mark.parametrize("name", ["itemsets", "repeats"])
def test_the_uncovered_candidates_are_the_answer_and_are_few(name):
    random = Random(1)
    for _ in range(300):
        labels = list(range(random.randint(2, 8)))
        rows = brute_force.random_rows(random, labels, random.randint(1, 20), width=10)
        query = brute_force.random_query(random, labels)
        expected = getattr(brute_force, name)(rows, **query)
        without = query.pop("without", [])
        ranking = [item for item in random.sample(labels, len(labels)) if item not in without]
        numbers = np.argsort(np.argsort(ranking))
        label_of = sorted(ranking)
        coded = [[label_of.index(x) if x in label_of else None for x in row] for row in rows]
        asked = query | {"with_": [label_of.index(x) for x in query.get("with_", [])]}
        partitions = [coded[:1], [], coded[1:]]
        found = list(
            candidates(partitions, numbers, random.randint(1, 4), asked, name == "repeats")
        )

        closed = query["kind"] == "closed"
        covers = {(pattern, closed and count) for pattern, count, covered in found if covered}
        answer = [
            (tuple(label_of[item] for item in pattern), count)
            for pattern, count, _ in found
            if (pattern, closed and count) not in covers
            and len(pattern) <= query.get("max_length", 99)
        ]
        assert sorted(answer) == sorted(expected.items())
        if "max_length" not in query:
            assert sum(not covered for *_, covered in found) <= sum(map(len, expected))
