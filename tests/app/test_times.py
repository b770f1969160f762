"""How times are spelled."""

import pytest

QUERY = ["--item", "i", "--time", "t", "--every", 1, "--summary", "--separator", "|"]


def as_rows(*times):
    return "t|i\n" + "".join(f"{time}|a\n" for time in times)


def read(miner, *times, options=()):
    path = miner.file("in.csv", as_rows(*times))
    return [line["time"] for line in miner.jsonl("itemsets", path, *QUERY, *options)]


def test_the_usual_spellings_of_a_time_agree(miner):
    spellings = [
        "2024-03-21 14:05:00",
        "2024-03-21T14:05",
        "2024-03-21t14:05:00.000z",
        "2024-03-21 14:05:00,000",
        "2024-03-21 14:05:00 UTC",
        "2024-03-21T19:35:00+05:30",
        "2024-03-21 09:05:00 -0500",
        "2024-03-21 15:05:00+01",
        "2024/3/21 2:05 PM",
        "2024.03.21 14.05.00",
        "2024-03-21-14.05.00.000000",
        "20240321T140500Z",
        "20240321140500",
        "202403211405",
        "21/03/2024 14:05",
        "21.03.2024, 14:05",
        "21 Mar 2024 14:05",
        "21-MAR-24 02:05:00 pm",
        "21st March 2024 at 2:05\u202fp.m.",
        "March 21, 2024 14:05",
        "Thu, 21 Mar 2024 14:05:00 GMT",
        "Thu Mar 21 14:05:00 UTC 2024",
        "21/Mar/2024:16:05:00 +0200",
        "1711029900",
        "1711029900.0",
        "1711029900000",
        "1711029900000000",
        "1711029900000000000",
    ]
    assert read(miner, *spellings) == ["2024-03-21T14:05:00Z"] * len(spellings)


def test_a_date_is_its_midnight(miner):
    spellings = ["2024-03-01", "20240301", "1 Mar 2024", "Mar 1 2024", "2024-02-29 24:00"]
    spellings += ["2024-03-01 12:00 AM"]
    assert read(miner, *spellings) == ["2024-03-01T00:00:00Z"] * len(spellings)


def test_fractions_of_a_second_are_exact(miner):
    assert read(miner, "1396437466.94", "1396437466941", "1396437466,941001") == [
        "2014-04-02T11:17:46.940Z",
        "2014-04-02T11:17:46.941Z",
        "2014-04-02T11:17:46.941001Z",
    ]


@pytest.mark.parametrize(
    "text",
    ["soon", "09:30", "2024-02-30", "20241301", "2024-03-01 25:00", "2024-03-01 9", "1.7E+09"]
    + ["2024-03-01 09:00 EST", "2024-03-01 13:00 PM", "31/31/2024", "9" * 25, "Mar 2024"]
    + ["20240321140500123"],
)
def test_what_is_no_time_is_refused_with_its_line(miner, text):
    message = miner.error(1, "itemsets", "-", *QUERY, stdin=as_rows(text))
    assert "line 2" in message and text in message


def test_a_later_row_of_a_file_tells_the_day_from_the_month(miner):
    assert read(miner, "01/03/2024", "13/03/2024")[0] == "2024-03-01T00:00:00Z"
    assert read(miner, "01/03/2024", "03/13/2024")[0] == "2024-01-03T00:00:00Z"
    assert read(miner, "12/1/10 8:26", "12/13/10 8:26")[0] == "2010-12-01T08:26:00Z"


@pytest.mark.parametrize("dates", [("01/03/2024", "02/03/2024"), ("24-03-01", "24-03-13")])
def test_an_order_that_nothing_tells_is_asked_for(miner, dates):
    message = miner.error(1, "itemsets", miner.file("in.csv", as_rows(*dates)), *QUERY)
    assert "--date-order" in message and "line 2" in message
    order = "dmy" if "/" in dates[0] else "ymd"
    assert read(miner, *dates, options=["--date-order", order])[0] == "2024-03-01T00:00:00Z"


def test_two_orders_in_one_file_are_refused(miner):
    assert "line 3" in miner.error(
        1, "itemsets", "-", *QUERY, stdin=as_rows("13/1/2024", "1/14/2024")
    )


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds(miner):
    days = ["45352.35139", "45353"]
    assert "--time-unit" in miner.error(1, "itemsets", miner.file("in.csv", as_rows(*days)), *QUERY)
    assert read(miner, *days, options=["--time-unit", "days"])[0] == "2024-03-01T08:26:00Z"
    assert read(miner, 43200, 86400, 129600, 172800)[0] == "1970-01-01T12:00:00Z"


@pytest.mark.parametrize(
    ("dates", "strays", "options"),
    [
        (["20240301", "20240302"], ["0", "-1", "2024033", "202403031", "30240303"], []),
        (["202403010900", "202403020900"], ["0", "20240303090", "2024030309000"], []),
        (["2024-03-01", "2024-03-02"], ["0", "2024033"], []),
        (["45352", "45353"], ["0", "4535", "453540"], []),
        (["45352", "45353"], ["0", "4535", "453540"], ["--time-unit", "days"]),
    ],
)
def test_a_stray_number_among_dates_is_refused_with_its_line(miner, dates, strays, options):
    query = ["itemsets", "in.csv", *QUERY, *options]
    for stray in strays:
        miner.file("in.csv", as_rows(*dates, stray, dates[0], stray))
        assert f'line 4: "{stray}"' in miner.error(1, *query)
        miner.file("in.csv", as_rows(stray, *dates))
        assert "line 3" in miner.error(1, *query)


def test_seconds_that_look_like_dates_are_read_once_the_unit_is_given(miner):
    assert read(miner, 0, 20240301, options=["--time-unit", "s"])[1] == "1970-08-23T06:18:21Z"
