"""CSV, TSV and their kin: finding the separator, and splitting the text into a grid."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from livepapers.errors import InputError
from livepapers.tables.cells import TEXT, Cells
from livepapers.tables.layout import MARGIN_ROWS, find_table
from livepapers.tables.numerals import looks_numeric
from livepapers.tables.table import Column, Table, check_size

# In order of preference: commas and bars turn up inside cells more often than tabs do.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_ONE_COLUMN = "\x1f"  # a separator that no text holds
_BATCH_ROWS = 500  # more would wake the garbage collector, which then takes most of the time
_MAX_LINES = 10_000_000
_LONG_LINE = 600_000
_MAX_PADDED_CELLS = 100_000_000


def read_delimited(text: str, name: str, max_rows: int | None) -> Table:
    if re.match(r"\s*(<\?xml|<!doctype|<html|<table|%PDF|\[\s*\{|\{\s*\")", text[:200], re.I):
        raise InputError(f"{name} is not a table. Save it as CSV, TSV, xlsx or Parquet.")
    if max_rows is not None and text.count("\n") > max(max_rows, _MAX_LINES):
        check_size(name, max_rows + 1, 0, max_rows)  # empty rows take memory too
    if not re.search(r"[^\s,;|]", text):
        raise InputError(f"{name} is empty.")
    first_row = 1
    if fence := re.match(r"```\w*\n", text):  # pasted from a chat or from Markdown
        text, first_row = text[fence.end() :].rstrip().removesuffix("```"), 2
    if declared := re.match(r'"?sep=([^\w"\n])"?[^\w\n]*\n', text, re.I):
        text, first_row = text[declared.end() :], first_row + 1
    head = [line[:_LONG_LINE] for line in itertools.islice(_lines(text), 2 * MARGIN_ROWS)]
    separator = declared[1] if declared else _find_separator(head)
    description = f"Text separated by {_SEPARATORS.get(separator, repr(separator))}"
    if separator == _ONE_COLUMN:
        description = "Text in one column"
        if _is_spaced(head):
            text = re.sub(r"(?m)^[#\t]+|\t$", "", re.sub(" +", "\t", text))
            separator, description = "\t", "Text separated by spaces"
    grid = _split_regular(text, separator, head, name, max_rows)
    if grid is None:
        grid = _split_ragged(_records(text, separator, name, first_row), name, max_rows)
    del text
    columns = [Column("", _trimmed(grid.pop(0))) for _ in range(len(grid))]
    return find_table(name, columns, max_rows, description, (), separator, first_row)


def _trimmed(chunks: list[Cells]) -> Cells:
    return pc.utf8_trim_whitespace(pa.concat_arrays(chunks))


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _widths(lines: list[str], separator: str) -> list[int]:
    """How many cells each record has. Records with nothing in them are left out."""
    quoted = rf'(^|[,;|\t{re.escape(separator)}]) *"[^"]*(?:""[^"]*)*"'
    text = "".join(lines)
    bare = re.sub(quoted, r"\1x", text, flags=re.M) if '"' in text else text
    return [line.count(separator) + 1 for line in bare.split("\n") if line.strip(f" \t{separator}")]


def _find_separator(head: list[str]) -> str:
    lines = [line for line in head if line.strip() and not line.startswith("# ")] or head
    scores = {}
    for separator in _SEPARATORS:
        widths = _widths(lines, separator)
        split = [width for width in widths if width > 1]
        if not split:
            continue
        usual, count = Counter(split).most_common(1)[0]
        table = widths[widths.index(usual) :]
        if widths[0] > 1 or (len(table) > 1 and len(split) > len(table) * 0.6):
            scores[separator] = len(split) + count
    best = max(scores, key=scores.__getitem__, default=_ONE_COLUMN)
    # "price" above "1,5" is one column with decimal commas, and not a title above two columns.
    if best == "," and "," not in lines[0] and all(looks_numeric(x.strip()) for x in lines[1:]):
        return _ONE_COLUMN
    return best


def _is_spaced(head: list[str]) -> bool:
    """Whether this is a matrix with spaces between its numbers, as `numpy.savetxt` writes."""
    lines = [line.strip("# \n") for line in head if line.strip()]
    rows = [line.split() for line in lines]
    return (
        len({len(row) for row in rows}) == 1
        and all(looks_numeric(cell) for row in rows[1:] for cell in row[:20])
        and not all(map(looks_numeric, lines[1:]))
    )


def _split_regular(
    text: str, separator: str, head: list[str], name: str, max_rows: int | None
) -> list[list[Cells]] | None:
    """The fast way, for text in which every line below the titles is one full row."""
    widths = [(_widths([line], separator) or [0])[0] for line in head]
    if not any(widths) or not separator.isascii() or ' "' in "".join(head):
        return None
    width = Counter(filter(None, widths)).most_common(1)[0][0]
    check_size(name, 0, width, None)
    start = widths.index(width)
    if max(widths) > width or any(line.count('"') % 2 for line in head):
        return None
    above = [next(csv.reader([line[:10_000]], delimiter=separator), []) for line in head[:start]]
    grid = [[cells] for cells in _to_columns(above, width)]
    content = pa.py_buffer(text.encode())[len("".join(head[:start]).encode()) :]
    names = [str(position) for position in range(width)]
    filled = 0
    try:
        for batch in pyarrow.csv.open_csv(
            content,
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 23, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        ):
            for chunks, cells in zip(grid, batch.columns, strict=True):
                chunks.append(cells)
            filled += max(pc.sum(pc.not_equal(c, "")).as_py() or 0 for c in batch.columns[:3])
            check_size(name, filled - 2 * MARGIN_ROWS, width, max_rows)
    except pa.ArrowInvalid:
        return None
    ends_open = text.rstrip("\n").rpartition("\n")[2].count('"') % 2
    line_count = text.count("\n") + (not text.endswith("\n"))
    return grid if sum(map(len, grid[0])) == line_count and not ends_open else None


def _records(text: str, separator: str, name: str, first_row: int) -> Iterator[list[str]]:
    consumed: list[str] = []

    def feed() -> Iterator[str]:
        for line in itertools.chain(_lines(text), ["\n"]):
            if len(line) > _LONG_LINE:
                check_size(name, 0, line.count(separator), None)
            consumed.append(line)
            yield line

    row = first_row
    try:
        for record in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            if len(consumed) > 1:  # a stray quote would swallow the rows below it
                next(csv.reader(consumed, delimiter=separator, skipinitialspace=True, strict=True))
            consumed.clear()
            yield record
            row += 1
    except csv.Error as error:
        if '"' not in consumed[0]:
            raise InputError(f"{name}, row {row} has a cell that is too long to read.") from error
        raise InputError(
            f'{name}, row {row} opens a quote (") that is not closed. Close it or remove it.'
        ) from error


def _split_ragged(
    records: Iterable[list[str]], name: str, max_rows: int | None
) -> list[list[Cells]]:
    grid: list[list[Cells]] = []
    rows = filled = 0
    records = iter(records)
    while batch := list(itertools.islice(records, _BATCH_ROWS)):
        width = max(len(grid), *map(len, batch))
        filled += sum(map(any, batch))
        check_size(name, filled - 2 * MARGIN_ROWS, width, max_rows)
        if max_rows is not None and width * (rows + len(batch)) > _MAX_PADDED_CELLS:
            raise InputError(f"{name} has more than {_MAX_PADDED_CELLS:,} cells, the limit.")
        grid += [[pa.nulls(rows, TEXT)] for _ in range(width - len(grid))]
        for chunks, cells in zip(grid, _to_columns(batch, width), strict=True):
            chunks.append(cells)
        rows += len(batch)
    return grid


def _to_columns(records: list[list[str]], width: int) -> list[Cells]:
    columns = [pa.array(cells, TEXT) for cells in itertools.zip_longest(*records)][:width]
    return columns + [pa.nulls(len(records), TEXT)] * (width - len(columns))
