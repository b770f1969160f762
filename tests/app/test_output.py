"""The output formats, through a pipe."""

import csv
import io
import itertools
import json
import os
import resource
import select
import subprocess

import pytest

BASKETS = "tea,whole milk\ntea,whole milk\ntea\nbun\n"
QUERY = ("itemsets", "-", "--format", "baskets", "--min-count", 2)
SLIDE = ("itemsets", "-", "--window", 1, "--every", 1, "--min-count", 1)
AWKWARD = [
    "</script><script>document.title='run'</script>",
    "=1+1",
    "@SUM(A1)",
    "\x1b[2Jred\x07",
    "\x9b31m",
    'say "hi", ok',
    "two\nlines",
    "a|b\\c",
    "\u202eright",
    "#hash",
    "crème 寿司",
]


def as_baskets(labels):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([label] for label in labels)
    return text.getvalue()


def lines(miner, *args, **options):
    return miner.run(*args, **options).stdout.splitlines()


def awkward_output(miner, form):
    query = ("itemsets", "-", "--format", "baskets", "--min-count", 1, "--output", form)
    return miner.run(*query, stdin=as_baskets(AWKWARD)).stdout


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("jsonl", ['{"position":4,"items":["tea","whole milk"],"count":2,"support":0.5}']),
        ("csv", ["position,items,count,support", '4,"tea | whole milk",2,0.5']),
        ("fimi", ['tea "whole milk" (2)']),
        ("spmf", ['tea "whole milk" #SUP: 2']),
    ],
)
def test_a_pattern_is_one_line(miner, form, expected):
    assert lines(miner, *QUERY, "--min-length", 2, "--output", form, stdin=BASKETS) == expected


def test_the_table_is_ranked_and_aligned(miner):
    assert lines(miner, *QUERY, stdin=BASKETS) == [
        "position 4  3 patterns  (size 4, min count 2)",
        "count  support  pattern",
        "    3   75.00%  tea",
        "    2   50.00%  whole milk",
        "    2   50.00%  tea, whole milk",
    ]


def test_a_piped_table_leaves_nothing_out(miner):
    record = " ".join(f"{'long' * 10}{number}" for number in range(10))
    rows = lines(miner, "itemsets", "-", "--min-count", 1, stdin=record)[2:]
    assert len(rows) == 1023
    assert rows[-1].endswith(record.replace(" ", ", "))


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("jsonl", ['{"position":4,"size":4,"min_count":2,"patterns":3}']),
        ("csv", ["position,size,min_count,patterns", "4,4,2,3"]),
        ("fimi", ["# position 4 size 4 min_count 2 patterns 3"]),
        ("table", ["position size min count patterns", "4 4 2 3"]),
    ],
)
def test_a_summary_is_one_line(miner, form, expected):
    printed = lines(miner, *QUERY, "--summary", "--output", form, stdin=BASKETS)
    assert [" ".join(line.split()) for line in printed] == expected


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("fimi", ["+ a (1)", "- a (1)", "+ b (1)"]),
        ("csv", ['1,entered,"a",1,1', '3,left,"a",1,', '3,entered,"b",1,1']),
        (
            "jsonl",
            [
                '{"position":3,"change":"left","items":["a"],"count":1,"support":null}',
                '{"position":3,"change":"entered","items":["b"],"count":1,"support":1}',
            ],
        ),
        ("table", ["+     1  100.00%  b", "-     1           a"]),
    ],
)
def test_changes_are_marked(miner, form, expected):
    printed = lines(miner, *SLIDE, "--changes", "--output", form, stdin="a\na\nb\n")
    assert printed[-len(expected) :] == expected


def test_periodic_fimi_reports_have_headings(miner):
    printed = lines(miner, *SLIDE, "--output", "fimi", stdin="a\n#\n")
    assert printed == ["# position 1", "a (1)", "# position 2", '"#" (1)']


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("csv", '4,"b","a",2,0.5,1,2,0.25,inf'),
        ("fimi", "b ==> a (2, 1)"),
        ("spmf", "b ==> a #SUP: 2 #CONF: 1 #LIFT: 2"),
        ("table", "    2   50.00%     100.00%  2.00  b => a"),
        (
            "jsonl",
            '{"position":4,"antecedents":["b"],"consequents":["a"],"count":2,"support":0.5,'
            '"confidence":1,"lift":2,"leverage":0.25,"conviction":null}',
        ),
    ],
)
def test_a_rule_is_one_line(miner, form, expected):
    query = ("rules", "-", "--min-count", 2, "--output", form)
    assert expected in lines(miner, *query, stdin="a b\na b\nc\nd\n")


def test_a_time_and_a_key_follow_the_position(miner):
    rows = miner.file("in.csv", "t,k,i\n2024-03-01 09:00:00.250,=k,a\n")
    query = ("itemsets", rows, "--item", "i", "--time", "t", "--key", "k", "--span", "1h")
    assert lines(miner, *query, "--min-count", 1, "--output", "csv") == [
        "position,time,key,items,count,support",
        '1,2024-03-01T09:00:00.250Z,"\'=k","a",1,1',
    ]
    [line] = miner.jsonl(*query, "--min-count", 1)
    assert (line["time"], line["key"]) == ("2024-03-01T09:00:00.250Z", "=k")


def test_an_assumed_top_is_said_where_it_breaks_no_parser(miner):
    assert "--top 20" in lines(miner, "itemsets", "-", stdin="a\n")[0]
    done = miner.run("itemsets", "-", "--output", "fimi", stdin="a\n")
    assert done.stdout == "a (1)\n"
    assert "--top 20" in done.stderr


def test_json_lines_keep_labels_exactly(miner):
    printed = awkward_output(miner, "jsonl").splitlines()
    assert sorted(json.loads(line)["items"][0] for line in printed) == sorted(AWKWARD)


@pytest.mark.parametrize(
    ("form", "headers"), [("table", 2), ("jsonl", 0), ("csv", 1), ("fimi", 0), ("spmf", 0)]
)
def test_no_label_reaches_a_terminal_as_a_control(miner, form, headers):
    printed = awkward_output(miner, form).split("\n")[:-1]
    assert len(printed) == len(AWKWARD) + headers
    assert all(line.isprintable() for line in printed)


def test_no_csv_cell_is_a_formula(miner):
    cells = [row["items"] for row in csv.DictReader(io.StringIO(awkward_output(miner, "csv")))]
    assert {"'=1+1", "'@SUM(A1)", 'say "hi", ok', "a\\|b\\\\c"} <= set(cells)
    assert not any(cell[0] in "=+-@" for cell in cells)


def test_labels_of_every_length_are_whole(miner):
    labels = ["x" * length for length in [*range(1, 40), 300_000]]
    query = ("repeats", "-", "--min-count", 1, "--kind", "maximal")
    assert [line["items"] for line in miner.jsonl(*query, stdin=" ".join(labels))] == [labels]


def test_an_id_that_is_used_again_gets_its_new_label(miner):
    labels = [f"{'label' * (number % 5)}{number}" for number in range(200_000)]
    printed = lines(miner, *SLIDE, "--output", "fimi", stdin="\n".join(labels))
    assert printed[1::2] == [f"{label} (1)" for label in labels]


def test_a_report_reaches_a_pipe_while_the_input_is_still_open(miner):
    command = miner.command(*SLIDE, "--changes", "--output", "fimi")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"first\n")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.stdout.readline() == b"+ first (1)\n"


def test_a_full_disk_is_status_1(miner):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            miner.command(*SLIDE), input="a\n", stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert "No space left" in done.stderr


def all_but_one(items):
    """Every set of fewer than `items` of these labels is closed."""
    labels = [
        f"label-of-length-{number}" if number == 0 else str(number) for number in range(items)
    ]
    return "".join(" ".join(labels[:at] + labels[at + 1 :]) + "\n" for at in range(items))


@pytest.mark.parametrize("form", ["jsonl", "csv", "fimi", "spmf"])
@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_a_report_that_fails_prints_nothing(miner, kind, form):
    query = ("itemsets", "-", "--min-count", 11, "--kind", kind, "--max-patterns", 200_000)
    assert miner.run(*query, "--output", form, stdin=all_but_one(22), status=3).stdout == ""


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_a_report_too_large_for_memory_is_whole(miner, kind):
    query = ("itemsets", "-", "--min-count", 1, "--kind", kind, "--output", "fimi")

    def printed(*options, folder="temporary", largest_file=2**30):
        text = miner.run(
            *query,
            *options,
            stdin=all_but_one(19),
            env=os.environ | {"TMPDIR": folder},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2),
        ).stdout
        return text.count("\n"), hash(text)

    (miner.folder / "temporary").mkdir()
    collected = printed("--html", "page.html", "--threads", 1)
    assert collected[0] == 2**19 - 2
    assert printed() == printed("--max-patterns", 0, "--threads", 1) == collected
    assert printed(folder="missing") == printed(largest_file=2**20) == collected
    assert not list(miner.folder.glob("temporary/*"))


def test_many_rules_are_the_same_bytes_on_any_threads(miner):
    query = ("rules", "-", "--min-count", 1, "--min-confidence", 0.1, "--output", "csv")
    one, many = (lines(miner, *query, "--threads", n, stdin=all_but_one(9)) for n in (1, 0))
    assert one == many and len(set(one)) == 1 + 3**9 - 3 * 2**9 + 3


def test_a_table_of_half_a_million_ties_is_in_rank_order(miner):
    labels = [f"{number:04}" for number in range(1010)]
    query = ("itemsets", "-", "--min-count", 1, "--max-length", 2)
    rows = [row[16:] for row in lines(miner, *query, stdin=" ".join(labels))[2:]]
    assert rows == labels + [f"{a}, {b}" for a, b in itertools.combinations(labels, 2)]
