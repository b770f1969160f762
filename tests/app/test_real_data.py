"""The cases and data sets beside the project, against answers worked out without the app."""

import csv
import json
import os
from collections import Counter

import pytest
import reference
from reference import Row, Unit


def table(path, **options):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, **options))


def test_every_case_gives_its_answer(miner, shared):
    for text in (shared / "cases/cases.jsonl").read_text().splitlines():
        case = json.loads(text)
        command, *options = case["args"]
        query = [command, miner.file(case["file"], case["input"]), *options]
        if "exit" in case:
            message = miner.error(case["exit"], *query, "--output", "jsonl")
            assert case.get("names", "") in message, case["name"]
            continue
        [*_, last] = miner.jsonl(*query, "--summary")
        lines = [line for line in miner.jsonl(*query) if line["position"] == last["position"]]
        order = list if command == "repeats" else sorted
        if "patterns" in case:
            found = [[order(line["items"]), line["count"]] for line in lines]
            expected = [[order(items), count] for items, count in case["patterns"]]
            assert sorted(found) == sorted(expected), case["name"]
        elif "rules" in case:
            found = [
                [line["antecedents"], line["consequents"], line["confidence"]] for line in lines
            ]
            assert sorted(found) == sorted(case["rules"]), case["name"]
        else:
            assert len(lines) == case["total"], case["name"]


def test_the_pattern_counts_are_those_of_other_miners(miner, shared):
    """Each set's higher threshold; with MINER_SLOW_TESTS=1, the lower one too."""
    rows = table(shared / "data/expected.tsv", delimiter="\t")
    for row in rows if os.environ.get("MINER_SLOW_TESTS") else rows[::2]:
        for kind in ["all", "closed", "maximal"]:
            query = [shared / "data" / row["file"], "--min-count", row["min_count"], "--kind", kind]
            [line] = miner.jsonl("itemsets", *query, "--summary")
            assert line["patterns"] == int(row[kind]), query


def check(miner, command, path, options, units, min_count, max_length, **schedule):
    query = [*options.split(), "--min-count", min_count, "--max-length", max_length]
    expected = reference.reports(units, command, min_count, max_length, **schedule)
    assert len(expected) > 20
    assert reference.printed(miner.jsonl(command, path, *query), command) == expected


def test_invoices_over_a_week(miner, shared):
    path = shared / "data/baskets/online-retail.csv"
    rows = [
        Row(
            reference.seconds(row["InvoiceDate"]),
            None,
            row["InvoiceNo"],
            row["Description"].strip(),
        )
        for row in table(path)
        if row["Description"].strip()
    ]
    options = "--item description --group invoiceno --time invoicedate --span 7d --every 7d"
    week, units = 7 * 86_400, reference.units_of(rows, grouped=True)
    check(miner, "itemsets", path, options, units, 20, 2, span=week, period=week)


def test_grocery_rules(miner, shared):
    path = shared / "data/baskets/groceries.csv"
    records = [map(str.strip, line.split(",")) for line in path.read_text().splitlines()]
    counts = reference.itemsets([list(record) for record in records], 99, 3)
    expected = {
        (side, tuple(item for item in whole if item not in side)): count / counts[side]
        for whole, count in counts.items()
        for side in reference.itemsets([whole], 1, len(whole) - 1)
        if count / counts[side] >= 0.3
    }
    options = ["--format", "baskets", "--min-support", "1%", "--min-confidence", 0.3]
    assert expected == {
        (tuple(line["antecedents"]), tuple(line["consequents"])): line["confidence"]
        for line in miner.jsonl("rules", path, *options)
    }


def test_click_paths_sorted_by_session(miner, shared):
    path = shared / "data/events/yoochoose.tsv"
    rows = table(path, delimiter="\t")
    rows = [Row(float(row["Time"]), None, row["SessionId"], row["ItemId"]) for row in rows]
    options = "--item ItemId --group SessionId --time Time --window 20000 --every 20000"
    units = reference.units_of(rows, grouped=True)
    check(miner, "repeats", path, options, units, 10, 3, window=20_000, every=20_000)


def test_click_paths_in_spmf(miner, shared):
    path = shared / "data/events/kosarak.spmf"
    units = [Unit(0, None, line.split()[:-1:2]) for line in path.read_text().splitlines()]
    check(miner, "repeats", path, "--format spmf --window 100000", units, 50, 3, window=100_000)


@pytest.mark.parametrize("time", ["Timestamp", "Time", "Date"])
def test_log_events(miner, shared, time):
    path = shared / "data/events/bgl.csv"
    expected = reference.repeats([[row["EventId"] for row in table(path)]], 10, 4)
    query = ["--item", "EventId", "--time", time, "--min-count", 10, "--max-length", 4]
    lines = miner.jsonl("repeats", path, *query)
    assert {tuple(line["items"]): line["count"] for line in lines} == expected


def check_music(miner, queries, catalog, columns, options):
    time, item, song, melody = columns
    songs = {
        row[song]: [
            " ".join(sorted(set(bar.split()))) for bar in row[melody].split("|") if bar.split()
        ]
        for row in table(catalog)
    }
    newest = sorted(table(queries), key=lambda row: row[time].zfill(30))[-2000:]
    expected = reference.itemsets([songs[row[item]] for row in newest], 60, 2)
    query = ["--catalog", catalog, "--time", time, "--item", item, *options, "--window", 2000]
    lines = miner.jsonl("music", queries, *query, "--min-count", 60, "--max-length", 2)
    assert Counter({tuple(sorted(line["items"])): line["count"] for line in lines}) == expected
    assert lines and all(line["examples"] for line in lines)


def test_generated_queries_over_jazz_songs(miner, shared):
    catalog = shared / "data/music/jazz-catalog.csv"
    text = miner.run("generate", "queries", "--catalog", catalog, "--count", 5000).stdout
    check_music(miner, miner.file("queries.csv", text), catalog, ["time", "id", "id", "melody"], [])


def test_film_ratings_joined_with_their_genres(miner, shared):
    folder = shared / "data/music"
    check_music(
        miner,
        folder / "movielens-ratings.csv",
        folder / "movielens-movies.csv",
        ["timestamp", "movieId", "movieId", "genres"],
        ["--catalog-id", "movieId", "--catalog-melody", "genres"],
    )
