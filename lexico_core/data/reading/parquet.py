"""Parquet files."""

import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lexico_core.data.reading.frames import Column, build_frame, tidy_categories
from lexico_core.data.reading.limits import check_shape, check_unpacked_size, damaged
from lexico_core.data.reading.table import Table
from lexico_core.study import ReadOptions
from lexico_core.text import quoted

_ROW_NUMBERS = "__index_level_0__"  # what pandas calls an index without a name


def read(content: bytes, options: ReadOptions, format_name: str, usual: ReadOptions) -> Table:
    try:
        return _read(content)
    except MemoryError:  # Arrow's own is an ArrowException too
        raise
    except (pa.ArrowException, OSError, UnicodeError, json.JSONDecodeError) as error:
        raise damaged(format_name, error) from error


def _read(content: bytes) -> Table:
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
        tidy_categories(column.to_pandas().array) if name in categorical else _expanded(column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    names = ["" if name == _ROW_NUMBERS else name for name in table.column_names]
    # pandas stores an index of evenly spaced numbers as its two ends alone.
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index.get("name") is not None and str(index["name"]) not in names:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == metadata.num_rows:
                names.insert(0, str(index["name"]))
                columns.insert(0, pa.array(numbers))
    return Table(build_frame(names, columns, notes), notes=tuple(notes))


def _text_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or "string" not in str(column.type.value_type):
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(chunk).as_py() or 0 for chunk in lengths)


def _expanded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
