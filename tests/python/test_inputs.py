from datetime import date, datetime, timedelta, timezone
from random import Random

import brute_force
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse

import libminer

NAMES = [f"item{i:02}" for i in range(70)]
# More rows than one chunk of the feed or one block of a matrix holds.
IDS = [sorted(set(row)) for row in brute_force.random_rows(Random(1), range(70), rows=14_000)]
ROWS = [[NAMES[i] for i in row] for row in IDS]
CELLS = np.array([[i in row for i in range(70)] for row in IDS])
FRAME = pd.DataFrame(CELLS, columns=NAMES)
LONG = pd.DataFrame({"basket": range(len(ROWS)), "name": ROWS}).explode("name")


def content(data, window_type=libminer.ItemsetWindow, **options):
    """Everything that the window holds."""
    window = window_type()
    window.extend(data, **options)
    places = {item: window.positions_of([item]).tolist() for item in window.items()}
    return len(window), places, list(window.mine(top=30, min_length=2))


def reused_list():
    record = []
    for row in ROWS:
        record[:] = row
        yield record


NAMED = {
    "generator": lambda: (reused_list(), {}),
    "sets": lambda: (tuple(map(set, ROWS)), {}),
    "series": lambda: (pd.Series([None, *ROWS]), {}),
    "series of arrays": lambda: (pa.array(ROWS).to_pandas(), {}),
    "frame": lambda: (FRAME, {}),
    "frame of integers": lambda: (FRAME.astype(int), {}),
    "frame of mixed types": lambda: (FRAME.astype({"item03": float, "item05": "boolean"}), {}),
    "sparse frame": lambda: (FRAME.astype(pd.SparseDtype(bool, False)), {}),
    "sparse frame filled with true": lambda: (FRAME.astype(pd.SparseDtype(bool, True)), {}),
    "partly sparse frame": lambda: (FRAME.astype({"item00": pd.SparseDtype(bool, False)}), {}),
    "ragged frame": lambda: (
        pd.DataFrame([(r + [None] * 7)[:7] for r in ROWS]),
        {"format": "baskets"},
    ),
    "long frame": lambda: (LONG, {"item": "name", "group": "basket"}),
    "long categories": lambda: (LONG.astype("category"), {"item": "name", "group": "basket"}),
    "long table": lambda: (pa.table(LONG), {"item": "name", "group": "basket"}),
    "column of lists": lambda: (pa.table({"names": ROWS}), {"item": "names"}),
    "one-hot table": lambda: (pa.table(FRAME), {}),
    "C matrix": lambda: (CELLS, {"columns": NAMES}),
    "Fortran matrix": lambda: (np.asfortranarray(CELLS), {"columns": NAMES}),
    "strided matrix": lambda: (CELLS[:, ::-1], {"columns": NAMES[::-1]}),
    "CSR": lambda: (scipy.sparse.csr_array(CELLS * 3), {"columns": NAMES}),
    "CSC": lambda: (scipy.sparse.csc_matrix(CELLS), {"columns": FRAME.columns}),
    "Arrow": lambda: (pa.array(ROWS), {}),
    "Arrow slice": lambda: (pa.array([["x"], *ROWS, ["y"]])[1:-1], {}),
    "Arrow large": lambda: (pa.array([["x"], *ROWS], pa.large_list(pa.large_string()))[1:], {}),
    "Arrow lists over a slice": lambda: (
        pa.ListArray.from_arrays(pa.array(ROWS).offsets, pa.array([["x"], *ROWS]).values[1:]),
        {},
    ),
    "Arrow dictionary": lambda: (
        pa.array(ROWS, pa.list_(pa.dictionary(pa.int32(), pa.string()))),
        {},
    ),
    "lists among other rows": lambda: ([set(r) if len(r) == 2 else r for r in ROWS], {}),
    "NumPy strings among others": lambda: ([[*r[:3], *map(np.str_, r[3:])] for r in ROWS], {}),
    "Arrow nulls": lambda: (pa.array([None, *([None, *row] for row in ROWS)]), {}),
    "Arrow chunks": lambda: (pa.chunked_array([ROWS[:9], ROWS[9:]]), {}),
    "Arrow views": lambda: (pa.array(ROWS, pa.list_view(pa.large_string())), {}),
    "Arrow in pandas": lambda: (pa.array(ROWS).to_pandas(types_mapper=pd.ArrowDtype), {}),
}


@pytest.fixture(scope="module")
def expected():
    return content(ROWS)


@pytest.mark.parametrize("form", NAMED)
def test_every_form_of_records_gives_the_same_window(form, expected):
    data, options = NAMED[form]()
    assert content(data, **options) == expected


@pytest.mark.parametrize(
    ("dtype", "base"),
    [("int8", -9), ("uint16", 0), ("int32", -30), ("uint32", 2**31 - 9), ("int64", 0),
     ("int64", 2**40), ("uint64", 5), ("uint64", 2**63)],
)  # fmt: skip
def test_arrays_of_integers_keep_their_values(dtype, base):
    rows = [[base + i for i in row] for row in IDS[:500]]
    assert content(pa.array(rows, pa.large_list(pa.from_numpy_dtype(dtype)))) == content(rows)
    pairs = [row[:2] for row in rows if len(row) >= 2]
    assert content(np.array(pairs, dtype)) == content(pairs)


@pytest.mark.parametrize("size", [None, 50])
def test_arrow_strings_are_the_labels_that_python_strings_are(size):
    # The UTF-8 of "é" is the Latin-1 of "Ã©". A small window gives labels back as it goes.
    stems = ["", "é", "Ã©", "茶", "🍵", "a\0", "a" * 8, "a" * 16, "é" * 20]
    random = Random(3)
    symbols = stems + [random.choice(stems) + str(random.randrange(3000)) for _ in range(30_000)]
    mixed, plain = libminer.RepeatWindow(size), libminer.RepeatWindow(size)
    for form in (pa.array(symbols), symbols[:20], pa.array(symbols)[1:20], pa.array([""])):
        mixed.extend(form)
        plain.extend(np.array(list(form) if type(form) is list else form.to_pylist(), object))
        assert list(mixed.mine(min_count=1, max_length=2)) == list(
            plain.mine(min_count=1, max_length=2)
        )


def test_an_arrow_value_that_is_stored_as_an_integer_keeps_its_type():
    assert libminer.repeats(pa.array([date(2024, 3, 1)]), top=1)[0] == ((date(2024, 3, 1),), 1)


def test_arrow_sequences_take_one_time_a_symbol():
    window = libminer.RepeatWindow(span=2)
    window.extend(pa.array([["x"], ["a", "b"], ["c"]])[1:], [1, 2, 3])
    assert (window.position, window.items()) == (3, ["b", "c"])


def test_a_matrix_of_zeros_and_ones_is_one_hot_unless_that_is_in_doubt():
    assert content(CELLS.astype(np.uint8)) == content(CELLS) == content(IDS)
    with pytest.raises(libminer.InputError, match="format"):
        content(np.array([[0, 1]]))
    assert content(np.array([[0, 1]]), format="baskets") == content([[0, 1]])
    assert content([[0, 1]], format="onehot") == content([[1]])


def test_a_stored_zero_is_no_item():
    matrix = scipy.sparse.csr_array(([0, 2], [0, 1], [0, 2]), shape=(1, 2))
    assert content(matrix) == content([[1]])
    assert matrix.nnz == 2


def test_missing_values_are_left_out():
    assert content([["a", float("nan"), pd.NA, pd.NaT, np.float32("nan")]]) == content([["a"]])
    window = libminer.RepeatWindow(span=2)
    window.extend(["a", np.nan, "b", "c"], [1, 2, 3, 4])
    assert (window.position, window.items()) == (3, ["b", "c"])


def test_every_form_of_symbols_gives_the_same_window():
    text = "".join(Random(2).choices("acgt", k=40_000))
    stream = content(list(text), libminer.RepeatWindow)
    letters = list(text)
    for form in (text, iter(text), np.array(letters), pd.Series(letters), pa.array(letters)):
        assert content(form, libminer.RepeatWindow) == stream
    sequences = content(ROWS, libminer.RepeatWindow)
    for form in (iter(ROWS), pd.Series([None, *ROWS]), pa.array(ROWS)):
        assert content(form, libminer.RepeatWindow) == sequences
    assert content(LONG, libminer.RepeatWindow, item="name", group="basket") == sequences
    assert dict(libminer.repeats(np.array([[1, 2], [1, 2]]), top=9)) == {
        (1,): 2,
        (2,): 2,
        (1, 2): 2,
    }


def test_dates_in_an_array_stay_dates():
    days = np.array(["2024-03-01", "2024-03-01", "NaT"], "datetime64[ns]")
    assert list(libminer.repeats(days, top=1)) == [((days[0],), 2)]


@pytest.mark.parametrize("as_table", [pd.DataFrame, pa.table])
def test_a_group_enters_at_the_time_of_its_last_row(as_table):
    table = as_table({"user": list("xyxzy"), "page": list("baced"), "at": [2, 1, 9, 5, 3]})
    records = libminer.ItemsetWindow(span=5)
    records.extend(table, item="page", group="user", time="at")
    assert (records.position, records.items()) == (3, ["b", "c", "e"])
    paths = libminer.repeats(table, item="page", group="user", time="at", min_count=1, min_length=2)
    assert dict(paths) == {("a", "d"): 1, ("b", "c"): 1}
    whole = libminer.repeats(table, item="page", time="at", min_count=1, kind="maximal")
    assert list(whole) == [(tuple("abdec"), 1)]


def test_a_column_of_sequences_takes_one_time_a_row():
    window = libminer.RepeatWindow(span=2)
    frame = pd.DataFrame({"path": [["c", "d"], None, ["a"]], "at": [5, 2, 1]})
    window.extend(frame, item="path", time="at")
    assert (window.position, window.items()) == (3, ["c", "d"])


NOON = datetime(2024, 3, 1, 12)
STAMPS = [NOON + timedelta(seconds=s) for s in (0, 0.1, 60.1)]
SECONDS = [stamp.replace(tzinfo=timezone.utc).timestamp() for stamp in STAMPS]


@pytest.mark.parametrize(
    "times",
    [
        STAMPS,
        [
            STAMPS[0],
            *(datetime.fromtimestamp(s, timezone(timedelta(hours=9))) for s in SECONDS[1:]),
        ],
        SECONDS,
        np.array(STAMPS, "datetime64[ms]"),
        pd.Series(STAMPS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    ],
)
@pytest.mark.parametrize("span", [timedelta(minutes=1), 60.0, np.timedelta64(1, "m")])
def test_every_form_of_time_means_the_same(times, span):
    at_once, singly = libminer.RepeatWindow(span=span), libminer.RepeatWindow(span=span)
    at_once.extend("abc", times)
    for symbol, time in zip("abc", times, strict=True):
        singly.push(symbol, time)
    for window in (at_once, singly):
        assert (window.items(), window.now) == (["c"], STAMPS[2].replace(tzinfo=timezone.utc))
        window.advance(date(2024, 3, 2))
        assert len(window) == 0


@pytest.mark.parametrize(
    ("span", "times", "error", "message"),
    [
        (5, None, libminer.InputError, "needs one time"),
        (5, [1], libminer.InputError, "1 times for 2"),
        (5, [2, 1], ValueError, "goes back at index 1"),
        (5, [1.5, 2.5], TypeError, "timedelta"),
        (5, STAMPS[:2], TypeError, "timedelta"),
        (5.0, [1.7e12, 1.8e12], libminer.InputError, "Unix seconds"),
        (5.0, np.array(["2024", "NaT"], "datetime64[ns]"), libminer.InputError, "missing"),
        (5.0, np.array(["2024", "9999"], "datetime64[s]"), libminer.InputError, "outside"),
        (5.0, [NOON, datetime(9999, 1, 1)], libminer.InputError, "outside"),
        (5.0, ["2024-03-01", "2024-03-02"], TypeError, "parse"),
    ],
)
def test_wrong_times_are_refused_whole(span, times, error, message):
    window = libminer.ItemsetWindow(span=span)
    with pytest.raises(error, match=message):
        window.extend([["a"], ["b"]], times)
    assert window.position == 0


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        (["tea milk"], {}, TypeError, "not a string"),
        ([1, 2], {}, TypeError, "not iterable"),
        ([[["a"]]], {}, TypeError, "unhashable"),
        ({"x": ["a"]}, {}, TypeError, "give its values"),
        (LONG, {}, libminer.InputError, "`item` and `group`"),
        (FRAME * 2, {}, libminer.InputError, "one-hot"),
        (FRAME.where(FRAME), {}, libminer.InputError, "one-hot"),
        (LONG, {"item": "Name"}, libminer.InputError, "it has .'basket', 'name'"),
        (LONG, {"item": "basket", "group": "name"}, libminer.InputError, "missing value"),
        (LONG, {"group": "basket"}, libminer.OptionError, "need `item`"),
        (CELLS, {"columns": ["a"]}, libminer.InputError, "1 `columns`"),
        (pa.array([1]), {}, libminer.InputError, "lists"),
        ([[True, False], [True, True]], {}, TypeError, "one-hot"),
        ([{"a": 1, "b": 0}], {}, TypeError, "one-hot"),
        ([range(1_000_001)], {}, libminer.InputTooLarge, "1000000"),
    ],
)
def test_wrong_data_is_refused_with_its_cause(data, options, error, message):
    with pytest.raises(error, match=message):
        libminer.itemsets(data, min_count=1, **options)


def test_a_row_wider_than_a_batch_is_read_whole():
    rows = [["a"], list(map(str, range(9000))), [], ["a", "7"]]
    assert content(rows) == content(iter(rows))
    assert content(rows)[1]["7"] == [2, 4]


def test_a_label_may_empty_the_list_that_it_is_read_from():
    class Emptying:
        def __hash__(self):
            rows.clear()
            return 0

    rows = [["a"], ["b", Emptying()], *([f"item {i}"] for i in range(50))]
    assert content(rows)[0] == 2


@pytest.mark.parametrize("form", [iter, list])
def test_the_records_before_a_fault_are_taken(form):
    window = libminer.ItemsetWindow()
    with pytest.raises(TypeError):
        window.extend(form([["a"], ["b"], ["c", []], ["d"]]))
    assert (window.position, window.items()) == (2, ["a", "b"])
