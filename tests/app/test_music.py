"""Queries joined with a catalogue of melodies."""

import pytest

CATALOG = """id,title,key,melody
1,First,C,G7 Dm7 G7 | CM7 | | CM7
2,Second,Bb,Cm7 F7 | BbM7 | NC
3,Third,F#m,C#7/E# | Gb6/9
"""
QUERIES = "time,customer,id\n1,ann,1\n2,bob,2\n3,ann,2\n"
MUSIC = ["music", "-", "--catalog", "songs.csv", "--time", "time", "--item", "id"]


def closed(miner, *options, queries=QUERIES, catalog=CATALOG):
    miner.file("songs.csv", catalog)
    lines = miner.jsonl(*MUSIC, "--kind", "closed", *options, stdin=queries)
    return [(line["items"], line["count"], line["examples"]) for line in lines]


def test_a_query_adds_the_chord_sets_of_its_melody(miner):
    assert closed(miner) == [
        (["BbM7", "Cm7 F7", "NC"], 2, ["Second"]),
        (["CM7", "Dm7 G7"], 1, ["First"]),
    ]


def test_transposed_songs_share_a_progression_and_the_most_asked_for_comes_first(miner):
    assert closed(miner, "--transpose")[0] == (["IIm7 V7", "IM7"], 3, ["Second", "First"])
    [(items, _, _)] = closed(miner, "--transpose", queries="time,id\n1,3\n")
    assert items == ["I6/9", "V7/VII"]


@pytest.mark.parametrize("window", [["--window", 2], ["--span", "2s"]])
def test_examples_come_from_the_window(miner, window):
    assert closed(miner, "--transpose", *window) == [(["IIm7 V7", "IM7", "NC"], 2, ["Second"])]


def test_a_chord_set_in_a_filter_may_be_in_any_order(miner):
    assert closed(miner, "--with", "G7  Dm7") == [(["CM7", "Dm7 G7"], 1, ["First"])]


def test_other_column_names_are_given(miner):
    options = ["--catalog-id", "no", "--catalog-melody", "tags"]
    assert closed(miner, *options, catalog="No;Tags\n1;x|y\n2;y\n")[0] == (["y"], 3, ["2", "1"])


def test_an_unknown_id_is_an_error_unless_it_is_skipped(miner):
    expected = closed(miner)
    message = miner.error(1, *MUSIC, stdin=QUERIES + "4,ann,99\n")
    assert all(word in message for word in ["line 5", '"99"', "--unknown skip"])
    assert closed(miner, "--unknown", "skip", queries=QUERIES + "4,ann,99\n") == expected


@pytest.mark.parametrize("row", ["1,Again,C,F", ",Nameless,C,F", "4,Keyless,H,F"])
def test_a_faulty_song_is_refused_with_its_line(miner, row):
    miner.file("songs.csv", CATALOG + row)
    assert "songs.csv, line 5" in miner.error(1, *MUSIC, "--transpose", stdin=QUERIES)
