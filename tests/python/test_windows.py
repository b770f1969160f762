import gc
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from random import Random

import brute_force
import numpy as np
import pytest

import libminer


@dataclass(frozen=True)
class Label:
    number: int


@pytest.fixture(scope="module")
def endless():
    """A window whose closed itemsets cannot be counted in a lifetime."""
    window = libminer.ItemsetWindow()
    window.extend(np.random.default_rng(1).random((300, 120)) < 0.8)
    return lambda **options: window.count(min_count=2, kind="closed", **options)


@pytest.mark.parametrize("strategy", ["auto", "remine", "incremental"])
@pytest.mark.parametrize("kind", ["all", "closed"])
@pytest.mark.parametrize("of_symbols", [False, True])
def test_a_standing_query_is_right_while_labels_come_and_go(of_symbols, kind, strategy):
    random = Random(1)
    window = (libminer.RepeatWindow if of_symbols else libminer.ItemsetWindow)(12)
    query = {"min_count": 2, "kind": kind, "without": ["noise"]}
    standing = window.watch(strategy=strategy, **query)
    stream, known, kept = [], set(), []
    for step in range(2500):
        labels = ["noise", f"a{step // 9}", f"b{step // 14}", f"c{step // 5}"]
        row = [*random.choices(labels, k=3), f"once{step}"]
        stream += row if of_symbols else [row]
        window.extend(row) if of_symbols else window.push(row)
        if random.random() < 0.5 or 1000 < step < 2100:
            continue
        if of_symbols:
            expected = brute_force.repeats([stream[-12:]], **query)
        else:
            expected = brute_force.itemsets(stream[-12:], **query)
        changes = standing.changes()
        assert set(dict(changes.entered)) == expected.keys() - known
        assert set(dict(changes.left)) == known - expected.keys()
        assert standing.count() == changes.summary == window.count(**query)
        known = set(expected)
        kept.append((standing.patterns(), changes.entered, expected))
    for found, entered, expected in kept:
        assert dict(found) == expected
        assert dict(entered).items() <= expected.items()


@pytest.mark.parametrize("way", ["push", "extend", "ask"])
def test_labels_that_have_left_are_given_back(way):
    alive = weakref.WeakSet()

    def labels():
        for number in range(40_000):
            alive.add(label := Label(number))
            yield label

    window = libminer.RepeatWindow(10)
    if way == "extend":
        window.extend(labels())
    else:
        for label in labels():
            window.push(label) if way == "push" else window.count_of([label])
    gc.collect()
    assert len(alive) < 10_000
    assert len(window.items()) == len(window)


def test_wide_integers_keep_their_meaning_across_sweeps():
    ids = 2**40 + np.random.default_rng(1).integers(0, 5000, 200_000)
    window = libminer.RepeatWindow(100)
    window.extend(ids)
    assert dict(window.mine(min_count=1, min_length=100)) == {tuple(ids[-100:].tolist()): 1}


def test_threads_mine_while_others_push():
    window = libminer.ItemsetWindow(50)
    done = threading.Event()

    def push(name):
        for number in range(8_000):
            window.extend([[f"{name}{number} x", f"{name}{number} y"]] * 2)

    def mine(ask):
        while not done.is_set():
            for (x, y), _ in ask():
                assert (x[:-1], x[-1], y[-1]) == (y[:-1], "x", "y")

    query = {"min_count": 1, "kind": "closed"}
    standing = window.watch(**query)
    with ThreadPoolExecutor(4) as pool:
        asks = [lambda: window.mine(**query), lambda: standing.changes().left]
        miners = [pool.submit(mine, ask) for ask in asks]
        try:
            list(pool.map(push, "ab"))
        finally:
            done.set()
        for miner in miners:
            miner.result()
    assert window.position == 32_000


def test_a_pickled_window_goes_on_as_the_original():
    rows = brute_force.random_rows(Random(2), ["a", 7, ("b",), -1, Label(1), "c"], rows=60)
    window = libminer.ItemsetWindow(25, span=timedelta(seconds=20))
    window.extend([["gone"], *rows[:40]], range(41))
    copy = pickle.loads(pickle.dumps(window))
    for each in (window, copy):
        each.extend([["new"], *rows[40:45]], range(41, 47))
    assert list(copy.mine(min_count=1)) == list(window.mine(min_count=1))
    assert (copy.position, len(copy), copy.now) == (47, 20, window.now)
    assert b"gone" not in pickle.dumps(window)


def test_a_damaged_pickle_is_refused():
    window = libminer.RepeatWindow()
    window.extend("abc")
    checkpoint = window.__getstate__()["_core"][0]
    with pytest.raises(libminer.InputError):
        pickle.loads(pickle.dumps(window).replace(checkpoint, checkpoint[:-2] + b"??"))


def test_the_other_questions_answer_in_labels():
    window = libminer.RepeatWindow()
    window.extend("abcab")
    assert window.predict(top=1) == [("c", 1, 2, 1)]
    window.boundary()
    window.push("c")
    assert (window.count_of(["b", "c"]), window.count_of(["z"])) == (1, 0)
    assert window.positions_of(["a", "b"]).tolist() == [2, 5]
    assert window.statistics()[:3] == (6, 6, 3)
    assert repr(window) == "<RepeatWindow of 6 symbols at position 6>"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, ValueError, "give `min_count`"),
        ({"min_support": 5}, ValueError, "fraction"),
        ({"min_count": 0.5}, TypeError, "whole number"),
        ({"top": 0}, ValueError, "at least 1"),
        ({"top": 1, "kind": "max"}, ValueError, "all, closed, maximal"),
        ({"top": 1, "max_len": 2}, TypeError, "no option `max_len`"),
        ({"top": 1, "with_": "tea"}, TypeError, "collection"),
        ({"top": 1, "with_": ["a"], "without": ["a"]}, ValueError, "`with_` and `without`"),
        ({"top": 1, "simd": "none"}, ValueError, libminer.simd_available()[0]),
        ({"min_count": 1, "max_patterns": 100}, libminer.TooManyPatterns, "max_patterns"),
        ({"min_count": 1, "max_memory": 10_000}, MemoryError, "max_memory"),
    ],
)
def test_an_error_names_its_cause_and_leaves_the_window_usable(options, error, message):
    window = libminer.ItemsetWindow()
    window.push(range(16))
    with pytest.raises(error, match=message):
        window.mine(**options)
    assert window.count(min_count=1).patterns == 2**16 - 1


def test_a_query_ends_at_its_timeout(endless):
    with pytest.raises(TimeoutError):
        endless(timeout=0.05)


def test_another_thread_runs_during_a_query_and_can_cancel_it(endless):
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(libminer.Cancelled):
        endless(cancelled=stop.is_set, timeout=20)


@pytest.mark.parametrize("threads", [1, None])
def test_ctrl_c_ends_a_query(endless, threads):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless(threads=threads, timeout=20)
    signal.signal(signal.SIGINT, previous)


def test_a_window_refuses_a_push_from_inside_its_own_extend():
    window = libminer.ItemsetWindow()
    with pytest.raises(RuntimeError, match="its own call"):
        window.extend(window.push(["a"]) for _ in range(2))


def test_the_package_imports_nothing_optional_and_exits_cleanly_during_a_query():
    script = """
import sys, threading, time, libminer
assert len(libminer.itemsets(iter([[1]]), top=1)) == len(libminer.repeats("a", top=1)) == 1
assert not {"pandas", "pyarrow", "scipy", "pyspark", "matplotlib"} & sys.modules.keys()
def mine():
    while True:
        libminer.itemsets([range(10)], min_count=1)
threading.Thread(target=mine, daemon=True).start()
time.sleep(0.05)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
