import pickle
from collections import UserString
from random import Random

import brute_force
import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import association_rules, fpgrowth, fpmax
from mlxtend.preprocessing import TransactionEncoder
from real_data import real

import libminer

BASKETS = [["tea", "milk"], ["tea", "milk", "jam"], ["tea"], []]
LABELS = {
    "text": list("hgfedcba"),
    "similar text": ["", "a", "a\0", "\0a", "é", "\u0101", "\1\1", "a" * 9, "a" * 10, "a" * 17]
    + [f"12345678{middle}12345678" for middle in "xy"],
    "long text": ["a" * n + end + "a" * 9 for n in (8, 23, 24, 40) for end in "xé"],
    "integers": [2**70, 3, -5, 0, 2**31, 2**31 - 1, 2**53 + 1, 2**53],
    "numbers": [0.5, 1, -2.5, 7, 1e300, 2, 1.5, -1],
    "tuples": [("a", 2), ("a", 10), ("", 1), ("a\0", 0), ("b", -1), ("a",), ()],
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("name", ["itemsets", "repeats"])
def test_answers_equal_the_definitions(name, labels):
    random = Random(1)
    for _ in range(60):
        rows, query = (
            brute_force.random_rows(random, labels),
            brute_force.random_query(random, labels),
        )
        expected = getattr(brute_force, name)(rows, **query)
        mine = getattr(libminer, name)
        found = mine(rows, **query)
        assert sorted(found) == sorted(expected.items())
        ranked = sorted(expected.items(), key=lambda each: (-each[1], len(each[0]), each[0]))
        assert list(found.ranked()) == ranked
        assert list(found.ranked(5)) == list(mine(rows, top=5, **query)) == ranked[:5]


def test_the_order_of_an_answer_depends_on_the_labels_alone():
    labels = ["b", 3, ("x", 1), None, b"raw", frozenset("pq"), -1.5, "\ud800", pd.Timestamp(0)]
    rows = brute_force.random_rows(Random(2), labels)
    answers = []
    for first in (labels, labels[::-1]):
        window = libminer.ItemsetWindow(len(rows))
        window.extend([first, *rows])
        answers.append((list(window.mine(min_count=2)), list(window.mine(top=12))))
    assert answers[0] == answers[1]
    assert window.items()[:3] == [-1.5, 3, "b"]


def test_equal_numbers_are_one_label():
    rows = [[1, -1], [1.0, -1.0], [np.int8(1), np.int64(-1)], [True, "1"]]
    assert dict(libminer.itemsets(rows, min_count=2)) == {(1,): 4, (-1,): 3, (-1, 1): 3}


@pytest.mark.parametrize("kind", [np.str_, UserString])
@pytest.mark.parametrize("pickled", [False, True])
def test_what_equals_a_string_is_the_same_label_whenever_it_comes(kind, pickled):
    window = libminer.RepeatWindow()
    window.extend(["a", "é"])
    window = pickle.loads(pickle.dumps(window)) if pickled else window
    window.extend([kind("a"), kind("é"), kind("b"), "b", "a"])
    assert dict(window.mine(min_count=1, max_length=1)) == {("a",): 3, ("é",): 2, ("b",): 2}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_rules_as_tuples_equal_their_frame(labels):
    rows = brute_force.random_rows(Random(5), labels, rows=40)
    rules = libminer.rules(rows, min_count=2, min_confidence=0.1)
    as_sets = [(frozenset(left), frozenset(right), *rest) for left, right, *rest in rules]
    assert as_sets == list(rules.to_pandas().itertuples(index=False)) != []
    assert list(pickle.loads(pickle.dumps(rules))) == rules.to_list()


def test_max_consequents_keeps_the_rules_with_so_few():
    rows = brute_force.random_rows(Random(4), list("abcdefg"), rows=50)
    rules = libminer.rules(rows, min_count=1, min_confidence=0.2)
    short = libminer.rules(rows, min_count=1, min_confidence=0.2, max_consequents=1)
    assert list(short) == [rule for rule in rules if len(rule.consequents) == 1] != list(rules)
    assert short[3:5] == [short[3], short[4]] == short.to_list()[3:5]


@pytest.mark.parametrize(("count", "size"), [(7, 100), (3, 7), (1, 49)])
def test_a_support_on_the_boundary_passes(count, size):
    rows = [["a"]] * count + [[]] * (size - count)
    assert list(libminer.itemsets(rows, min_support=count / size)) == [(("a",), count)]


def test_an_answer_is_a_sequence():
    found = libminer.itemsets([range(14)], min_count=1)
    whole = found.to_list()
    assert len(found) == len(set(whole)) == 2**14 - 1
    assert list(found) == whole
    assert (found[-1], found[3:6], found[9:2:-3], found[6:3]) == (
        whole[-1],
        whole[3:6],
        whole[9:2:-3],
        [],
    )
    assert found.summary == (1, 1, 1, len(whole))
    with pytest.raises(IndexError):
        found[len(whole)]


def test_answers_convert_to_pandas_and_arrow():
    found = libminer.itemsets(BASKETS, min_count=2, kind="closed").ranked()
    assert found.to_pandas().to_dict("list") == {
        "support": [0.75, 0.5],
        "itemsets": [frozenset(["tea"]), frozenset(["tea", "milk"])],
        "count": [3, 2],
    }
    assert found.to_arrow()["itemsets"].to_pylist() == [["tea"], ["milk", "tea"]]
    repeats = libminer.repeats("abab", top=3)
    assert repeats.to_pandas()["repeats"].tolist() == [("a",), ("b",), ("a", "b")]
    rules = libminer.rules(BASKETS, min_count=2)
    assert list(rules) == [(("milk",), ("tea",), 2, 0.5, 1.0, pytest.approx(4 / 3), 0.125, np.inf)]
    assert list(rules.to_pandas()) == rules.to_arrow().column_names == list(libminer.Rule._fields)
    with pytest.raises(TypeError, match="one type"):
        libminer.itemsets([[1, "a"]], min_count=1).to_arrow()


@pytest.mark.parametrize("mine", [libminer.itemsets, libminer.repeats, libminer.rules])
def test_an_empty_answer_converts_and_pickles(mine):
    found = pickle.loads(pickle.dumps(mine([], min_support=0.5)))
    assert len(found) == len(found.to_pandas()) == len(found.to_arrow()) == 0
    assert repr(found).startswith("0 ")


@pytest.mark.parametrize("mine", [libminer.itemsets, libminer.rules])
def test_answers_pickle(mine):
    found = mine(BASKETS, min_count=1)
    copy = pickle.loads(pickle.dumps(found))
    assert (list(copy), copy.summary, repr(copy)) == (list(found), found.summary, repr(found))


def test_the_repr_shows_the_leading_patterns():
    assert repr(libminer.itemsets(BASKETS, min_count=2)).splitlines() == [
        "3 itemsets in 4 records",
        "count  support  items",
        "    3   0.7500  'tea'",
        "    2   0.5000  'milk'",
        "    2   0.5000  'milk', 'tea'",
    ]
    assert repr(libminer.repeats("a" * 50, min_count=1)).endswith("… and 40 more")


def test_a_plot_keeps_labels_as_text():
    from matplotlib.figure import Figure

    figure = Figure()
    rows = [[r"$\oops$", "\x1b[2J"], [r"$\oops$"]]
    axes = libminer.itemsets(rows, min_count=1).plot(2, figure.add_subplot())
    libminer.rules(rows, min_count=1).plot(ax=figure.add_subplot())
    figure.draw_without_rendering()
    assert [bar.get_width() for bar in axes.patches] == [2, 1]
    assert [label.get_text() for label in axes.get_yticklabels()] == [r"$\oops$", r"\x1b[2J"]


@pytest.mark.parametrize("source", ["generated", "groceries"])
def test_answers_equal_those_of_mlxtend(source):
    if source == "groceries":
        lines = real("baskets/groceries.csv").read_text().splitlines()
        rows, support = [[cell for cell in line.split(",") if cell] for line in lines], 0.005
    else:
        rows, support = brute_force.random_rows(Random(3), list("abcdefghij"), rows=201), 0.05
    encoder = TransactionEncoder()
    frame = pd.DataFrame(encoder.fit_transform(rows), columns=encoder.columns_)
    for kind, peer in [("maximal", fpmax), ("all", fpgrowth)]:
        theirs = peer(frame, support, use_colnames=True)
        ours = libminer.itemsets(frame, min_support=support, kind=kind).to_pandas()
        assert dict(ours[["itemsets", "support"]].values) == pytest.approx(
            dict(theirs[["itemsets", "support"]].values)
        )

    def measures(rules):
        names = ["support", "confidence", "lift", "leverage", "conviction"]
        sides = zip(rules["antecedents"], rules["consequents"], strict=True)
        return {
            (side, name): value
            for side, values in zip(sides, rules[names].values, strict=True)
            for name, value in zip(names, values, strict=True)
        }

    expected = pytest.approx(measures(association_rules(theirs, min_threshold=0.3017)))
    assert measures(association_rules(ours, min_threshold=0.3017)) == expected
    rules = libminer.rules(rows, min_support=support, min_confidence=0.3017)
    assert len(rules) > 50
    assert measures(rules.to_pandas()) == expected
