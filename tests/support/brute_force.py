"""The definitions, written plainly, and random inputs for them."""

import itertools
from collections import Counter


def itemsets(records, min_count, kind="all", without=(), **filters):
    counts = Counter()
    for record in records:
        items = sorted(set(record) - set(without))
        for length in range(1, len(items) + 1):
            counts.update(itertools.combinations(items, length))
    return _select(
        counts, min_count, kind, lambda p: itertools.combinations(p, len(p) - 1), **filters
    )


def repeats(sequences, min_count, kind="all", without=(), **filters):
    counts = Counter(
        tuple(sequence[begin:end])
        for sequence in sequences
        for begin, end in itertools.combinations(range(len(sequence) + 1), 2)
        if not set(sequence[begin:end]) & set(without)
    )
    return _select(counts, min_count, kind, lambda p: (p[1:], p[:-1]), **filters)


def _select(counts, min_count, kind, parts, min_length=0, max_length=None, with_=()):
    frequent = {pattern: count for pattern, count in counts.items() if count >= min_count}
    covered = {
        part
        for pattern, count in frequent.items()
        for part in parts(pattern)
        if kind == "maximal" or (kind == "closed" and frequent.get(part) == count)
    }
    return {
        pattern: count
        for pattern, count in frequent.items()
        if pattern not in covered
        and min_length <= len(pattern) <= (max_length or len(pattern))
        and set(with_) <= set(pattern)
    }


def random_rows(random, labels, rows=30, width=7):
    weights = [1 / (1 + i) for i in range(len(labels))]
    return [random.choices(labels, weights, k=random.randint(0, width)) for _ in range(rows)]


def random_query(random, labels):
    query = {"min_count": random.randint(1, 4), "kind": random.choice(["all", "closed", "maximal"])}
    first, second = random.sample(labels, 2)
    filters = {
        "min_length": 2,
        "max_length": random.randint(2, 3),
        "with_": [first],
        "without": [second],
    }
    return query | {name: value for name, value in filters.items() if random.random() < 0.3}
