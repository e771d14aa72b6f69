"""Small tables for the reader's tests."""

import csv
import io

from hypothesis import settings

from livepapers.tables import read_table

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def read(text, **options):
    return read_table(text.encode(), "log.csv", **options)


def delimited(rows, separator=",", **style):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **style).writerows(rows)
    return text.getvalue()


def column(cells, separator=","):
    return read(delimited([("id", "x"), *(("a", cell) for cell in cells)], separator))
