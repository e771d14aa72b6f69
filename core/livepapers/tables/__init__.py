"""The one reader for CSV, TSV, Excel and Parquet tables, as people really save them."""

from livepapers import files
from livepapers.errors import InputError
from livepapers.tables.delimited import read_delimited
from livepapers.tables.parquet import read_parquet
from livepapers.tables.table import MAX_ROWS, Table

__all__ = ["FILE_TYPES", "MAX_ROWS", "Table", "read_table"]

FILE_TYPES = ("csv", "tsv", "txt", "xlsx", "parquet", "gz")
"""Extensions for an uploader. The reader itself goes by content."""


def read_table(
    source: files.Source, name: str | None = None, *, max_rows: int | None = MAX_ROWS
) -> Table:
    """Read a path or an upload. `name` is what messages call it; `max_rows=None` is no limit."""
    name = files.source_name(source, name)
    content = files.read_bytes(source, name)
    if content.startswith(b"PAR1") and b"\0" in content[:1000]:
        return read_parquet(content, name, max_rows)
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        from livepapers.tables.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(content, name, max_rows)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{name} is an old (.xls) or password-protected Excel file. "
            "Save it as .xlsx without a password, or as CSV."
        )
    return read_delimited(files.decode_text(content, name), name, max_rows)
