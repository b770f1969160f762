import json
from datetime import timedelta
from random import Random

import brute_force
import pytest
from pyspark.errors import StreamingQueryException

import libminer.spark

SCHEMA = "shop string, n long, at timestamp, items array<string>, item long"


class Stream:
    """A folder of JSON files in, a folder of reports out, and Spark's checkpoint between runs."""

    def __init__(self, spark, folder):
        self.spark, self.folder, self.files = spark, folder, 0
        (folder / "in").mkdir(parents=True)
        self.source = spark.readStream.schema(SCHEMA).json(str(folder / "in"))

    def add(self, rows):
        self.files += 1
        (self.folder / f"{self.files}.json").write_text("\n".join(map(json.dumps, rows)))
        (self.folder / f"{self.files}.json").rename(self.folder / "in" / f"{self.files}.json")

    def run(self, reports, *batches):
        """Starts the query, gives it each batch in turn, and stops it."""
        for rows in batches[:1]:
            self.add(rows)
        writer = reports.writeStream.option("checkpointLocation", str(self.folder / "state"))
        query = writer.start(str(self.folder / "out"), "json")
        try:
            query.processAllAvailable()
            for rows in batches[1:]:
                self.add(rows)
                query.processAllAvailable()
            return query.lastProgress
        finally:
            query.stop()

    def reports(self):
        files = (self.folder / "out").glob("*.json")
        rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
        return sorted((r.get("shop"), r["position"], tuple(r["items"]), r["count"]) for r in rows)


def test_a_restarted_query_gives_the_reports_of_an_unbroken_one(spark, tmp_path):
    random = Random(1)
    records = brute_force.random_rows(random, list("abcdef"), rows=90, width=4)
    rows = [{"shop": random.choice("xy"), "n": n, "items": r} for n, r in enumerate(records)]
    first, second = rows[:47][::-1], rows[47:][::-1]
    query = {"min_count": 2, "kind": "closed"}
    window = {"key": "shop", "order": "n", "size": 10, "every": 4}

    unbroken, restarted = Stream(spark, tmp_path / "a"), Stream(spark, tmp_path / "b")
    unbroken.run(libminer.spark.stream_itemsets(unbroken.source, **window, **query), first, second)
    for batch in (first, second):
        restarted.run(libminer.spark.stream_itemsets(restarted.source, **window, **query), batch)

    expected = []
    for shop in "xy":
        own = [row["items"] for row in rows if row["shop"] == shop]
        for position in range(10, len(own) + 1, 4):
            found = brute_force.itemsets(own[position - 10 : position], **query)
            expected += [(shop, position, *each) for each in found.items()]
    assert restarted.reports() == unbroken.reports() == sorted(expected)


def clicks(shop, *pairs):
    return [{"shop": shop, "at": f"2024-03-01T12:{at:02}:00Z", "item": item} for at, item in pairs]


def test_a_late_row_fails_the_query_until_it_is_dropped_and_an_idle_key_expires(spark, tmp_path):
    stream = Stream(spark, tmp_path)

    def reports(**options):
        source = stream.source.withWatermark("at", "10 minutes")
        span = timedelta(minutes=3)
        return libminer.spark.stream_repeats(
            source, key="shop", time="at", span=span, min_count=1, kind="maximal", **options
        )

    first = clicks("x", (2, -2), (0, 9), (1, 1), (3, 3)) + clicks("y", (0, 7))
    with pytest.raises(StreamingQueryException, match='late="drop"'):
        stream.run(reports(), first, clicks("x", (2, 8), (4, 4)) + clicks("z", (15, 5)))
    progress = stream.run(reports(late="drop"))
    assert stream.reports() == [
        ("x", 4, (1, -2, 3), 1),
        ("x", 5, (-2, 3, 4), 1),
        ("y", 1, (7,), 1),
        ("z", 1, (5,), 1),
    ]
    assert progress["stateOperators"][0]["numRowsTotal"] == 2
