"""Reports that are found ahead, used again or passed over are those of the plain way."""

import json
import random
import re

import pytest

KEYED = ["--item", "i", "--group", "g", "--time", "t", "--key", "k"]
START = 1_700_000_000


def keyed_rows(keys, groups):
    rng = random.Random(5)
    return "t,k,g,i\n" + "".join(
        f"{START + group},k{key},{group},{item}\n"
        for group in range(groups)
        for key in [rng.randrange(keys)]
        for item in rng.choices("abcdefghij", k=5)
    )


@pytest.mark.parametrize(
    "options",
    [
        "itemsets --output fimi",
        "itemsets --kind closed --span 2000s --every 500s --changes --output jsonl",
        "repeats --window 30 --every 1000s",
        "rules --output csv",
    ],
)
def test_many_keys_give_the_same_bytes_on_any_threads(miner, options):
    command, *options = options.split()
    query = [command, miner.file("in.csv", keyed_rows(300, 4000)), *KEYED, "--min-count", 2]
    one, many = (miner.run(*query, *options, "--threads", n).stdout.split("\n") for n in (1, 0))
    assert len(one) > 1000 and one == many


def test_a_key_that_explodes_ends_the_run_after_the_keys_before_it(miner):
    wide = "".join(f"{START + 5000},k2x,wide,{item}\n" for item in range(40))
    query = ["itemsets", miner.file("in.csv", keyed_rows(300, 4000) + wide), *KEYED]
    query += ["--min-count", 1, "--max-patterns", 100_000, "--output", "fimi"]
    one, many = (miner.run(*query, "--threads", n, status=3).stdout.split("\n") for n in (1, 0))
    assert one == many
    assert [line for line in one if line.startswith("#")][-1].endswith('key "k299"')


def test_a_billion_idle_report_times_cost_nothing_and_are_on_the_page(miner):
    rows = f"t,i\n{START},a\n{START},a\n{START + 10**6},b\n"
    query = ["itemsets", "-", "--item", "i", "--time", "t", "--span", "3s", "--every", "1ms"]
    lines = miner.jsonl(*query, "--min-count", 2, "--html", "page.html", stdin=rows)
    assert [(line["time"], line["count"]) for line in lines] == [("2023-11-14T22:13:23Z", 2)]
    page = (miner.folder / "page.html").read_text()
    [series] = json.JSONDecoder().raw_decode(page, re.search(r'{"title":', page).start())[0][
        "series"
    ]
    assert series["made"] == (10**6 - 3) * 1000 + 2
    assert 128 <= len(series["reports"]) <= 257


def test_an_unchanged_window_is_printed_at_each_report_time(miner):
    rows = f"t,i\n{START},a\n{START + 3},a\n{START + 9},b\n"
    query = ["itemsets", "-", "--item", "i", "--time", "t", "--span", "4s", "--every", "1s"]
    lines = miner.jsonl(*query, "--min-count", 1, stdin=rows)
    seen = [(line["time"][-3:-1], *line["items"], line["count"]) for line in lines]
    assert seen == [("24", "a", 2), ("25", "a", 1), ("26", "a", 1), ("27", "a", 1), ("29", "b", 1)]


@pytest.mark.parametrize("command", ["itemsets", "repeats"])
@pytest.mark.parametrize("window", [[], ["--window", 1000]])
def test_a_large_file_read_beside_its_pushing_equals_a_pipe(miner, command, window):
    text = "".join(f"often{number % 7} once{number}\n" for number in range(150_000))
    query = ["--min-count", 1, "--max-length", 1, "--output", "fimi", *window]
    piped = miner.run(command, "-", *query, stdin=text).stdout.splitlines()
    assert "once149999 (1)" in piped
    assert miner.run(command, miner.file("in.txt", text), *query).stdout.splitlines() == piped
    broken = miner.file("broken.txt", text.encode() + b"\xff\n")
    assert "line 150001" in miner.error(1, command, broken, *query)
