"""CSV and its relatives."""

import csv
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
from lexico_core.data.reading.limits import check_shape
from lexico_core.data.reading.numerals import is_number
from lexico_core.data.reading.table import ReadOptions, Table
from lexico_core.data.reading.text import GAPS, decode
from lexico_core.data.reading.wording import counted
from lexico_core.errors import InputError

_SEPARATORS = "\t;,|"  # in a tie the earlier wins: decimal commas can line up as well as separators do
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_END = "\ufffe"  # not a character, so no file has it


def read(content: bytes, options: ReadOptions, format_name: str) -> Table:
    text, encoding = decode(content, options.encoding)
    head = text[:4096]
    if len(_CONTROL.findall(head)) > 2 + len(head) / 10:
        raise InputError("The file is damaged or is not a table. Save the table as CSV or Excel.")
    if not text or text.isspace():
        raise InputError("The file is empty. Export it again.")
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
    # R writes row names in a first column that has no place in the header.
    if (
        body
        and all(len(row) == len(layout.names) + 1 and row[-1].strip() for row in body)
        and _has_row_names(body)
    ):
        layout = replace(layout, names=["", *layout.names])
    check_shape(text.count("\n") or text.count("\r"), len(layout.names))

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
    if len(rows[-1]) > 1 and any(map(is_number, rows[-1])) and len({len(row) for row in rows[1:]}) == 1:
        return " "
    raise InputError(
        "The file has only one column, or is not a table. Choose the separator, or save the table as CSV."
    )


def _has_row_names(body: list[list[str]]) -> bool:
    return len(body) > 1 and len({row[0] for row in body}) == len(body)


def _regular_columns(text: str, separator: str, layout: Layout) -> list[pa.Array]:
    """Arrow's threaded reader, which takes only rows of equal length."""
    keys = [str(position) for position in range(len(layout.names))]
    starts = (match.end() for match in _LINE.finditer(text))
    reader = csv.reader((match[0] for match in _LINE.finditer(text)), delimiter=separator)
    next(islice(reader, layout.body_start - 1, None))
    start = next(islice(starts, reader.line_num - 1, None))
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
    """Allow blank rows, spare separators and footnotes, but no row whose cells may have slipped."""
    rows = list(islice(_rows(text, separator), layout.body_start, None))
    width = len(layout.names)
    named_width = max((position for position, name in enumerate(layout.names, 1) if name), default=0)
    footer_start = len(rows)
    while footer_start > max(1, len(rows) - MOST_FOOTER_ROWS) and is_footer(
        rows[footer_start - 1], is_number("".join(rows[0][:1]))
    ):
        footer_start -= 1
    for index, row in enumerate(rows[:footer_start]):
        if (len(row) < named_width and "".join(row).strip()) or "".join(row[width:]).strip():
            if len(row) > width:
                fix = "Put quotation marks around text that contains the separator, or choose the header row."
            elif index == footer_start - 1:
                fix = "The file seems to be cut short; export or download it again."
            else:
                fix = "Correct that row, or choose another separator or header row."
            raise InputError(
                f"Row {layout.body_start + index + 1} has {counted(len(row), 'cell')}, "
                f"but the header has {width}. {fix}"
            )
    return to_columns([row[:width] for row in rows if row], width)
