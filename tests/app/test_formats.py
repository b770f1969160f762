"""Each reader, on clean files, on files as people save them, and on broken ones."""

import gzip
import json
import random

import pytest
import reference
from reference import counts

ALL = ["--min-count", 1]
ORDERS = "order,item\n1,tea\n1,crème brûlée\n2,tea\n2,crème brûlée\n3,tea\n"
ORDERS_QUERY = ["--item", "item", "--group", "order", *ALL]
ORDERS_COUNTS = {"tea": 3, "crème brûlée": 2, "crème brûlée tea": 2}


def found(miner, command, content, *options, name="in.txt"):
    return counts(miner.jsonl(command, miner.file(name, content), *ALL, *options))


def test_words_of_any_length_survive_the_seams_between_blocks_and_reads(miner):
    rng = random.Random(1)
    words = ["".join(rng.choices("abé1", k=size)) for size in [*range(1, 20), 55, 56, 64, 200]]
    blanks = [" ", " ", "\t", "  ", " " * 70]
    records = [rng.choices(words, k=rng.randrange(6)) for _ in range(6000)]
    text = "".join(
        rng.choice(["", " "])
        + "".join(word + rng.choice(blanks) for word in record)[: rng.choice([-1, None])]
        + rng.choice(["\n", "\r\n", "\r"])
        for record in records
    )
    for command, format_name, expected in [
        ("itemsets", "words", reference.itemsets(records, 1, 2)),
        ("repeats", "sequences", reference.repeats(records, 1, 2)),
        ("repeats", "words", reference.repeats([sum(records, [])], 1, 2)),
    ]:
        query = [command, miner.file("in.txt", text), "--format", format_name, "--max-length", 2]
        lines = reference.printed(miner.jsonl(*query, *ALL), command)
        assert {line[3]: line[4] for line in lines} == expected
        size = sum(map(len if command == "repeats" else bool, records))
        assert {line[0] for line in lines} == {size}


def test_labels_are_text(miner):
    labels = "0 00 1 01 1.0 1: /1 10 99999 100000 4000000000 A a".split()
    for format_name in ["words", "baskets"]:
        text = "\n".join(labels * 2)
        assert found(miner, "itemsets", text, "--format", format_name) == dict.fromkeys(labels, 2)


def test_lines_and_characters_are_symbols(miner):
    lines = found(miner, "repeats", " a b \n\nc\r\n", "--format", "lines")
    assert lines == {"a b": 1, "c": 1, "a b c": 1}
    assert found(miner, "repeats", "é\r\né\n", "--format", "chars") == {"é": 2, "é é": 1}


def test_fasta_ignores_case_and_line_ends_but_not_records(miner):
    text = ">one\na\nC\n>two AC\nAc\n"
    assert found(miner, "repeats", text, name="in.FA") == {"A": 2, "C": 2, "A C": 2}
    assert found(miner, "repeats", text, "--with", "c", name="in.fa") == {"C": 2, "A C": 2}
    assert "line 2" in miner.error(1, "repeats", miner.file("in.fa", ">x\nAC7\n"))


def test_spmf_has_names_comments_and_separators(miner):
    text = "@CONVERTED_FROM_TEXT\n@ITEM=1=green tea\n# note\n1 2\n% note\n1\n"
    assert found(miner, "itemsets", text, "--format", "spmf") == {
        "green tea": 2,
        "2": 1,
        "2 green tea": 1,
    }
    sequences = found(miner, "repeats", "1 -1 2 -1 -2\n1 -1 -2\n", name="in.spmf")
    assert sequences == {"1": 2, "2": 1, "1 2": 1}
    assert "line 1" in miner.error(1, "repeats", "-", "--format", "spmf", stdin="1 2 -1 -2\n")


@pytest.mark.parametrize("separator", ",;\t|")
def test_baskets_skip_empty_cells_and_keep_quoted_ones(miner, separator):
    text = '"x, y"~ whole milk ~~\n~~\n"say ""hi"""~whole milk\n'.replace("~", separator)
    assert found(miner, "itemsets", text, "--format", "baskets", "--max-length", 1) == {
        "x, y": 1,
        "whole milk": 2,
        'say "hi"': 1,
    }


def test_baskets_with_two_likely_separators_are_refused(miner):
    query = ["itemsets", "-", "--format", "baskets"]
    assert "--separator" in miner.error(1, *query, stdin="a,b;c\nd;e,f\n")
    assert "a,b" in counts(miner.jsonl(*query, "--separator", ";", stdin="a,b;c\nd;e,f\n"))


def test_a_stray_separator_in_a_label_does_not_decide(miner):
    query = ["itemsets", "-", "--format", "baskets", "--min-count", 9]
    assert counts(miner.jsonl(*query, stdin="a,b\n" * 9 + "c\td\n"))["a b"] == 9
    assert counts(miner.jsonl(*query, stdin="Li, H\n" * 8 + "Li, H\td\n")) == {"Li, H": 9}
    assert "--separator" in miner.error(1, *query, stdin="Li, H\n" * 8 + "Li, H;d\n")


def test_what_may_be_a_title_above_baskets_is_asked_about(miner):
    query = ["itemsets", "-", "--format", "baskets", "--summary"]
    text = "Sales in March,\n,\n" + "a,b\n" * 30
    assert "--skip-lines 2" in miner.error(1, *query, stdin=text)
    for lines, size in [(2, 30), (0, 31)]:
        assert miner.jsonl(*query, "--skip-lines", lines, stdin=text)[0]["size"] == size
    assert miner.jsonl(*query, stdin="a\n\n" + "a,b\n" * 30)[0]["size"] == 31


SHOPPING = "whole milk,tea\nUHT milk,bun,tea\nbun\n"


@pytest.mark.parametrize(
    ("title", "baskets"),
    [
        ("Sales in March 2024\n", "tea,milk\ntea,bun\n"),
        ("Export: till 4,,\n", SHOPPING * 10),
        ("item1,item2,item3\n", SHOPPING * 10),
        ("Shop\nSales report\n", SHOPPING * 100),
        ("baskets\n", "1,2\n2,3\n" * 15),
    ],
)
def test_a_title_right_above_baskets_is_asked_about(miner, title, baskets):
    query = ["itemsets", miner.file("in.csv", title + baskets), "--format", "baskets", "--summary"]
    lines = title.count("\n")
    assert f"--skip-lines {lines} " in miner.error(1, *query)
    assert miner.jsonl(*query, "--skip-lines", lines)[0]["size"] == baskets.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "Whole Milk\ntea,bun\ntea\n",
        "saffron\n" + SHOPPING * 100,
        "Rye bread\n" + SHOPPING * 10,
        "Rye bread\n" + SHOPPING * 100 + "Rye bread,tea\n",
        "Rye bread\n" + "".join(f"{SHOPPING}Cake {number}\n" for number in range(100)),
    ],
    ids=range(5),
)
def test_a_first_basket_of_rare_items_is_no_title(miner, text):
    query = ["itemsets", miner.file("in.csv", text), "--format", "baskets", "--summary"]
    assert miner.jsonl(*query)[0]["size"] == text.count("\n")


def test_onehot_counts_a_row_of_false_cells(miner):
    text = ",tea,milk\n0,1,TRUE\n1,0,false\n,,\n2,yes,\n"
    lines = miner.jsonl("itemsets", "-", "--format", "onehot", *ALL, stdin=text)
    assert counts(lines) == {"tea": 2, "milk": 1, "milk tea": 1}
    assert lines[0]["position"] == 3
    assert '"id"' in miner.error(1, "itemsets", "-", "--format", "onehot", stdin="id,a\n7,1\n")


def test_a_table_names_each_cell_by_its_column(miner):
    text = "Survey;;\n\nday;size;colour\n2024-01-01;S;red\n2024-01-02;S;\n"
    expected = {"size=S": 2, "colour=red": 1, "colour=red size=S": 1}
    assert found(miner, "itemsets", text, "--format", "table", "--time", "day") == expected
    assert found(miner, "itemsets", text, "--format", "table")["size=S"] == 2


SAVED_AS = {
    "clean": ORDERS,
    "semicolons": ORDERS.replace(",", ";"),
    "tabs": ORDERS.replace(",", "\t"),
    "a separator line": "sep=:\n" + ORDERS.replace(",", ":"),
    "a byte-order mark and CRLF": "\ufeff" + ORDERS.replace("\n", "\r\n"),
    "a title": "Orders, March\n\n" + ORDERS.replace(",", ";"),
    "empty rows": ORDERS.replace("\n", "\n,\n\n"),
    "header case": ORDERS.replace("order,item", "Order , ITEM"),
    "padding": ORDERS.replace(",", " ,\u00a0"),
    "quotes": '"' + ORDERS.replace(",", '","').replace("\n", '"\n"')[:-1],
    "no last line end": ORDERS[:-1],
    "joined files": ORDERS.replace("3,", "order,item\n3,"),
    "sorted by item": "order,item\n1,crème brûlée\n2,crème brûlée\n1,tea\n2,tea\n3,tea\n",
    "gzip": gzip.compress(ORDERS.encode()),
    "two gzip members": gzip.compress(ORDERS[:20].encode()) + gzip.compress(ORDERS[20:].encode()),
    "JSON Lines": "\n".join(
        json.dumps({"x": {"item": 0}, "Item": row[2:], "order": int(row[0])})
        for row in ORDERS.splitlines()[1:]
    ),
    "JSON arrays": '{"order":1,"item":["tea","crème brûlée"]}\n\n{"order":2,"item":null}\n'
    '{"order":"2","item":["tea","crème brûlée"]}\n{"order":3,"item":"tea"}\n{}',
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_gives_one_answer_however_it_was_saved(miner, way):
    path = miner.file("in.csv", SAVED_AS[way])
    assert counts(miner.jsonl("itemsets", path, *ORDERS_QUERY)) == ORDERS_COUNTS
    if way != "sorted by item":
        piped = miner.jsonl("itemsets", "-", *ORDERS_QUERY, stdin=SAVED_AS[way])
        assert counts(piped) == ORDERS_COUNTS


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(miner, encoding):
    query = ["itemsets", miner.file("in.csv", ORDERS.encode(encoding)), *ORDERS_QUERY]
    assert "--encoding" in miner.error(1, *query)
    assert counts(miner.jsonl(*query, "--encoding", encoding)) == ORDERS_COUNTS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("order,product\n1,tea\n", ["line 1", '"item"', "order,product"]),
        (",,\n" * 200 + "order,product\n", ["line 1"]),
        ("\n" * 200 + "order,product\n", ["line 1", "header"]),
        ("order,item,item\n1,a,b\n", ["line 1", "two columns"]),
        ("order,item\n1,a\n2,b,c\n", ["line 3", "3 cells"]),
        ('order,item\n1,"a\nb"\n2,"c\n3,d\n', ["line 4", "quote"]),
        ("order,item\n" + "1,a\n" * 50_000 + "2,b,c\n", ["line 50002"]),
        ('{"order":1,"item":"a"}\n{"order":2,"item":\n', ["line 2", "JSON"]),
        ('{"order":1,"item":"a"}{"order":2,"item":"b"}\n', ["line 1", "follows"]),
        ('{"order":1,"item":{"id":1}}\n', ["line 1", "object"]),
        ('{"order":1,"product":"a"}\n', ['"item"', "product"]),
        ('[{"order":1,"item":"a"}]\n', ["line 1", "JSON Lines"]),
        (gzip.compress(ORDERS.encode())[:-5], ["cut short"]),
        (gzip.compress(ORDERS.encode())[:-8] + bytes(8), ["damaged"]),
    ],
    ids=range(14),
)
def test_a_broken_file_is_refused_with_its_name_line_and_cause(miner, content, words):
    done = miner.run("itemsets", miner.file("in.csv", content), *ORDERS_QUERY, status=1)
    assert done.stdout == ""
    assert all(word in done.stderr for word in ["in.csv", *words]), done.stderr


def test_a_csv_file_of_unstated_shape_shows_its_first_row_and_the_choices(miner):
    message = miner.error(2, "itemsets", miner.file("in.csv.gz", gzip.compress(ORDERS.encode())))
    assert all(word in message for word in ["order,item", "--item", "baskets", "onehot", "table"])


def test_a_message_shows_a_terminal_escape_as_text(miner):
    assert "\x1b" not in miner.error(1, "itemsets", "-", "--item", "x", stdin="a\x1b[2J,b\n")


def test_a_line_or_a_record_past_its_limit_is_refused(miner):
    assert "16 MiB" in miner.error(3, "itemsets", "-", stdin="a" * (17 << 20))
    wide = "a\n" + "b " * 1_000_001
    assert "line 2" in miner.error(3, "itemsets", "-", stdin=wide)
    assert "line 2" in miner.error(
        3, "itemsets", "-", "--format", "baskets", stdin=wide.replace(" ", ",")
    )


def test_a_stream_of_symbols_may_run_on_one_line(miner):
    [line] = miner.jsonl("repeats", "-", "--window", 2, "--summary", stdin="abcdefgh " * 2_000_000)
    assert line["position"] == 2_000_000


def test_a_group_is_too_wide_only_by_its_distinct_items(miner):
    text = "order,item\n" + "1,a\n" * 1_000_001
    assert counts(miner.jsonl("itemsets", "-", *ORDERS_QUERY, stdin=text)) == {"a": 1}


@pytest.mark.parametrize(
    "options", [[], ["--item", "a"], ["--format", "table"], ["--format", "baskets"]]
)
def test_an_empty_input_is_an_empty_window(miner, options):
    [line] = miner.jsonl("itemsets", "-", "--summary", *options)
    assert (line["position"], line["patterns"]) == (0, 0)


TABLE = "color,size,shape\nred,S,o\nred,M,o\n"


@pytest.mark.parametrize(
    "title", ["Report:,Sales,\n,,\n", "Report:,Sales\n\n", "Sales\n", ",,Sales\n", "A,,B\nC\n\n"]
)
def test_a_title_is_not_a_tables_header(miner, title):
    clean = found(miner, "itemsets", TABLE, "--format", "table")
    assert found(miner, "itemsets", title + TABLE, "--format", "table") == clean


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("color,size\nred,S\nred,M,\nblue,L,big\n", 4),
        ("color\nred\nblue,big\nred\n", 3),
        ("color,size\n\nred,S,x\nred,M,y\n", 3),
        ("Report:,Sales,\n" + TABLE, 2),
        ("Report:,Sales,March\n,,\n" + TABLE, 3),
    ],
)
def test_a_table_whose_header_is_unsure_is_refused(miner, text, line):
    query = ["itemsets", "-", "--format", "table"]
    message = miner.error(1, *query, stdin=text)
    assert f"line {line}" in message and f"--skip-lines {line - 1}" in message
    if text.endswith(TABLE):
        assert counts(miner.jsonl(*query, "--skip-lines", line - 1, stdin=text))["color=red"] == 2


def test_an_empty_row_below_a_header_does_not_make_it_a_title(miner):
    text = TABLE.replace("shape\n", "shape\n,,\n")
    assert found(miner, "itemsets", text, "--format", "table")["color=red"] == 2


def test_a_title_that_holds_a_columns_name_is_not_the_header(miner):
    rows, query = "Order,Product\n1,tea\n2,jam\n", ["itemsets", "-", "--item", "product"]
    for title in ["Product,Top sellers\n\n", "Product;Top sellers\n\n", "Product\n"]:
        assert counts(miner.jsonl(*query, stdin=title + rows)) == {"tea": 1, "jam": 1}
    for title in ["Product,Top sellers\n", "Top sellers,Product\n\n"]:
        lines = title.count("\n")
        assert f"--skip-lines {lines}" in miner.error(1, *query, stdin=title + rows)
        assert len(miner.jsonl(*query, "--skip-lines", lines, stdin=title + rows)) == 2


def test_a_row_like_the_header_is_dropped_only_where_it_cannot_be_data(miner):
    table = ["itemsets", "-", "--format", "table"]
    assert "line 2" in miner.error(1, *table, stdin="a,b\na,b\na,b\na,c\n")
    assert "line 3" in miner.error(1, *table, stdin="a,b\na,1\na,b\n")
    assert "line 3" in miner.error(1, "repeats", "-", "--item", "page", stdin="page\nhome\n" * 2)
    assert found(miner, "itemsets", "page\np1\n" * 2, "--item", "page") == {"p1": 2}
    assert found(miner, "itemsets", "Word\nthe\nword\n", "--item", "word") == {"the": 1, "word": 1}
    assert found(miner, "itemsets", "a,b\nx,1\nA,B\nx,1\n", "--item", "a") == {"x": 2}
    assert found(miner, "itemsets", "a,b\nx,1\n" * 2, "--format", "table")["a=x"] == 2
    assert found(miner, "itemsets", "a,b\nyes,no\n" * 2, "--format", "onehot") == {"a": 2}


def test_a_quoted_row_of_megabytes_is_read_and_a_longer_one_refused(miner):
    query = ["--format", "baskets", "--skip-lines", 0, "--separator", ",", "--summary"]
    rest = "a,b\n" * 2_500_000
    fits = miner.file("in.csv", "a\n" * 100 + '"a",' + "b" * 9_000_000 + "\n" + rest)
    assert miner.jsonl("itemsets", fits, *query)[0]["size"] == 2_500_101
    unclosed = miner.file("in.csv", "a\n" * 100 + '"' + rest * 2)
    assert "line 101" in miner.error(3, "itemsets", unclosed, *query)


def test_a_blank_is_an_item_of_chars(miner):
    query = ["repeats", "ab ab", "--format", "chars", "--max-length", 2]
    assert found(miner, *query, "--without", " ") == {"a": 2, "b": 2, "a b": 2}
    assert found(miner, *query, "--with", " ") == {" ": 1, "b  ": 1, "  a": 1}
    assert "one character" in miner.error(2, "repeats", "-", "--format", "chars", "--without", "ab")


@pytest.mark.parametrize(
    "options", ["itemsets", "itemsets --format baskets", "repeats --format chars --max-length 2"]
)
def test_joined_files_lose_each_byte_order_mark(miner, options):
    command, *options = options.split()
    clean = found(miner, command, "a b\n" * 70_000, *options)
    assert found(miner, command, "\ufeffa b\n" * 70_000, *options) == clean


@pytest.mark.parametrize(("header", "prefix"), [(",0,1,2", ""), ("id,item1,item2,item3", "T")])
def test_a_column_of_ids_before_baskets_is_asked_about(miner, header, prefix):
    baskets = [("milk,tea,jam", "tea,,", "milk,bread,")[index % 3] for index in range(300)]
    rows = [f"{prefix}{index},{basket}" for index, basket in enumerate(baskets)]
    query = ("itemsets", "-", "--format", "baskets", "--min-count", 1)
    text = "\n".join([header, *rows])
    assert "--skip-columns 1" in miner.error(1, *query, stdin=text)
    assert "--skip-lines 1" in miner.error(1, *query, "--skip-columns", 1, stdin=text)
    clean = miner.jsonl(*query, stdin="\n".join(baskets))
    assert miner.jsonl(*query, "--skip-columns", 1, "--skip-lines", 1, stdin=text) == clean
    kept = miner.jsonl(*query, "--skip-columns", 0, "--max-length", 1, stdin="\n".join(rows))
    assert len(kept) == 304


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", "milk\nsalt; coarse\nmilk\ntea\n"), ("a.tsv", "Smith, John\nDoe, Ann\n")],
)
def test_punctuation_in_labels_does_not_overrule_a_files_name(miner, name, text):
    path = miner.file(name, text)
    assert "--separator" in miner.error(1, "itemsets", path, "--format", "baskets")


def test_the_one_column_of_a_tsv_file_may_hold_commas(miner):
    path = miner.file("a.tsv", "name\nSmith, John\nDoe, Ann\nSmith, John\n")
    found = miner.jsonl("itemsets", path, "--item", "name", "--min-count", 2)
    assert [each["items"] for each in found] == [["Smith, John"]]


@pytest.mark.parametrize(
    ("command", "text", "advice"),
    [
        ("itemsets", "whole milk,tea\ntea,jam\n", "--format baskets"),
        ("itemsets", '{"item":"tea"}\n', "--item FIELD"),
        ("repeats", ">one\nACGT\n", "--format fasta"),
    ],
)
def test_text_that_hardly_is_words_gets_a_note(miner, command, text, advice):
    assert advice in miner.run(command, "-", stdin=text).stderr
    assert miner.run(command, "-", "--format", "words", stdin=text).stderr == ""
    assert miner.run(command, "-", stdin="well, tea\nyes, jam\n").stderr == ""
