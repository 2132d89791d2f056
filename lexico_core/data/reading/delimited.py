"""CSV and its relatives."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lexico_core.data.reading.grid import MOST_FOOTER_ROWS, grid_to_table, has_value
from lexico_core.data.reading.layout import TOP_ROWS, Layout, find_layout, is_footer
from lexico_core.data.reading.limits import EMPTY_FILE, check_shape
from lexico_core.data.reading.numerals import is_number
from lexico_core.data.reading.records import Records, first_lines, read_records, widths_of, without_padding
from lexico_core.data.reading.table import Table
from lexico_core.data.reading.text import GAPS, as_utf8
from lexico_core.errors import InputError
from lexico_core.study import ReadOptions
from lexico_core.text import counted

_SEPARATORS = "\t;,|"  # in a tie the earlier wins: decimal commas can line up as well as separators do
_LINES_IN_A_ROW = 3  # room for line breaks inside the top rows' cells


def read(content: bytes, options: ReadOptions, format_name: str, usual: ReadOptions) -> Table:
    notes: list[str] = []
    content, encoding, words = as_utf8(content, options.encoding, usual.encoding, notes)
    if not content or content.isspace():
        raise InputError(EMPTY_FILE)
    separator = options.separator or _find_separator(first_lines(content, TOP_ROWS))
    content = without_padding(content, separator)
    top = _top_rows(content, separator, TOP_ROWS + (options.header_row or 0))
    layout = find_layout(top, options.header_row, notes)
    body = [row for row in top[layout.body_start :] if any(row)]
    if _has_row_names(content, body, len(layout.names)):
        layout = replace(layout, names=["", *layout.names])
    usual_width = _commonest_width(body) or len(layout.names)
    check_shape(content.count(b"\n") or content.count(b"\r"), max(usual_width, len(layout.names)))

    records = _closed(read_records(content, separator, usual_width, GAPS))
    columns = _body(records, layout, bool(body) and is_number(body[0][0]))
    table = grid_to_table(layout.names, columns, notes, options.decimal, usual.decimal, separator)
    return replace(
        table,
        format="TSV" if separator == "\t" else format_name,
        options=ReadOptions(None, layout.header_row, separator, table.options.decimal, encoding),
        first_rows=layout.first_rows,
        accented_words=words,
    )


def _closed(records: Records) -> Records:
    if not records.is_closed:
        raise InputError(
            f"Row {len(records.widths) + 1} opens a quotation mark that is never closed. "
            "Correct that row, or export the file again if it was cut short."
        )
    return records


def _top_rows(content: bytes, separator: str, count: int) -> list[list[str]]:
    head = first_lines(content, count)
    if b'"' in head:
        head = first_lines(content, _LINES_IN_A_ROW * count)
    width = int(np.bincount(widths_of(head, separator), minlength=2)[1:].argmax()) + 1
    check_shape(0, width)
    records = read_records(head, separator, width)
    if len(head) == len(content) or len(records.widths) < 2:
        records = _closed(read_records(content, separator, width))
    top = Records([column[:count] for column in records.columns], records.widths[:count], True)
    return [[cell.lstrip(" ") for cell in row] for row in top.rows()]


def _commonest_width(rows: list[list[str]]) -> int:
    return max(Counter(map(len, rows)).items(), key=lambda entry: entry[1], default=(0, 0))[0]


def _find_separator(head: bytes) -> str:
    if declared := re.match(rb'(?i)"?sep=([^\r\n"\x80-\xff])', head):
        return declared[1].decode()
    agreement = {
        separator: np.bincount(widths_of(without_padding(head, separator), separator))[2:].max(initial=0)
        for separator in _SEPARATORS
    }
    best = max(agreement, key=agreement.__getitem__)
    if agreement[best]:
        return best
    rows = [row for row in _top_rows(without_padding(head, " "), " ", TOP_ROWS) if row]
    if rows and len(rows[-1]) > 1 and any(map(is_number, rows[-1])) and len(set(map(len, rows[1:]))) == 1:
        return " "
    raise InputError(
        "The file has only one column, or is not a table. Choose the separator, or save the table as CSV."
    )


def _has_row_names(content: bytes, body: list[list[str]], width: int) -> bool:
    """R quotes the header, and leaves no place in it for a first column of distinct row names."""
    if not body or any(len(row) != width + 1 for row in body) or not any(row[-1].strip() for row in body):
        return False
    return content.startswith(b'"') and len({row[0] for row in body}) == len(body)


def _body(records: Records, layout: Layout, first_column_is_numeric: bool) -> list[pa.ChunkedArray]:
    """Allow blank rows, footnotes and spare separators, but no row whose cells may have slipped."""
    start, width, end = layout.body_start, len(layout.names), len(records.widths)
    named_width = max((position for position, name in enumerate(layout.names, 1) if name), default=0)
    is_long = np.zeros(end, dtype=bool)
    for column in records.columns[width:]:
        is_long |= has_value(column)
    slipped = np.flatnonzero(is_long | (records.widths < named_width))
    if len(slipped := slipped[slipped >= start]):
        for row in records.rows(max(start, end - MOST_FOOTER_ROWS))[::-1]:
            if not is_footer(row, first_column_is_numeric):
                break
            end -= 1
        slipped = slipped[slipped < end]
        slipped = slipped[np.logical_or.reduce([has_value(cells.take(slipped)) for cells in records.columns])]
    if len(slipped):
        first = int(slipped[0])
        if is_long[first]:
            fix = "Put quotation marks around text that contains the separator, or choose the header row."
        else:
            fix = (
                "The file seems cut short; export it again."
                if first == end - 1
                else "Fill in or remove that row."
            )
        cells = counted(int(records.widths[first]), "cell")
        raise InputError(f"Row {first + 1} has {cells}, but the header has {width}. {fix}")
    columns = [column[start:] for column in records.columns[:width]]
    return columns + [pa.nulls(len(columns[0]), pa.string())] * (width - len(columns))
