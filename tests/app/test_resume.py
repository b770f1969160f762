"""--checkpoint and --resume."""

import json
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from reference import counts
from test_rows import as_csv, random_rows

HERE = Path(__file__).parent
SAVE = ["--checkpoint", "state"]
RESUME = ["--resume", "state"]
ROWS = ["--item", "item", "--time", "time", "--min-count", 2]


def random_lines(size):
    rng = random.Random(1)
    return [" ".join(rng.choices("abcdefg", k=3)) + "\n" for _ in range(size)]


@pytest.mark.parametrize(
    "options",
    [
        "itemsets --window 10 --every 5",
        "itemsets --window 10 --every 5 --changes --kind closed",
        "rules --window 10 --every 5 --min-confidence 0.5",
        "repeats --window 30 --every 3 --changes --format sequences",
        "repeats --window 30 --every 15",
    ],
)
def test_parts_that_end_at_a_report_print_the_bytes_of_an_unbroken_run(miner, options):
    command, *options = options.split()
    query, lines = [command, "-", "--min-count", 2, "--output", "jsonl", *options], random_lines(90)
    parts = miner.run(*query, *SAVE, stdin="".join(lines[:20])).stdout
    for part in [lines[20:45], lines[45:]]:
        parts += miner.run(*query, *SAVE, *RESUME, stdin="".join(part)).stdout
    assert parts == miner.run(*query, stdin="".join(lines)).stdout


@pytest.mark.parametrize(
    "options",
    [
        "itemsets --group group --gap 5s --span 30s --every 7s --key key",
        "repeats --group group --gap 5s --window 20 --every 6 --lateness 4s",
        "repeats --group group --span 30s --every 7s",
        "itemsets --group group --window 5 --every 2",
        "repeats --span 30s --every 4 --key key",
    ],
)
@pytest.mark.parametrize("piped", [False, True])
def test_keys_and_open_groups_go_on_in_the_next_part(miner, options, piped):
    command, *options = options.split()
    rows = random_rows(2)
    if "--gap" not in options:
        rows = [row._replace(group=f"g{99 - index // 4}") for index, row in enumerate(rows)]

    def run(rows, *more):
        source = "-" if piped else miner.file("in.csv", as_csv(rows))
        return miner.jsonl(command, source, *ROWS, *options, *more, stdin=as_csv(rows))

    whole = run(rows)
    for cut in [0, 1, 37, 62, 119]:
        first, second = run(rows[:cut], *SAVE), run(rows[cut:], *RESUME)
        before = len(whole) - len(second)
        assert whole == first[:before] + second


def test_changes_add_up_across_parts_that_end_between_reports(miner):
    query = ["itemsets", "-", *ROWS, "--group", "group", "--gap", "5s", "--span", "30s"]
    rows, held = random_rows(3), set()
    for start in range(0, len(rows), 17):
        options = ["--every", 3, "--changes", *SAVE, *(RESUME if start else [])]
        for line in miner.jsonl(*query, *options, stdin=as_csv(rows[start : start + 17])):
            pattern = " ".join(line["items"])
            assert (pattern in held) == (line["change"] == "left")
            held ^= {pattern}
    assert held and held == set(counts(miner.jsonl(*query, stdin=as_csv(rows))))


def test_music_resumes_with_its_examples(miner):
    miner.file("songs.csv", "id,title,melody\n1,One,C | G\n2,Two,C | F\n")
    query = ["music", "-", "--catalog", "songs.csv", "--time", "t", "--item", "id", "--span", "9s"]
    miner.run(*query, *SAVE, stdin="t,id\n1,1\n2,1\n")
    resumed = miner.jsonl(*query, *RESUME, stdin="t,id\n3,2\n")
    assert resumed == miner.jsonl(*query, stdin="t,id\n1,1\n2,1\n3,2\n")


def test_spmf_names_hold_for_the_next_part(miner):
    query = ["itemsets", "-", "--format", "spmf"]
    miner.run(*query, *SAVE, stdin="@ITEM=1=tea\n1\n")
    assert counts(miner.jsonl(*query, *RESUME, stdin="1\n")) == {"tea": 2}


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.mark.parametrize("layout", ["sequences", "rows", "shuffled rows"])
def test_a_run_killed_at_random_moments_loses_and_repeats_no_record(miner, layout):
    rng = random.Random(1)
    if layout == "sequences":
        text, options = "".join(random_lines(15_000)), ["--format", "sequences", "--min-count", 2]
    else:
        rows = random_rows(4, size=45_000)
        if layout == "shuffled rows":
            rng.shuffle(rows)
        text, options = as_csv(rows), [*ROWS, "--group", "group", "--gap", "5s", "--key", "key"]
    query = ["repeats", miner.file("in.txt", text), *options, "--window", 40, "--every", 2]
    query += ["--summary", "--output", "jsonl"]
    whole = miner.run(*query).stdout.splitlines()
    state, printed, resume = miner.folder / "state", set(), []
    for _ in range(4):
        before = state.read_bytes() if resume else None
        command = miner.command(*query, *SAVE, "--checkpoint-every", "0s", *resume)
        with subprocess.Popen(command, cwd=miner.folder, stdout=subprocess.PIPE) as process:
            # The app can get no further ahead of these reads than its buffers reach.
            read = process.stdout.read(rng.randrange(100_000))
            while not (state.exists() and state.read_bytes() != before) and process.poll() is None:
                read += process.stdout.read(1000)
            process.kill()
            printed.update((read + process.stdout.read()).decode().split("\n")[:-1])
        resume = [*RESUME, "--same-input"]
    rest = miner.run(*query, *resume).stdout.splitlines()
    assert len(rest) < len(whole) and rest[-1] == whole[-1]
    assert printed | set(rest) == set(whole)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_pipe_goes_on_from_the_saved_position(miner, ending):
    query, lines = ["itemsets", "-", "--window", 10, "--min-count", 2], random_lines(30)
    saving = [*SAVE, "--checkpoint-every", "10ms" if ending == signal.SIGKILL else "1h"]
    command = miner.command(*query, *saving, "--every", 10, "--summary", "--output", "jsonl")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": miner.folder}
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write("".join(lines[:10]).encode())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["position"] == 10
        if ending == signal.SIGKILL:
            wait_until((miner.folder / "state").exists)
        process.send_signal(ending)
        assert process.wait(timeout=20) == -ending
    [saved] = miner.jsonl("itemsets", "-", *RESUME, "--summary")
    resumed = miner.jsonl(*query, *RESUME, stdin="".join(lines[saved["position"] :]))
    assert resumed == miner.jsonl(*query, stdin="".join(lines))


def test_same_input_takes_what_was_appended_and_refuses_another_file(miner):
    miner.run("itemsets", miner.file("in.txt", "a\nb\n"), *SAVE)
    query = ["itemsets", "in.txt", *RESUME, "--same-input"]
    miner.file("in.txt", "a\nb\na\n")
    assert counts(miner.jsonl(*query)) == {"a": 2, "b": 1}
    for other in ["a\nc\na\n", "a\n"]:
        miner.file("in.txt", other)
        assert "--same-input" in miner.error(1, *query)


def test_a_full_disk_keeps_the_last_checkpoint(miner):
    miner.run("itemsets", "-", *SAVE, stdin="a\n")
    before = (miner.folder / "state").read_bytes()

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100,) * 2)

    query, more = ["itemsets", "-", *SAVE, *RESUME], "b\n" * 500
    assert "cannot save" in miner.error(1, *query, stdin=more, preexec_fn=fill_disk)
    assert [path.read_bytes() for path in miner.folder.iterdir()] == [before]
    assert counts(miner.jsonl(*query, stdin=more)) == {"a": 1, "b": 500}


def test_a_limit_at_the_last_report_loses_no_record(miner):
    miner.run(
        "itemsets", "-", *SAVE, "--min-count", 1, "--max-patterns", 1, stdin="a b\n", status=3
    )
    assert len(miner.jsonl("itemsets", "-", *RESUME)) == 3


def test_every_cut_or_flipped_checkpoint_is_refused(miner):
    miner.run("itemsets", "-", *SAVE, stdin="a\n")
    sound = (miner.folder / "state").read_bytes()
    for index, byte in enumerate(sound):
        flipped = sound[:index] + bytes([byte ^ 1 << index % 8]) + sound[index + 1 :]
        for damaged in [sound[:index], flipped]:
            miner.file("state", damaged)
            assert "state" in miner.error(1, "itemsets", "-", *RESUME)


@pytest.mark.parametrize("other", ["repeats", "itemsets --window 6", "itemsets --item a --key b"])
def test_a_checkpoint_of_another_shape_is_refused(miner, other):
    miner.run("itemsets", "-", "--window", 5, *SAVE, stdin="a\n")
    assert "was saved with" in miner.error(2, *other.split(), "-", *RESUME)


def test_rows_from_before_the_checkpoint_are_refused(miner):
    query = ["itemsets", "in.csv", "--item", "i", "--time", "t"]
    miner.file("in.csv", "t,i\n1,a\n2,a\n")
    miner.run(*query, *SAVE)
    assert "checkpoint" in miner.error(1, *query, *RESUME)


def test_a_version_1_file_still_resumes(miner):
    """It was saved after the rows 0,x,1,tea  1,x,1,milk  20,x,2,tea  21,y,3,jam  23,x,2,jam."""
    query = ["itemsets", "-", "--item", "item", "--time", "time", "--key", "key", "--changes"]
    query += ["--group", "group", "--gap", "10s", "--lateness", "1s", "--min-count", 1]
    text = "time,key,group,item\n24,x,2,milk\n"
    lines = miner.jsonl(*query, "--resume", HERE / "version1.state", stdin=text)
    assert [(line["position"], line["key"], line["change"], line["items"]) for line in lines] == [
        (2, "x", "entered", ["jam", "milk"]),
        (2, "x", "entered", ["jam", "milk", "tea"]),
    ]


@pytest.mark.parametrize("first", ["1,a\n1,b\n2,a\n", "1,a\n0,a\n1,b\n2,a\n"])
@pytest.mark.parametrize("source", ["in.csv", "-"])
def test_a_group_that_the_checkpoint_has_closed_is_refused(miner, first, source):
    query = ["--item", "i", "--group", "g"]
    miner.run("itemsets", miner.file("in.csv", "g,i\n" + first), *query, *SAVE)
    miner.run("itemsets", miner.file("in.csv", "g,i\n2,b\n9,a\n"), *query, *SAVE, *RESUME)
    text = miner.file("in.csv", "g,i\n3,a\n1,c\n").read_text()
    message = miner.error(1, "itemsets", source, *query, *RESUME, stdin=text)
    assert "line 3" in message and 'group "1"' in message


def test_same_input_names_a_line_that_was_caught_half_written(miner):
    miner.run("itemsets", miner.file("in.txt", "a b\na br"), *SAVE)
    query = ["itemsets", "in.txt", *RESUME, "--same-input"]
    miner.file("in.txt", "a b\na bread c\n")
    assert "line 2: this line was only partly written" in miner.error(1, *query)
    miner.file("in.txt", "a b\na br\na\n")
    assert counts(miner.jsonl(*query))["a"] == 3


def test_timed_changes_tell_when_the_saved_records_leave(miner):
    query = ["itemsets", "-", "--item", "i", "--time", "t", "--key", "k", "--changes"]
    query += ["--span", "9s", "--every", "1s"]
    miner.run(*query, *SAVE, stdin="t,k,i\n0,x,a\n4,y,b\n")
    lines = miner.jsonl(*query, *RESUME, stdin="t,k,i\n1700000000,z,c\n")
    left = [(line["key"], line["time"][-3:]) for line in lines if line["change"] == "left"]
    assert left == [("x", "10Z"), ("y", "14Z")]
