"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv

from lexico_core.data.reading.grid import MOST_FOOTER_ROWS, grid_to_frame, to_columns
from lexico_core.data.reading.layout import TOP_ROWS, Layout, find_layout, is_footer
from lexico_core.data.reading.limits import EMPTY_FILE, check_shape
from lexico_core.data.reading.numerals import is_number
from lexico_core.data.reading.table import ReadOptions, Table
from lexico_core.data.reading.text import GAPS, decode
from lexico_core.errors import InputError
from lexico_core.text import counted

_SEPARATORS = "\t;,|"  # in a tie the earlier wins: decimal commas can line up as well as separators do
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_TAIL_LENGTH = 10_000
_END = "\ufffe"  # not a character, so no file has it


def read(content: bytes, options: ReadOptions, format_name: str) -> Table:
    text, encoding = decode(content, options.encoding)
    if not text or text.isspace():
        raise InputError(EMPTY_FILE)
    notes = []
    if encoding == "cp1252" and options.encoding is None:
        notes.append(
            "The text was read as Western European Windows. If letters look wrong, choose the encoding."
        )
    separator = options.separator or _find_separator(text)
    top = list(islice(_rows(text, separator), TOP_ROWS + (options.header_row or 0)))
    check_shape(0, max(map(len, top)))
    layout = find_layout(top, options.header_row, notes)
    body = [row for row in top[layout.body_start :] if any(row)]
    if _has_row_names(text, body, len(layout.names)):
        layout = replace(layout, names=["", *layout.names])
    check_shape(text.count("\n") or text.count("\r"), len(layout.names))
    if body:
        text = _with_even_footer(text, separator, len(layout.names), is_number(body[0][0]))

    columns = None
    if separator != " " and text.count('"') % 2 == 0 and f'{separator} "' not in text:
        with suppress(pa.ArrowInvalid):
            columns = _regular_columns(text, separator, layout)
    columns = columns or _irregular_columns(text, separator, layout)
    frame, decimal = grid_to_frame(layout.names, columns, notes, options.decimal, separator)
    return Table(
        frame,
        format="TSV" if separator == "\t" else format_name,
        options=ReadOptions(None, layout.header_row, separator, decimal, encoding),
        first_rows=layout.first_rows,
        notes=tuple(notes),
    )


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = (match[0] for match in _LINE.finditer(text))
    if separator == " ":
        lines = (line.strip() for line in lines)
    count = 0
    # The end mark comes back as a row of its own unless an open quotation swallows it.
    with suppress(csv.Error):
        for row in csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True):
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            count += 1
            yield row
    raise InputError(
        f"Row {count + 1} opens a quotation mark that is never closed, or has an overlong cell. "
        "Correct that row, or export the file again if it was cut short."
    )


def _find_separator(text: str) -> str:
    if declared := re.match(r'(?i)"?sep=([^\r\n"])', text):
        return declared[1]
    agreement, failure = {}, None
    for separator in _SEPARATORS:
        widths: Counter[int] = Counter()
        try:
            widths.update(len(row) for row in islice(_rows(text, separator), TOP_ROWS) if len(row) > 1)
        except InputError as error:  # expected of a wrong separator
            failure = error
        agreement[separator] = max(widths.values(), default=0)
    best = max(agreement, key=agreement.__getitem__)
    if agreement[best]:
        return best
    if failure:
        raise failure
    rows = [row for row in islice(_rows(text, " "), TOP_ROWS) if row]
    if (
        rows
        and len(rows[-1]) > 1
        and any(map(is_number, rows[-1]))
        and len({len(row) for row in rows[1:]}) == 1
    ):
        return " "
    raise InputError(
        "The file has only one column, or is not a table. Choose the separator, or save the table as CSV."
    )


def _has_row_names(text: str, body: list[list[str]], width: int) -> bool:
    """R quotes the header, and leaves no place in it for a first column of distinct row names."""
    if not body or any(len(row) != width + 1 for row in body) or not any(row[-1].strip() for row in body):
        return False
    return text.startswith('"') and len({row[0] for row in body}) == len(body)


def _with_even_footer(text: str, separator: str, width: int, first_column_is_numeric: bool) -> str:
    """Give footnotes as many cells as the header has, so that they do not pass for broken rows."""
    tail = list(_LINE.finditer(text, max(0, len(text) - _TAIL_LENGTH)))[1:]
    footer: list[list[str]] = []
    for line in tail[::-1][:MOST_FOOTER_ROWS]:
        row = next(csv.reader([line[0]], delimiter=separator))
        if line[0].count('"') % 2 or not is_footer(row, first_column_is_numeric):
            break
        footer.append(row)
    if not any(footer):
        return text
    even = io.StringIO()
    csv.writer(even, delimiter=separator).writerows(
        (row + [""] * width)[:width] for row in footer[::-1] if row
    )
    return text[: tail[-len(footer)].start()] + even.getvalue()


def _regular_columns(text: str, separator: str, layout: Layout) -> list[pa.Array]:
    """Arrow's threaded reader, which takes only rows of equal length."""
    keys = [str(position) for position in range(len(layout.names))]
    lines = _LINE.finditer(text)
    list(islice(csv.reader((line[0] for line in lines), delimiter=separator), layout.body_start))
    start = next((line.start() for line in lines), len(text))
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text.encode())[len(text[:start].encode()) :],
        # Every block makes a chunk of every column, so wide files need large blocks.
        pyarrow.csv.ReadOptions(column_names=keys, block_size=max(2**23, len(keys) * 2**12)),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values='"' in text),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(keys, pa.string()),
            null_values=GAPS,
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return list(table.columns)


def _irregular_columns(text: str, separator: str, layout: Layout) -> list[pa.Array]:
    """Allow blank rows and spare separators, but no row whose cells may have slipped."""
    rows = list(islice(_rows(text, separator), layout.body_start, None))
    width = len(layout.names)
    named_width = max((position for position, name in enumerate(layout.names, 1) if name), default=0)
    for number, row in enumerate(rows, layout.body_start + 1):
        if "".join(row[width:]).strip():
            fix = "Put quotation marks around text that contains the separator, or choose the header row."
        elif len(row) < named_width and "".join(row).strip():
            is_last = number == layout.body_start + len(rows)
            fix = "The file seems cut short; export it again." if is_last else "Fill in or remove that row."
        else:
            continue
        raise InputError(f"Row {number} has {counted(len(row), 'cell')}, but the header has {width}. {fix}")
    return to_columns([row[:width] for row in rows if row], width)
