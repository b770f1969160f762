"""Memory follows the window, and labels are given back without changing an answer."""

import os
import subprocess
import sys

import pytest

# A child starts with its parent's peak, so a small process of its own has to launch the app.
MEASURE = """
import os, subprocess, sys
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss)
"""

linux_only = pytest.mark.skipif(os.uname().sysname != "Linux", reason="reads ru_maxrss as KiB")


def peak_megabytes(miner, *args, status=0):
    ended, peak = subprocess.check_output(
        [sys.executable, "-c", MEASURE, *miner.command(*args)]
    ).split()
    assert int(ended) == status
    return int(peak) / 1024


@linux_only
@pytest.mark.parametrize(
    "options",
    [
        "itemsets --format words --window 1000",
        "repeats --format lines --window 1000 --every 500 --changes",
        "itemsets --item i --group g --time t --span 1000s",
        "repeats --item i --group g --time t --gap 5s --span 1000s --every 10000s",
        "itemsets --item i --key g --time t --span 100s",
    ],
)
def test_labels_that_never_return_do_not_pile_up(miner, options):
    command, *options = options.split()
    peaks = []
    for size in [150_000, 600_000]:
        rows = "".join(f"{number},{number // 10},item-{number}\n" for number in range(size))
        peaks.append(
            peak_megabytes(miner, command, miner.file("in.txt", "t,g,i\n" + rows), *options)
        )
    assert peaks[1] < peaks[0] + 8


@pytest.mark.parametrize("command", ["itemsets", "repeats"])
@pytest.mark.parametrize("strategy", ["remine", "incremental"])
def test_a_pattern_that_left_long_ago_keeps_its_labels(miner, command, strategy):
    step = 100_000
    text = "".join(
        f"hot{number // step} warm{number // step}\n" if number % 10 < 2 else f"cold{number}\n"
        for number in range(4 * step)
    )
    every = step if command == "itemsets" else step * 12 // 10
    query = [command, "-", "--window", 50, "--every", every, "--min-count", 5, "--min-length", 2]
    lines = miner.jsonl(*query, "--changes", "--kind", "closed", "--strategy", strategy, stdin=text)
    for change, numbers in [("entered", range(4)), ("left", range(3))]:
        named = {line["items"][0] for line in lines if line["change"] == change}
        assert named == {f"hot{number}" for number in numbers}
    assert all(line["items"][1] == line["items"][0].replace("hot", "warm") for line in lines)


@linux_only
@pytest.mark.parametrize("command", ["itemsets", "rules", "repeats"])
def test_an_exploding_query_stays_near_its_memory_limit(miner, command):
    text = "a " * 1_000_000 if command == "repeats" else " ".join(map(str, range(675)))
    query = [command, miner.file("in.txt", text), "--min-count", 1, "--max-memory", "100M"]
    assert peak_megabytes(miner, *query, status=3) < 150


@linux_only
@pytest.mark.parametrize(("command", "width"), [("itemsets", 2000), ("rules", 950)])
def test_a_table_of_an_answer_that_just_fits_stays_near_the_memory_limit(miner, command, width):
    record = miner.file("in.txt", " ".join(map(str, range(width))))
    query = [command, record, "--min-count", 1, "--max-length", 2, "--max-memory", "100M"]
    assert peak_megabytes(miner, *query, "--html", miner.folder / "page.html") < 150
