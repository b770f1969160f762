"""`miner generate`, and the programs that show the library off."""

import collections
import csv
import hashlib
import io
import subprocess
from datetime import datetime

import pytest
from conftest import ROOT

CATALOG = ROOT / "apps/miner/demo/catalog.csv"


def records(miner, *args):
    text = miner.run("generate", *args).stdout
    return [list(map(int, line.split())) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("stream", "digest"),
    [
        (("baskets",), "a57df004e038cc79"),
        (("symbols",), "0f2f73eccf6cce2b"),
        (("queries", "--catalog", CATALOG), "0e88afd5bb6ac35d"),
    ],
)
def test_a_seed_gives_the_same_bytes_everywhere(miner, stream, digest):
    def digest_of(*seed):
        text = miner.run("generate", *stream, "--count", 5000, *seed).stdout
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    assert digest_of() == digest != digest_of("--seed", 2)


@pytest.mark.parametrize("length", [5, 20])
def test_baskets_are_sets_of_about_the_mean_length(miner, length):
    baskets = records(miner, "baskets", "--count", 5000, "--length", length)
    assert len(baskets) == 5000
    assert all(basket == sorted(set(basket)) and basket[-1] < 1000 for basket in baskets)
    assert sum(map(len, baskets)) / 5000 == pytest.approx(length, abs=1)


def test_symbols_hide_runs_that_chance_would_not_repeat(miner):
    stream = [symbol for line in records(miner, "symbols", "--count", 3000) for symbol in line]
    assert len(stream) == 3000
    assert max(stream) < 100
    runs = collections.Counter(zip(stream, stream[1:], stream[2:], strict=False))
    assert max(runs.values()) >= 15


def test_queries_keep_their_rate_and_drift(miner):
    options = ("--catalog", CATALOG, "--count", 4000, "--drift", 2000, "--rate", 2)
    rows = list(csv.DictReader(io.StringIO(miner.run("generate", "queries", *options).stdout)))
    times = [datetime.strptime(row["time"], "%Y-%m-%dT%H:%M:%SZ") for row in rows]
    assert times == sorted(times)
    assert (times[-1] - times[0]).total_seconds() == pytest.approx(2000, rel=0.1)
    early, late = (
        collections.Counter(row["id"] for row in half).most_common(1)[0][0]
        for half in (rows[:2000], rows[2000:])
    )
    assert early != late


@pytest.mark.parametrize("option", ["--items", "--patterns", "--length", "--pattern-length"])
def test_a_model_with_nothing_in_it_is_refused(miner, option):
    assert option in miner.error(2, "generate", "baskets", option, 0)


def test_the_demo_shows_both_miners_changing(miner):
    shown = subprocess.check_output([ROOT / "apps/miner/demo/demo.sh", miner.path], text=True)
    music, repeats = shown.split("\n2. ")
    reports = music.split("\nposition ")[1:]
    assert len({report.splitlines()[2][16:] for report in reports}) > 1
    assert "\n+ " in repeats
    assert "\n- " in repeats
    assert len(shown.splitlines()) < 70


def test_the_example_service_carries_on_from_its_checkpoint(miner):
    def last_report(state, orders):
        command = [miner.path.with_name("example_service"), miner.folder / state, str(orders)]
        return subprocess.check_output(command, text=True).splitlines()[-1]

    last_report("resumed", 30_000)
    assert last_report("resumed", 20_000) == last_report("unbroken", 50_000)
    assert last_report("resumed", 0).startswith("after 50000 orders: 1000 1001 (12500)")
