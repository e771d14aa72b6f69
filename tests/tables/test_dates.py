"""Dates as people spell them."""

import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from livepapers import InputError
from tests.tables.making import column, seeded


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["01/02/2024", "13/02/2024"], "2024-02-01"),
        (["01/02/2024", "02/13/2024"], "2024-01-02"),
        (["01.02.2024"], "2024-02-01"),
        (["03/03/99"], "1999-03-03"),
        (["2024/2/1"], "2024-02-01"),
        (["20240201"], "2024-02-01"),
        (["1-Feb-24"], "2024-02-01"),
        (["Thursday, February 1st, 2024 at 12:05\u202fAM"], "2024-02-01T00:05"),
        (["Sept 2024"], "2024-09-01"),
        (["2024-02"], "2024-02-01"),
        (["Q2 2024"], "2024-04-01"),
        (["2024-W05"], "2024-01-29"),
        (["2024年2月1日 9:30", "2024-02-01 10:00"], "2024-02-01T09:30"),
        (["2024-02-01T00:30:00+01:00"], "2024-01-31T23:30"),
        (["2024-02-01 2:30:01.25 pm -0530", "2024-02-01"], "2024-02-01T20:00:01.25"),
    ],
)
def test_spelled_dates_have_the_right_value(cells, first):
    assert column(cells).dates("x")[0] == np.datetime64(first)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/01/2024", "01/02/2024"], "row 4.*2024-01-02 or 2024-02-01"),
        (["13/02/2024", "02/13/2024"], "row 3.*not in the order"),
        (["2024-02-28", "2024-02-30"], "row 3.*must be a date"),
        (["2024-02-01 25:00"], "row 2.*its time"),
        (["2024-02-01 10:00 EST"], "row 2.*its time"),
        (["Jan-24"], "must be a date"),
        (["T10:30"], "must be a date"),
        (["45296"], "Excel's day number"),
    ],
)
def test_an_ambiguous_or_impossible_date_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        column(cells).dates("x")


def test_thousands_of_distinct_dates_keep_their_values_and_rows():
    days = [dt.date(1990, 1, 1) + dt.timedelta(n) for n in range(9000)]
    cells = [f"{day:%d/%m/%Y}" for day in days]
    assert column(cells).dates("x").astype("datetime64[D]").tolist() == days
    with pytest.raises(InputError, match=r"row 9,?002.*must be a date"):
        column([*cells, "soon"]).dates("x")


@seeded
@given(
    some.lists(some.dates(dt.date(1970, 1, 1), dt.date(2060, 1, 1)), min_size=1, max_size=4),
    some.sampled_from(
        ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%y-%m-%d", "%d %b %Y", "%a %B %d, %Y", "%Y%m%d"]
    ),
)
def test_a_date_in_any_spelling_is_right_or_refused(days, spelling):
    try:
        read_back = column([day.strftime(spelling) for day in days]).dates("x")
        assert read_back.astype("datetime64[D]").tolist() == days
    except InputError as error:
        assert "it could be" in str(error)
        assert spelling == "%y-%m-%d" or ("/" in spelling and max(d.day for d in days) <= 12)
