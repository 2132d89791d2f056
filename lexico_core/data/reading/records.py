"""Split delimited text into cells. Arrow is the one parser, for a few rows and for the whole file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from lexico_core.data.reading.limits import check_shape

_LINE_END = re.compile(rb"\r\n?|\n")
_QUOTED = rb'"(?:[^"]|"")*+"'
_END = "\ufffe"  # not a character, so no file has it


@dataclass(frozen=True)
class Records:
    """A row for each record. One with fewer cells than the widest is filled up."""

    columns: list[pa.ChunkedArray]
    widths: NDArray[np.intp]
    is_closed: bool  # False if the record after these opens a quotation that never ends

    def rows(self, start: int = 0) -> list[list[str]]:
        cells = zip(*(column[start:].to_pylist() for column in self.columns), strict=True)
        rows = (
            [cell or "" for cell in row[:width]]
            for row, width in zip(cells, self.widths[start:], strict=True)
        )
        return [row if any(row) else [] for row in rows]


def without_padding(content: bytes, separator: str) -> bytes:
    """Arrow takes a space for part of a cell, even before a quotation mark or between aligned columns."""
    mark = re.escape(separator.encode())
    if separator == " ":
        return re.sub(b"(%b)|(?<![^\r\n]) +| +(?![^ \r\n])" % _QUOTED, rb"\1", content)
    if b'"' not in content or separator.encode() + b' "' not in content:
        return content
    return re.sub(b"(?:(?<=%b)|(?<![^\r\n])) *(%b)" % (mark, _QUOTED), rb"\1", content)


def first_lines(content: bytes, count: int) -> bytes:
    ends = list(islice(_LINE_END.finditer(content), count))
    return content[: ends[-1].end()] if len(ends) == count else content


def widths_of(content: bytes, separator: str) -> NDArray[np.intp]:
    return _split(content, separator, 1, ())[2]


def read_records(content: bytes, separator: str, usual_width: int = 1, gaps: Sequence[str] = ()) -> Records:
    """Records of the usual width are read at once. The others are filled up, and then read likewise."""
    table, others, widths, is_closed = _split(content, separator, usual_width, gaps)
    if not others:
        return Records(table.columns, widths, is_closed)
    widest = max(usual_width, int(widths.max()))
    check_shape(len(widths), widest)
    filled = "\n".join(row.text + separator * (widest - row.actual_columns) for row in others)
    spare = [pa.nulls(len(table), pa.string())] * (widest - usual_width)
    both = pa.concat_tables(
        [
            pa.table([*table.columns, *spare], _keys(widest)),
            _split(filled.encode(), separator, widest, gaps)[0],
        ]
    )
    order = np.argsort(np.argsort(widths != usual_width, kind="stable"))
    return Records(both.take(order).columns, widths, is_closed)


def _split(
    content: bytes, separator: str, width: int, gaps: Sequence[str]
) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow], NDArray[np.intp], bool]:
    """The records of this width, the others, each one's width, and whether every quotation was closed."""
    others: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        others.append(row)
        return "skip"

    # The end mark comes back as a record of its own unless an open quotation swallows it.
    line_end = b"" if content.endswith((b"\n", b"\r")) else b"\n"
    content += line_end + (_END + separator * (width - 1) + "\n").encode()
    parse = partial(_parse, content, separator, width, gaps)
    try:
        table = parse(None)
    except pa.ArrowInvalid:  # Arrow numbers the records of another width only when it works on one thread
        table = parse(set_aside)
    count = len(table) + len(others) - 1
    is_closed = not (others and others[-1].number > count) and table[0][-1].as_py() == _END
    others = [row for row in others if row.number <= count]
    widths = np.full(count, width)
    widths[[row.number - 1 for row in others]] = [row.actual_columns for row in others]
    return table[: count - len(others)], others, widths, is_closed


def _parse(
    content: bytes, separator: str, width: int, gaps: Sequence[str], on_other: Callable[..., str] | None
) -> pa.Table:
    # Every block makes a chunk of every column, so wide files need large blocks.
    block_size = len(content) + 1 if on_other else max(2**22, width * 2**12)
    return pyarrow.csv.read_csv(
        pa.py_buffer(content),
        pyarrow.csv.ReadOptions(column_names=_keys(width), block_size=block_size, use_threads=not on_other),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            invalid_row_handler=on_other,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(_keys(width), pa.string()),
            null_values=gaps,
            strings_can_be_null=bool(gaps),
            check_utf8=False,
        ),
    )


def _keys(width: int) -> list[str]:
    return [str(position) for position in range(width)]
