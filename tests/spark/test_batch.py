from random import Random

import brute_force
import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.ml.fpm import FPGrowth

import libminer
import libminer.spark

LABELS = list("hgfedcba")
ROWS = brute_force.random_rows(Random(1), LABELS, rows=50, width=9)


def frame_of(spark, rows):
    return spark.createDataFrame(pa.table({"items": rows}))


def answer(frame):
    return sorted((tuple(items), count) for items, count in frame.collect())


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("itemsets", {"min_count": 2, "kind": "closed", "max_length": 3, "without": ["g"]}),
        ("itemsets", {"min_count": 3, "kind": "maximal", "with_": ["f"]}),
        ("repeats", {"min_count": 2, "kind": "closed", "without": ["e"]}),
        ("repeats", {"min_count": 2, "kind": "maximal", "max_length": 3}),
    ],
)
def test_answers_equal_the_definitions(spark, name, query):
    frame = frame_of(spark, [None, *([None, *row] for row in ROWS)])
    found = getattr(libminer.spark, name)(frame, shards=3, **query)
    assert answer(found) == sorted(getattr(brute_force, name)(ROWS, **query).items())


def test_itemsets_equal_those_of_mllib(spark):
    rows = brute_force.random_rows(Random(2), range(-5, 40), rows=1001)
    frame = frame_of(spark, [None, *(list(set(row)) for row in rows)])
    theirs = (
        FPGrowth(minSupport=0.01).fit(frame).freqItemsets.selectExpr("array_sort(items)", "freq")
    )
    found = libminer.spark.itemsets(frame, items="items", min_support=0.01)
    assert found.columns == ["items", "count"]
    assert answer(found) == answer(theirs) != []


def test_a_support_on_the_boundary_passes(spark):
    frame = frame_of(spark, [[b"a"] * 7 + [b"b"] * 6, *([bytes([i])] for i in range(87))])
    assert answer(libminer.spark.repeats(frame, min_support=0.07)) == [((b"a",), 7)]


def test_a_wide_record_alone_in_its_partition_does_not_blow_up(spark):
    # Mined by itself at any local threshold, the wide record has 2^200 itemsets.
    wide = frame_of(spark, [list(range(200))])
    frame = wide.union(frame_of(spark, [[i] for i in range(200)] * 3 + [[1, 2]]))
    expected = [((i,), 4 + (i in (1, 2))) for i in range(200)] + [((1, 2), 2)]
    assert answer(libminer.spark.itemsets(frame, min_count=2)) == sorted(expected)


def test_nothing_frequent_is_an_empty_frame(spark):
    found = libminer.spark.itemsets(frame_of(spark, ROWS).limit(0), min_support=0.5)
    assert (found.dtypes, found.count()) == ([("items", "array<string>"), ("count", "bigint")], 0)


def test_a_limit_fails_the_job(spark):
    found = libminer.spark.itemsets(frame_of(spark, ROWS), min_count=1, max_patterns=3, shards=1)
    with pytest.raises(PythonException, match="max_patterns"):
        found.count()


def test_wrong_options_are_refused_on_the_driver(spark):
    frame = frame_of(spark, ROWS)
    with pytest.raises(libminer.OptionError, match="orderBy"):
        libminer.spark.itemsets(frame, top=3)
    with pytest.raises(libminer.OptionError, match="min_count"):
        libminer.spark.itemsets(frame)
    with pytest.raises(libminer.InputError, match="collect_list"):
        libminer.spark.itemsets(spark.range(3), "id", min_count=1)
