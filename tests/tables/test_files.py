"""Reading a table: formats, layouts, headers, damage and limits."""

import csv
import datetime as dt
import gzip
import io
import random
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

from livepapers import InputError, tables
from livepapers.tables import Table, read_table
from livepapers.text import csv_bytes
from tests.tables.making import column, delimited, read, seeded

CLEAN = "day,bits,share\n2024-01-31,0010,0.5\n2024-02-01,NA,1250.25\n"


def workbook(**sheets):
    """Each cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for r, row in enumerate(rows, 1):
            for c, cell in enumerate(row, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(r, c, value)
                written.number_format = style or written.number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


def clean_frame():
    days = pd.to_datetime(["2024-01-31", "2024-02-01"])
    return pd.DataFrame({"day": days, "bits": ["0010", "NA"], "share": [0.5, 1250.25]})


def assert_clean(table):
    assert table.text("bits") == ["0010", "NA"]
    assert table.numbers("share").tolist() == [0.5, 1250.25]
    assert table.dates("day").tolist() == [dt.datetime(2024, 1, 31), dt.datetime(2024, 2, 1)]


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "German": "Day;Bits;Share\r\n31.01.2024;0010;0,5\r\n01.02.2024;NA;1.250,25\r\n",
    "American": 'DAY,bits_, Share \n1/31/24,="0010",50%\n2/1/24,NA,"$1,250.25"',
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in the data only": CLEAN.replace("5\n", "5,\n"),
    "padding": CLEAN.replace(",", " , ").replace(" 0010 ", ' "0010"'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Forecasts, spring\n\n" + CLEAN,
    "padded title": "Forecasts,,\nExported by,Ann,\n,,\n" + CLEAN,
    "comments": "# made today, by hand\n" + CLEAN + "# the end\n",
    "commented header": "# " + CLEAN,
    "offset": ",,,\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "units": CLEAN.replace("share\n", "share\n(UTC),,[kg]\n"),
    "one unit": CLEAN.replace("share\n", "share\n,,$\n"),
    "total and source": CLEAN + "Total,,1250.75\n\nSource: our own\n",
    "repeated header": CLEAN.replace("0.5\n", "0.5\nday,bits,share\n"),
    "fenced": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert_clean(read(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings_and_gzip_are_found_from_the_content(encoding):
    content = "name\tn\nCafé\t1\n".encode(encoding)
    assert read_table(content).text("name") == ["Café"]
    assert read_table(gzip.compress(content)).text("name") == ["Café"]


@pytest.mark.parametrize("write", ["to_csv", "to_excel", "to_parquet"])
def test_formats_are_found_from_the_content_and_not_the_name(tmp_path, write):
    getattr(clean_frame(), write)(content := io.BytesIO())
    (path := tmp_path / "misnamed.tsv").write_bytes(content.getvalue())
    assert_clean(read_table(path))
    assert read_table(path).name == "misnamed.tsv"


def test_nothing_is_skipped_without_a_notice():
    assert read(CLEAN).notices == ()
    assert read("Forecasts\n\n" + CLEAN + "Total,,3\n").notices == (
        "Skipped row 1 ('Forecasts'): above the table.",
        "Skipped row 6 ('Total'): below the table.",
    )
    assert "Row 3 ended early" in read("a,b,c\n1,2,3\n4,5\n6,7,8\n").notices[0]
    assert "Row 1 holds numbers" in read("p1,1,2\np2,3,4\n").notices[0]


def test_a_sparse_first_row_or_an_unnamed_column_does_not_move_the_header():
    assert read("a,b,c,d\nx,,,\nx,y,z,w\n").text("a") == ["x", "x"]
    assert read("a,,c\nx,y,z\nx,y,z\n").columns == ("a", "Column 2", "c")
    assert read(",value\n0,1.5\n1,2.5\n").columns == ("Column 1", "value")


def test_words_that_look_like_gaps_stay_text():
    words = ["NA", "None", "nan", "null", "", "007", "1e5", "TRUE"]
    assert column(words).text("x") == words


def test_our_own_exports_read_back():
    texts = ["=1+1", "-", "@here", "it's", "'quoted'"]
    assert read_table(csv_bytes(pd.DataFrame({"x": texts, "n": 1}))).text("x") == texts


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("x\n0010\n0001\n", ["0010", "0001"]),
        ("x\n1,5\n2,25\n", ["1,5", "2,25"]),
        ('x\nThe cat\n"Well, no"\nSo, yes\nA dog\n', ["The cat", "Well, no", "So, yes", "A dog"]),
        ("Spring report\n\nx\n1\n2\n", ["1", "2"]),
        ("Spring report\n\nx\nAnn\nBo\n", ["Ann", "Bo"]),
        ("# Source: us\nx\nAnn\n", ["Ann"]),
        ("x\n-\n1\n", ["-", "1"]),
        ("x\n\nAnn\nBo\n", ["Ann", "Bo"]),
    ],
)
def test_one_column_is_a_table(text, cells):
    assert read(text).columns == ("x",)
    assert read(text).text("x") == cells


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_wide_headerless_matrix_keeps_its_first_row(separator):
    values = np.random.default_rng(0).normal(size=(3, 2000))
    np.savetxt(content := io.BytesIO(), values, delimiter=separator)
    table = read_table(content.getvalue())
    assert np.array_equal(table.matrix(table.columns), values)
    assert table.columns[:2] == ("Column 1", "Column 2")
    assert "no header" in table.notices[0]
    assert table.preview().shape == (3, 30)


def test_the_numbered_header_that_pandas_writes_is_not_data():
    assert read("0,1,2\n0.5,0.25,1\n").matrix().tolist() == [[0.5, 0.25, 1]]
    assert read("0,1\n1,1\n").matrix().tolist() == [[0, 1], [1, 1]]


def test_a_parquet_column_of_lists_is_a_matrix():
    frame = pd.DataFrame({"e": [[1.0, 2.0], [3.0, 4.0]], "ragged": [[1.0], [2.0, 3.0]]})
    table = read_table(frame.to_parquet())
    assert table.matrix(["e"]).tolist() == [[1, 2], [3, 4]]
    assert table.preview()["e"].tolist() == ["[1.0, 2.0]", "[3.0, 4.0]"]
    with pytest.raises(InputError, match="row 2, column 'ragged'"):
        table.matrix(["ragged"])


def test_headers_match_in_any_case_and_spacing():
    table = read("Success Rate ,N\n1,2\n")
    assert table.find("missing", "success_rate", "n") == "Success Rate"
    assert table.find("missing") is None
    with pytest.raises(InputError, match=r"no column named 'trials'.*'Success Rate', 'N'"):
        table.column("trials", "tries")


def test_a_repeated_header_is_never_picked_for_the_user():
    table = read("p,p,A,a\n1,2,3,4\n")
    assert (table.find("p"), table.find("A"), table.find("a")) == (None, "A", "a")
    with pytest.raises(InputError, match="several columns named 'p'"):
        table.column("p")
    assert table.renamed({"p (2)": "p"}).numbers("p").tolist() == [2]
    assert table.renamed({"p": "p"}).column("p") == "p"


def test_messages_keep_the_files_own_row_and_header_after_renaming():
    table = read('sep=;\nTitle\n\nGuess;p\n1;"two\nlines"\n\nabout 3;4\n').renamed({"guess": "p"})
    assert table.columns == ("p", "p (unused)")
    with pytest.raises(InputError, match=r"^log\.csv, row 7, column 'Guess' is 'about 3'; it must"):
        table.numbers("p")


def test_excel_cells_read_as_excel_shows_them():
    rows = [
        ["Title"],
        [],
        ["bits", "share", "n", "day"],
        [(10, "0000"), (0.45, "0%"), 1.234, dt.datetime(2024, 1, 2)],
        [7, (45, '0"%"'), "2,5", "13/01/2024"],
    ]
    table = read_table(workbook(Notes=[["See the next sheet"]], Log=rows, Old=[["x"], [1]]))
    assert table.text("bits") == ["0010", "7"]
    assert table.numbers("share").tolist() == [0.45, 0.45]
    assert table.percent_signs("share").all()
    assert table.numbers("n").tolist() == [1.234, 2.5]
    assert table.dates("day").tolist() == [dt.datetime(2024, 1, 2), dt.datetime(2024, 1, 13)]
    assert table.place(1) == "The file, row 5"
    assert "Read the sheet 'Log' and not 'Notes', 'Old'" in table.notices[0]


def test_a_formula_that_was_never_computed_gets_a_notice():
    assert "no saved result" in read_table(workbook(Log=[["a", "b"], [1, "=A2*2"]])).notices[0]


def test_a_frame_is_a_table_without_its_empty_rows():
    assert_clean(Table.from_frame(clean_frame()))
    edited = pd.DataFrame({"x": [1.234, None, "2,5", "oops"], 7: [1, np.nan, 2, np.inf]})
    table = Table.from_frame(edited, "The editor")
    assert table.text("7") == ["1", "2", "inf"]
    for name in table.columns:
        with pytest.raises(InputError, match="The editor, row 4"):
            table.numbers(name)
    assert Table.from_frame(edited[:3]).numbers("x").tolist() == [1.234, 2.5]
    months = pd.DataFrame({"m": pd.period_range("2024-01", periods=1, freq="M")})
    assert Table.from_frame(months).dates("m")[0] == np.datetime64("2024-01-01")
    with pytest.raises(InputError, match="no rows"):
        Table.from_frame(edited[:0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b",,\n\n", "is empty"),
        (b"a,b\n", "no rows of data"),
        (b"a,b\n1,2\n1,5,2\n3,4\n", "row 3 has more cells than the header"),
        (b"a,b\n" + b"1,2\n" * 200 + b"1,5,2\n", "row 202 has more cells than the header"),
        (b'a,b\n1,"x\n2,y\n', "row 2 opens a quote"),
        (b"a,b\n" + b"1,2\n" * 200 + b'1,"x\n2,y\n', "row 202 opens a quote"),
        (b'a,b\n1,"x\n2,"y\n', "row 2 opens a quote"),
        (b'[{"a": 1}]', "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not a text file"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        (clean_frame().to_parquet()[:-20], "incomplete Parquet"),
        (workbook(Log=[["a"], [1]])[:-200], "incomplete"),
        (workbook(Log=[]), "is empty"),
        (b"1," * 30_000, "more than 20,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=f"^log.*{message}"):
        read_table(content, "log")


@pytest.mark.parametrize(
    "content",
    [
        b"Title\n\na,b\n" + b"1,2\n\n" * 300,
        b"a,b\n" + b"1,2\n1\n" * 150,
        workbook(Log=[["a"], *[[1]] * 300]),
        pd.DataFrame({"a": range(300)}).to_parquet(),
    ],
    ids=["regular", "ragged", "xlsx", "parquet"],
)
def test_the_row_limit_counts_rows_of_data_exactly(content):
    assert len(read_table(content, max_rows=300)) == len(read_table(content, max_rows=None)) == 300
    for limit in (10, 299):
        with pytest.raises(InputError, match=f"more than {limit} rows"):
            read_table(content, max_rows=limit)


def test_the_default_limit_is_a_million_rows():
    assert len(read("a,b\n" + "1,2\n" * tables.MAX_ROWS)) == 1_000_000
    with pytest.raises(InputError, match="more than 1,000,000 rows"):
        read("a,b\n" + "1,2\n" * (tables.MAX_ROWS + 1))


@seeded
@given(
    some.lists(some.text('ab,;\t"\n |é0', max_size=8).map("x{}x".format), min_size=1, max_size=6),
    some.sampled_from(",;\t"),
    some.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_survives_a_round_trip(cells, separator, quoting):
    table = read(delimited([("n", "x"), *enumerate(cells)], separator, quoting=quoting))
    assert table.text("x") == cells


@pytest.mark.parametrize("write", ["to_csv", "to_excel", "to_parquet"])
def test_a_damaged_file_raises_nothing_but_input_errors(write):
    getattr(clean_frame(), write)(whole := io.BytesIO())
    rng, refusals = random.Random(0), 0
    for _ in range(150):
        content = bytearray(whole.getvalue())
        for _ in range(rng.randint(1, 4)):
            content[rng.randrange(len(content))] = rng.choice(b'",;\n\t -.%:\xff\x001')
        try:
            table = read_table(bytes(content))
            table.preview()
            table.text("bits"), table.numbers("share"), table.dates("day")
        except InputError:
            refusals += 1
    assert 0 < refusals < 150


def test_importing_the_reader_leaves_the_heavy_libraries_alone():
    code = f"import sys; sys.path[:0] = {sys.path}; import livepapers.tables"
    check = "assert not {'pandas', 'openpyxl', 'pyarrow.parquet'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", f"{code}; {check}"], check=True)
