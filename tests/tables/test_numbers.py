"""Numbers as people spell them, and blanks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from livepapers import InputError
from tests.tables.making import column, read, seeded


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1.234", "2"], ",", [1.234, 2]),
        (["1.234", "0.5"], ";", [1.234, 0.5]),
        (["1.234", "0,5"], ";", [1234, 0.5]),
        (["1.234", "1.234.567"], ";", [1234, 1234567]),
        (["1,234", "0.5"], ",", [1234, 0.5]),
        (["1,234", "0,125"], ",", [1.234, 0.125]),
        (["1,234", "1,200", "950"], ",", [1234, 1200, 950]),
        (["1 234,5", "1\u202f000", "1'000"], ";", [1234.5, 1000, 1000]),
        (["12,34,567", "−2", "(3)", "4-", "+.5"], ",", [1234567, -2, -3, -4, 0.5]),
        (["1,5E-3", "5 €", "１２"], ";", [0.0015, 5, 12]),
        (["45%", "4.1 %", "1e1%", "0.3"], ",", [0.45, 0.041, 0.1, 0.3]),
        (["TRUE", "false"], ",", [1, 0]),
    ],
)
def test_spelled_numbers_have_the_right_value(cells, separator, values):
    table = column(cells, separator)
    assert table.numbers("x").tolist() == values
    assert table.percent_signs("x").tolist() == [cell.endswith("%") for cell in cells]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1.234", "7"], ";"),
        (["1,234", "7"], ";"),
        (["1,234"], ","),
        (["1.234", "0,5", "0.5"], ";"),
    ],
)
def test_an_ambiguous_number_is_refused(cells, separator):
    with pytest.raises(InputError, match=rf"row 2, column 'x' is '{cells[0]}'.*or thousands"):
        column(cells, separator).numbers("x")


def test_another_column_can_settle_a_number_and_the_reader_says_so():
    table = read("p;n\n0,5;1.234\n")
    assert table.numbers("n").tolist() == [1234]
    assert "comma is read as the decimal mark" in table.notices[0]


@pytest.mark.parametrize(
    "cell", ["abc", "inf", "1e999", "1,2,3", "1 2", "%", "0x10", "1_000", "--1", "#DIV/0!", "true"]
)
def test_what_is_not_a_finite_number_is_refused_even_where_blanks_may_be(cell):
    with pytest.raises(InputError, match="row 4, column 'x' is"):
        column(["1", "1", cell]).numbers("x", blank_ok=True)


def test_blanks_are_refused_unless_allowed():
    table = column(["1", "", "NA", "nan"])
    assert np.array_equal(table.numbers("x", blank_ok=True), [1, *[np.nan] * 3], equal_nan=True)
    with pytest.raises(InputError, match="row 3, column 'x' is blank"):
        table.numbers("x")
    assert np.isnat(column(["2024-01-01", "NA"]).dates("x", blank_ok=True)).tolist() == [0, 1]


@seeded
@given(
    some.lists(some.integers(-(10**11), 10**11), min_size=1, max_size=6),
    some.sampled_from([(".", ","), (",", "."), (",", " "), (".", "'"), (".", ""), (",", "")]),
    some.sampled_from([0, 1, 2, 3, 4]),
    some.sampled_from(",;\t"),
)
def test_a_number_in_any_locale_is_right_or_refused(digits, marks, places, separator):
    values = [number / 10**places for number in digits]
    cells = [f"{v:,.{places}f}".translate({46: marks[0], 44: marks[1]}) for v in values]
    if marks == (",", ".") and places == 0 and separator != ";":
        return  # 1.234 there is the ordinary decimal number
    try:
        assert column(cells, separator).numbers("x").tolist() == values
    except InputError as error:
        assert places in (0, 3)
        assert "decimals or thousands" in str(error)
