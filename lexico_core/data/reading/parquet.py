"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lexico_core.data.reading.frames import Column, build_frame
from lexico_core.data.reading.limits import check_shape, check_unpacked_size
from lexico_core.data.reading.table import ReadOptions, Table
from lexico_core.text import quoted

_ROW_NUMBERS = "__index_level_0__"  # what pandas calls an index without a name


def read(content: bytes, options: ReadOptions, format_name: str) -> Table:
    file = pq.ParquetFile(pa.BufferReader(content))
    metadata = file.metadata
    check_shape(metadata.num_rows, metadata.num_columns)
    check_unpacked_size(
        sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    )

    fields = list(file.schema_arrow)
    unusable = [
        field.name for field in fields if pa.types.is_nested(field.type) or "binary" in str(field.type)
    ]
    notes = [f"Skipped columns that hold lists or raw bytes: {quoted(unusable)}."] if unusable else []
    names = [field.name for field in fields if field.name not in unusable]
    categorical = {field.name for field in fields if pa.types.is_dictionary(field.type)}
    # Text is stored once per distinct value; keep it that way until its full size is known.
    plain = [name for name in names if name not in categorical]
    table = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=plain).read(names)
    check_unpacked_size(sum(map(_text_bytes, table.columns)))

    columns: list[Column] = [
        column.to_pandas().array if name in categorical else _expanded(column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    names = ["" if name == _ROW_NUMBERS else name for name in table.column_names]
    return Table(build_frame(names, columns, notes), notes=tuple(notes))


def _text_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or "string" not in str(column.type.value_type):
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(chunk).as_py() or 0 for chunk in lengths)


def _expanded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
