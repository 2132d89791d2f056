"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lexico_core.data.reading.formats import ZIP_ERRORS
from lexico_core.data.reading.grid import grid_to_table, to_columns
from lexico_core.data.reading.layout import TOP_ROWS, Layout, find_layout
from lexico_core.data.reading.limits import check_shape, damaged
from lexico_core.data.reading.numerals import is_number
from lexico_core.data.reading.packages import Extras, excel_extras, opendocument_extras
from lexico_core.data.reading.serials import SERIALS, date_of_serial
from lexico_core.data.reading.table import Table
from lexico_core.errors import InputError
from lexico_core.study import ReadOptions
from lexico_core.text import counted, quote, quoted

Cells = list[list[Any]]

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_PROTECTED = "The workbook is protected by a password. Save a copy without one."
_FAR_OFF = 20  # empty rows or columns, beyond which a lone cell is not part of the table


class _Percentage(float):
    """A hundred times what the cell holds."""


def read(content: bytes, options: ReadOptions, format_name: str, usual: ReadOptions) -> Table:
    if _ENCRYPTED_STREAM in content:
        raise InputError(_PROTECTED)
    notes: list[str] = []
    try:
        sheet, names, extras = _opened(content, options, format_name, notes)
    except InputError:
        raise
    except PasswordError as error:
        raise InputError(_PROTECTED) from error
    except (CalamineError, KeyError, ElementTree.ParseError, expat.ExpatError, *ZIP_ERRORS) as error:
        raise damaged(format_name, error) from error
    cells, sheet_name = _without_strays(_cells(sheet), notes), sheet.name
    del sheet  # it is as large as the cells
    for row, column in () if options.as_stored else extras.percentages:
        if row < len(cells) and column < len(cells[row]):
            cells[row][column] = _as_percentage(cells[row][column])

    top = [list(map(_as_text, row)) for row in cells[: TOP_ROWS + (options.header_row or 0)]]
    layout = find_layout(top, options.header_row, notes)
    _fill_merged(cells, extras, layout)
    _note_formulas(extras, layout, notes)
    body = [row for row in cells[layout.body_start :] if row]
    texts, stored_numbers, percentages = [], set(), set()
    for position, own in enumerate(zip(*body, strict=True)):
        kinds = set(map(type, own))
        if (alike := _of_one_kind(own, kinds)) is not own:
            kinds = set(map(type, alike))
        written, has_fractions = _as_texts(alike, kinds)
        texts.append(written)
        stored_numbers |= {position} if has_fractions else set()
        percentages |= {position} if _Percentage in kinds else set()
    texts += [pa.nulls(len(body), pa.string())] * (len(layout.names) - len(texts))
    del body, cells
    table = grid_to_table(
        layout.names, texts, notes, options.decimal, usual.decimal, None, stored_numbers, percentages
    )
    return replace(
        table,
        options=ReadOptions(sheet=sheet_name, header_row=layout.header_row, decimal=table.options.decimal),
        sheets=tuple(names),
        first_rows=layout.first_rows,
    )


def _opened(
    content: bytes, options: ReadOptions, format_name: str, notes: list[str]
) -> tuple[CalamineSheet, list[str], Extras]:
    is_packed, is_open_document = content.startswith(b"PK"), format_name == "OpenDocument"
    by_sheet = (
        opendocument_extras(content) if is_open_document else excel_extras(content) if is_packed else {}
    )
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def open_sheet(name: str) -> CalamineSheet:
        """To find merged cells, Calamine would read the XML a second time."""
        return workbook.get_sheet_by_name(
            name, load_merged_cells=not is_open_document and name not in by_sheet
        )

    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets]
    if not names:
        raise InputError("The workbook has no sheet with cells. Choose another file.")
    if options.sheet is None:
        visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
        sheet = max(map(open_sheet, visible or names), key=_amount_of_data)
        if len(names) > 1:
            notes.append(
                f"Of {len(names)} sheets, {quote(sheet.name)} was read because it holds the most data."
            )
    elif options.sheet in names:
        sheet = open_sheet(options.sheet)
    else:
        raise InputError(f"There is no sheet {quote(str(options.sheet))}. Choose from {quoted(names)}.")
    if sheet.end is None:
        raise InputError(f"The sheet {quote(sheet.name)} is empty. Choose another sheet or file.")
    check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    if is_open_document or sheet.name in by_sheet:
        return sheet, names, by_sheet.get(sheet.name, Extras())
    return sheet, names, Extras(merged=sheet.merged_cell_ranges)


def _cells(sheet: CalamineSheet) -> Cells:
    """Numbered as the spreadsheet shows them. An empty row has no cells, so that a million cost nothing."""
    margin = [""] * (sheet.start or (0, 0))[1]
    return [margin + row if any(row) or row.count("") < len(row) else [] for row in sheet.iter_rows()]


def _without_strays(cells: Cells, notes: list[str]) -> Cells:
    """Drop lone cells far below the table, and the empty columns that led up to them."""
    filled = [index for index, row in enumerate(cells) if row]
    end = len(filled)
    while end > 2 and filled[end - 1] - filled[end - 2] > _FAR_OFF and _count(cells[filled[end - 1]]) == 1:
        end -= 1
    if end == len(filled):
        return cells
    notes.append(
        f"Skipped {counted(len(filled) - end, 'stray cell')} below the table, from row {filled[end] + 1:,}."
    )
    rows = cells[: filled[end - 1] + 1]
    width = max(position for row in rows for position, cell in enumerate(row, 1) if cell != "")
    return [row[:width] for row in rows]


def _count(row: list[Any]) -> int:
    return len(row) - row.count("")


def _fill_merged(cells: Cells, extras: Extras, layout: Layout) -> None:
    """A value that is merged over several rows holds for each of them."""
    for (top, column), (bottom, _) in extras.merged:
        if layout.body_start <= top < len(cells) and column < len(cells[top]):
            for row in filter(None, cells[top + 1 : bottom + 1]):
                row[column] = cells[top][column]


def _note_formulas(extras: Extras, layout: Layout, notes: list[str]) -> None:
    if extras.uncalculated:
        columns = sorted({column for _, column in extras.uncalculated})
        names = [(layout.names[c] if c < len(layout.names) else "") or f"Column {c + 1}" for c in columns]
        notes.append(
            f"{counted(len(extras.uncalculated), 'formula has', 'formulas have')} no stored value in "
            f"{quoted(names)}, so those cells are empty. Save the workbook again in a spreadsheet program."
        )


def _is_amount(cell: object) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def _as_percentage(cell: Any) -> Any:
    return _Percentage(Decimal(repr(cell)) * 100) if type(cell) in (int, float) else cell


def _of_one_kind(column: tuple[Any, ...], kinds: set[type]) -> tuple[Any, ...]:
    """A number among dates has lost its format, and so has a fraction among percentages."""
    if kinds.isdisjoint((int, float)) or len(kinds) == 1:
        return column
    if not kinds.isdisjoint((datetime.date, datetime.datetime)):
        low, high = SERIALS
        return tuple(
            date_of_serial(cell) if _is_amount(cell) and low <= cell <= high else cell for cell in column
        )
    is_typed = str in kinds and any(
        re.fullmatch(r"([2-9]|\d\d+)([.,]\d+)? ?%", c) for c in filter(None, column) if isinstance(c, str)
    )
    if (is_typed or _Percentage in kinds) and all(abs(c) < 1 for c in column if type(c) in (int, float)):
        return tuple(map(_as_percentage, column))
    return column


def _as_texts(column: tuple[Any, ...], kinds: set[type]) -> tuple[pa.Array, bool]:
    """The cells as text, and whether any is a number with a fraction."""
    if float in kinds and kinds <= {float, str}:
        cells = np.fromiter(column, object if str in kinds else float, len(column))
        with suppress(pa.ArrowInvalid):  # there is text among the numbers
            numbers = pa.array(cells, pa.float64(), mask=cells == "" if str in kinds else None)
            is_whole = pc.and_(pc.equal(numbers, pc.floor(numbers)), pc.less(pc.abs(numbers), 1e18))
            texts = pc.if_else(is_whole, numbers, 0.0).cast(pa.int64(), safe=False).cast(pa.string())
            if pc.all(is_whole).as_py():
                return texts, False
            return pc.if_else(is_whole, texts, numbers.cast(pa.string())), True
    has_fractions = any(isinstance(cell, float) and not cell.is_integer() for cell in column)
    return to_columns([list(map(_as_text, column))], 1)[0], has_fractions


def _amount_of_data(sheet: CalamineSheet) -> float:
    """Numbers count for more than words, so that a long codebook does not beat a small study."""
    top = sheet.to_python(nrows=TOP_ROWS)
    weight = sum(
        10 if is_number(_as_text(cell)) else 1 for row in top for cell in row[:TOP_ROWS] if cell != ""
    )
    return weight * max(1, sheet.height / TOP_ROWS) * max(1, sheet.width / TOP_ROWS)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
    return str(cell).upper() if isinstance(cell, bool) else str(cell).removesuffix(" 00:00:00")
