"""Options, reports and exit statuses."""

import json
import random
import signal
import subprocess

import pytest
from reference import counts

WIDE = " ".join(f"i{number}" for number in range(40)) + "\n"


def test_info_names_the_version_the_targets_and_the_threads(miner):
    [info] = miner.jsonl("info")
    assert list(info) == ["version", "simd", "simd_available", "threads"]
    assert info["simd"] == info["simd_available"][0] and info["threads"] >= 1


@pytest.mark.parametrize(
    "command", ["", "itemsets", "repeats", "rules", "music", "generate", "generate queries"]
)
def test_help_has_examples(miner, command):
    assert "Examples:\n  miner " in miner.run(*command.split(), "--help").stdout


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--min-support 0", "--min-support"),
        ("--min-support 5", "--min-count"),
        ("--min-support nan", "--min-support"),
        ("--min-count 0", "--min-count"),
        ("--min-count -1", "--min-count"),
        ("--min-count 0.5", "--min-count"),
        ("--window 0", "--window"),
        ("--window 1h", "--span"),
        ("--window 3000000000", "--window"),
        ("--span 1h", "--time"),
        ("--every 5m", "--time"),
        ("--every 0", "--every"),
        ("--item a --time t --span 1h --window 5", "--window"),
        ("--item a --time t --span 1month", "duration"),
        ("--item a --time t --gap 1h", "--group"),
        ("--group g", "--item"),
        ("--kind maximal", "--min-count"),
        ("--kind open", "closed"),
        ("--with a --without a", "--without"),
        ("--min-length 3 --max-length 2", "--max-length"),
        ("--format fasta", "baskets"),
        ("--simd mmx", "portable"),
        ("--max-memory lots", "--max-memory"),
        ("--encoding klingon", "--encoding"),
        ("--separator ab", "--separator"),
        ("--summary --changes", "--changes"),
        ("--min-confidence 1", "--min-confidence"),
        ("--top 1 --top 2", "--top"),
        ("--html in.txt", "--html"),
        ("--checkpoint in.txt", "--checkpoint"),
    ],
)
def test_wrong_options_are_named(miner, options, named):
    path = miner.file("in.txt", "a\n")
    message = miner.error(2, "itemsets", "in.txt", *options.split())
    assert named in message and "`" not in message
    assert path.read_text() == "a\n"


def test_a_missing_command_or_file_is_named(miner):
    assert "itemsets" in miner.error(2)
    assert "FILE" in miner.error(2, "itemsets")
    assert "absent.txt" in miner.error(1, "itemsets", "absent.txt")
    assert "directory" in miner.error(1, "itemsets", ".")


@pytest.mark.parametrize(
    ("support", "count", "size"),
    [("0.07", 7, 100), ("7%", 7, 100), ("0.7%", 7, 1000), (3 / 7, 3, 7), (1 / 49, 1, 49)],
)
def test_a_support_exactly_on_the_threshold_passes(miner, support, count, size):
    text = "a\n" * count + "b\n" * (size - count)
    [line] = miner.jsonl("itemsets", "-", "--min-support", support, "--summary", stdin=text)
    assert (line["min_count"], line["patterns"]) == (count, 2)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("p q\np q q\n", "--kind closed", {"p q": 2}),
        ("p q\np q\np r\np r\n", "--kind maximal", {"p q": 2, "p r": 2}),
        ("p\nq\n", "--kind maximal", {}),
        ("p q r\np q r\ns\ns\n", "--kind closed --max-length 2", {"s": 2}),
        ("p q r\np q r\n", "--with p --with q --without r", {"p q": 2}),
        ("p q\np q\n", "--with absent", {}),
        (WIDE * 2, "--kind closed --min-length 40", {" ".join(sorted(WIDE.split())): 2}),
    ],
    ids=range(7),
)
def test_filters_select_from_the_true_kind(miner, text, options, expected):
    lines = miner.jsonl("itemsets", "-", "--min-count", 2, *options.split(), stdin=text)
    assert counts(lines) == expected


def test_repeats_overlap_and_have_no_gaps(miner):
    query = ["repeats", "-", "--format", "chars", "--min-count", 2]
    assert counts(miner.jsonl(*query, stdin="zzz")) == {"z": 3, "z z": 2}
    assert counts(miner.jsonl(*query, stdin="p1qp2q")) == {"p": 2, "q": 2}


@pytest.mark.parametrize(
    ("size", "options", "positions"),
    [
        (10, "--window 4 --every 3", [4, 7, 10]),
        (11, "--window 4 --every 3", [4, 7, 10, 11]),
        (2, "--window 4 --every 3", [2]),
        (7, "--every 3", [3, 6, 7]),
        (9, "--window 4", [9]),
    ],
)
@pytest.mark.parametrize("command", ["itemsets", "repeats", "rules"])
def test_reports_come_on_schedule_and_once_at_the_end(miner, command, size, options, positions):
    lines = miner.jsonl(command, "-", "--summary", *options.split(), stdin="a\n" * size)
    assert [line["position"] for line in lines] == positions


@pytest.mark.parametrize("command", ["itemsets", "repeats"])
@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_each_slide_equals_a_fresh_run_under_every_strategy(miner, command, kind):
    rng = random.Random(1)
    width = 3 if command == "itemsets" else 1
    lines = [" ".join(rng.choices("abc" * width + "d", k=width)) + "\n" for _ in range(30)]
    query = [command, "-", "--min-count", 2, "--kind", kind, "--window", 8]
    [slides, *others] = [
        miner.jsonl(*query, "--every", 1, "--changes", "--strategy", name, stdin="".join(lines))
        for name in ["auto", "remine", "incremental"]
    ]
    assert others == [slides, slides]
    held = set()
    for position in range(8, 31):
        for line in (line for line in slides if line["position"] == position):
            (held.add if line["change"] == "entered" else held.remove)(" ".join(line["items"]))
        assert held == set(counts(miner.jsonl(*query, stdin="".join(lines[:position]))))


def test_ties_fall_by_label_and_not_by_arrival(miner):
    for text in ["b\n10\na\n9\n", "9\na\n10\nb\n"]:
        lines = miner.jsonl("itemsets", "-", "--top", 3, stdin=text)
        assert [line["items"] for line in lines] == [["9"], ["10"], ["a"]]


def test_rules_carry_exact_measures(miner):
    query = ["rules", "-", "--min-count", 2, "--min-confidence"]
    [rule] = miner.jsonl(*query, 1, stdin="p q\np q\nq\nr\n")
    assert (rule["antecedents"], rule["consequents"], rule["conviction"]) == (["p"], ["q"], None)
    assert rule["lift"] == pytest.approx(4 / 3)
    assert len(miner.jsonl(*query, "50%", stdin="p q\np q\nq\nr\n")) == 2
    assert miner.jsonl(*query, 0.5, "--min-lift", 2, stdin="p q\np q\nq\nr\n") == []
    short = miner.jsonl(*query, 1, "--max-consequents", 1, stdin="p q r\np q r\n")
    assert [len(rule["consequents"]) for rule in short] == [1] * 9


def test_the_next_symbol_is_guessed_from_the_longest_context(miner):
    query = ["repeats", "-", "--predict", "--min-count", 2, "--top", 1]
    [guess] = miner.jsonl(*query, stdin="a b c x a b c y b d a b")
    assert (guess["next"], guess["count"], guess["context_length"]) == ("c", 2, 2)


def test_a_large_report_is_whole(miner):
    record = " ".join("abcdefghijklmnopqr")
    text = miner.run("itemsets", "-", "--min-count", 1, "--output", "fimi", stdin=record).stdout
    assert len(set(text.splitlines())) == text.count("\n") == 2**18 - 1


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--output jsonl --max-patterns 1000000", "--max-patterns"),
        ("--max-memory 10M --max-patterns 0", "--max-memory"),
    ],
)
def test_an_exploding_query_prints_nothing_and_names_its_limit(miner, options, named):
    done = miner.run("itemsets", "-", "--min-count", 1, *options.split(), stdin=WIDE, status=3)
    assert done.stdout == "" and named in done.stderr


def hard_records():
    rng = random.Random(1)
    return "".join(" ".join(map(str, rng.sample(range(80), 60))) + "\n" for _ in range(300))


HARD = ["--min-count", 2, "--kind", "closed", "--summary"]


def test_a_timeout_ends_a_query(miner):
    message = miner.error(3, "itemsets", "-", *HARD, "--timeout", "50ms", stdin=hard_records())
    assert "--timeout" in message


def test_ctrl_c_ends_a_query_without_a_message(miner):
    command = miner.command("itemsets", "-", *HARD, "--every", 300)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so the app is reading by the time that this returns.
        process.stdin.write(b"\n" * 200_000 + hard_records().encode())
        process.stdin.close()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=20) == -signal.SIGINT
        assert process.stderr.read() == b""


def test_a_live_pipe_reports_as_sessions_end_and_ctrl_c_ends_the_wait(miner):
    query = ["--item", "i", "--group", "g", "--time", "t", "--gap", "10s", "--every", 1]
    command = miner.command("itemsets", "-", *query, "--top", 1, "--output", "jsonl")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"t,g,i\n0,1,a\n20,2,b\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["items"] == ["a"]
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=20) == -signal.SIGINT


def test_a_label_of_a_filter_that_is_not_in_the_window_gets_a_note(miner):
    done = miner.run("itemsets", "-", "--with", "Tea", "--without", "jam", stdin="tea jam\n")
    assert "--with" in done.stderr and "Tea" in done.stderr and "jam" not in done.stderr


def test_a_limit_names_the_key_and_position_of_its_report(miner):
    rows = "k,g,i\ncalm,1,a\n" + "".join(f"wild,2,{item}\n" for item in range(9))
    options = ("--item", "i", "--group", "g", "--key", "k", "--every", 1, "--window", 1)
    query = ("itemsets", "-", *options, "--min-count", 1, "--max-patterns", 9)
    message = miner.error(3, *query, stdin=rows)
    assert "wild" in message and "position 1" in message and "--max-patterns" in message


def test_a_closed_pipe_does_not_cost_the_page(miner):
    path = miner.file("wide.txt", " ".join(f"item{index}" for index in range(14)))
    query = ("itemsets", path, "--min-count", 1, "--html")
    miner.run(*query, "whole.html")
    command = miner.command(*query, "cut.html")
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=miner.folder) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert (miner.folder / "cut.html").read_text() == (miner.folder / "whole.html").read_text()
