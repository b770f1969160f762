"""Times, groups and keys: what enters which window, and when it reports."""

import itertools
import random

import pytest
import reference
from reference import Row, counts

START = 1_700_000_000


def random_rows(seed, size=120):
    """In order of time, with ties, pauses, and groups that overlap."""
    rng, time, rows = random.Random(seed), START, []
    for index in range(size):
        time += rng.choice([0, 0, 1, 1, 2, 5, 5, 60] if index % 9 == 0 else [0, 1, 2])
        group = f"g{index // 5 + rng.randrange(3)}"
        rows.append(Row(time, rng.choice(["x", "x", "y"]), group, rng.choice("aabbcd")))
    return rows


def as_csv(rows):
    return "time,key,group,item\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


GROUPINGS = [
    ([], {}),
    (["--group", "group"], {"grouped": True}),
    (["--group", "group", "--gap", "5s"], {"grouped": True, "gap": 5}),
]
SCHEDULES = [
    ([], {}),
    (["--span", "20s"], {"span": 20}),
    (["--window", 9, "--every", 4], {"window": 9, "every": 4}),
    (["--span", "20s", "--every", "7s"], {"span": 20, "period": 7}),
    (["--span", "20s", "--every", 3], {"span": 20, "every": 3}),
    (["--window", 9, "--every", "30s"], {"window": 9, "period": 30}),
]
QUERY = ["--item", "item", "--min-count", 2, "--max-length", 3]


@pytest.mark.parametrize("command", ["itemsets", "repeats"])
@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("layout", ["by time", "by group", "shuffled"])
def test_a_file_in_any_order_gives_the_reports_of_the_definitions(miner, command, keyed, layout):
    for seed, (grouping, schedule) in enumerate(itertools.product(GROUPINGS, SCHEDULES)):
        if command == "repeats" and not grouping[0]:
            continue  # The reference ends a sequence after each unit; see the next test.
        rows = random_rows(seed)
        if layout == "shuffled":
            random.Random(seed).shuffle(rows)
        if layout == "by group":
            last = {(row.key, row.group): row.time for row in rows}
            rows.sort(key=lambda row: (last[row.key, row.group], row.key, row.group, row.item))
        options = [*grouping[0], *schedule[0], *(["--key", "key"] if keyed else [])]
        path = miner.file("in.csv", as_csv(rows))
        lines = miner.jsonl(command, path, "--time", "time", *QUERY, *options)
        rows = rows if keyed else [row._replace(key=None) for row in rows]
        units = reference.units_of(rows, **grouping[1])
        expected = reference.reports(units, command, 2, 3, **schedule[1])
        assert reference.printed(lines, command) == expected, options


def test_rows_without_a_group_are_one_stream_in_order_of_time(miner):
    path = miner.file("in.csv", "t,i\n3,c\n1,a\n2,b\n2,x\n")
    lines = miner.jsonl("repeats", path, "--item", "i", "--time", "t", "--min-length", 4)
    assert counts(lines) == {"a b x c": 1}


def test_groups_without_times_enter_in_order_of_first_appearance(miner):
    path = miner.file("in.csv", "g,i\n9,a\n1,b\n9,c\n")
    lines = miner.jsonl("itemsets", path, "--item", "i", "--group", "g", "--window", 1)
    assert counts(lines) == {"b": 1}


@pytest.mark.parametrize("grouping", [[], ["--group", "group", "--gap", "5s"]])
def test_a_pipe_within_its_lateness_gives_what_a_file_does(miner, grouping):
    rng = random.Random(1)
    text = as_csv(sorted(random_rows(1), key=lambda row: row.time + rng.uniform(0, 10)))
    query = ["--time", "time", *QUERY, *grouping, "--span", "20s", "--every", "7s"]
    piped = miner.jsonl("repeats", "-", *query, "--lateness", "10s", stdin=text)
    assert piped and piped == miner.jsonl("repeats", miner.file("in.csv", text), *query)


def test_a_pipe_out_of_order_is_refused_with_the_line_and_the_way_out(miner):
    query = ["itemsets", "-", "--item", "i"]
    late = miner.error(1, *query, "--time", "t", "--lateness", "1m", stdin="t,i\n200,a\n20,b\n")
    assert "line 3" in late and "3m" in late and "--lateness" in late
    split = miner.error(1, *query, "--group", "g", stdin="g,i\n1,a\n2,a\n1,b\n")
    assert "line 4" in split and "--gap" in split
    last = miner.error(1, *query, "--group", "g", "--time", "t", stdin="g,t,i\n1,9,a\n2,5,a\n")
    assert "--lateness" in last


@pytest.mark.parametrize("option", ["--group", "--time"])
def test_a_row_without_its_group_or_time_is_refused_or_skipped(miner, option):
    query, text = ["itemsets", "-", "--item", "i", option, "c"], "c,i\n1,a\n,b\n2,\n"
    assert "line 3" in miner.error(1, *query, stdin=text)
    assert counts(miner.jsonl(*query, "--incomplete", "skip", stdin=text)) == {"a": 1}


def test_an_empty_key_is_a_key(miner):
    lines = miner.jsonl("itemsets", "-", "--item", "i", "--key", "k", stdin="k,i\nx,a\n,b\n")
    assert [(line["key"], line["items"]) for line in lines] == [("", ["b"]), ("x", ["a"])]


def test_too_many_keys_is_a_limit_unless_their_windows_have_emptied(miner):
    text = "t,k,i\n" + "".join(f"{number},k{number},a\n" for number in range(50))
    query = ["itemsets", "-", "--item", "i", "--key", "k", "--time", "t", "--max-keys", 10]
    assert "--max-keys" in miner.error(3, *query, stdin=text)
    lines = miner.jsonl(*query, "--span", "3s", stdin=text)
    assert [line["key"] for line in lines] == ["k47", "k48", "k49"]


@pytest.mark.parametrize("every", ["1", "2s"])
def test_the_patterns_of_a_key_that_is_dropped_are_reported_as_left(miner, every):
    text = "t,k,i\n" + "".join(f"{number},k{number},a\n" for number in range(50))
    query = ["--item", "i", "--key", "k", "--time", "t", "--max-keys", 10, "--span", "3s"]
    held = set()
    for line in miner.jsonl("itemsets", "-", *query, "--every", every, "--changes", stdin=text):
        (held.add if line["change"] == "entered" else held.remove)(line["key"])
    assert held == {"k47", "k48", "k49"}


def test_a_key_whose_window_has_emptied_says_so_once(miner):
    query = ["--item", "i", "--key", "k", "--time", "t", "--span", "10s", "--every", "10s"]
    lines = miner.jsonl("itemsets", "-", *query, "--summary", stdin="t,k,i\n0,x,a\n90,x,b\n")
    assert [(line["position"], line["size"]) for line in lines] == [(1, 1), (1, 0), (2, 1)]


def test_a_long_pause_is_passed_at_once_where_its_reports_would_be_blank(miner):
    query = ["--item", "i", "--time", "t", "--span", "1ms", "--every", "1ms"]
    lines = miner.jsonl("itemsets", "-", *query, stdin="t,i\n1970-01-01,a\n2024-01-01,b\n")
    assert [line["items"] for line in lines] == [["a"], ["b"]]


def test_an_empty_window_has_its_summary(miner):
    query = ["--item", "i", "--time", "t", "--span", "10s", "--every", "10s", "--summary"]
    lines = miner.jsonl("itemsets", "-", *query, stdin="t,i\n0,a\n30,b\n")
    assert [(line["time"][-3:], line["size"]) for line in lines] == [
        ("10Z", 1),
        ("20Z", 0),
        ("30Z", 0),
        ("30Z", 1),
    ]


@pytest.mark.parametrize("window", ["--window 5", "--span 1d"])
def test_a_key_that_has_just_reported_does_not_repeat_itself_at_the_end(miner, window):
    query = ["--item", "i", "--key", "k", "--time", "t", *window.split(), "--every", "1d"]
    text = "t,k,i\n2024-01-01,w,a\n2024-01-01 12:00,x,a\n2024-01-02,y,b\n"
    lines = miner.jsonl("itemsets", "-", *query, "--summary", stdin=text)
    emptied = [("w", 0)] if "span" in window else []
    expected = [("w", 1), ("x", 1), *emptied, ("y", 1)]
    assert [(line["key"], line["size"]) for line in lines] == expected


@pytest.mark.parametrize("window", [[], ["--window", 5], ["--span", "1000w"]])
def test_timed_changes_pass_a_long_pause_at_once(miner, window):
    query = ["--item", "i", "--time", "t", *window, "--every", "1ms", "--changes"]
    lines = miner.jsonl("itemsets", "-", *query, stdin="t,i\n1970-01-01,a\n2024-01-02,b\n")
    assert [line["items"] for line in lines if line["change"] == "entered"] == [["a"], ["b"]]


@pytest.mark.parametrize("command", ["itemsets", "repeats"])
@pytest.mark.parametrize("window", ["--window 4", "--span 20s", "--span 2s --max-keys 2"])
def test_timed_changes_are_the_same_as_where_every_window_is_visited(miner, command, window):
    query = [command, "-", "--item", "item", "--time", "time", "--key", "key", "--min-count", 1]
    query += [*window.split(), "--every", "3s", "--changes"]
    for seed in range(4):
        text = as_csv(random_rows(seed))
        charted = miner.jsonl(*query, "--html", "page.html", stdin=text)
        assert charted and miner.jsonl(*query, stdin=text) == charted
