"""Parquet files, whose columns come with names and types."""

import pyarrow as pa

from livepapers.errors import InputError
from livepapers.files import check_unpacked
from livepapers.tables.table import Column, Table, check_size, from_columns, plain_cells


def read_parquet(content: bytes, name: str, max_rows: int | None) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        check_size(name, file.metadata.num_rows, file.metadata.num_columns, max_rows)
        groups = [file.metadata.row_group(i) for i in range(file.metadata.num_row_groups)]
        check_unpacked(sum(group.total_byte_size for group in groups), name)
        batches, size = [], 0
        # A repeated value is stored once, so the declared size is only a floor.
        for batch in file.iter_batches(batch_size=1024):
            batches.append(batch)
            size += batch.get_total_buffer_size()
            check_unpacked(size, name)
        data = pa.Table.from_batches(batches, file.schema_arrow)
        columns = [
            Column(header.strip(), plain_cells(cells))
            for header, cells in zip(data.column_names, data.columns, strict=True)
            if not (header.startswith("__index_level_") and pa.types.is_integer(cells.type))
        ]
        for column in columns:
            column.cells.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{name} is a damaged or incomplete Parquet file.") from error
    return from_columns(name, columns, "Parquet")
