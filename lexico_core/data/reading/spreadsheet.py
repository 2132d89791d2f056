"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from functools import partial, reduce

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lexico_core.data.reading.grid import grid_to_frame, to_columns
from lexico_core.data.reading.layout import TOP_ROWS, find_layout
from lexico_core.data.reading.limits import check_shape
from lexico_core.data.reading.numerals import is_number
from lexico_core.data.reading.table import ReadOptions, Table
from lexico_core.errors import InputError
from lexico_core.text import quote, quoted

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_FILLED_CELL_COLUMN = re.compile(rb'<c r="([A-Z]+)\d+"[^>/]*>')
_FILLED_CELL_ROW = re.compile(rb'(?s).*<c r="[A-Z]+(\d+)"[^>/]*>')


def read(content: bytes, options: ReadOptions, format_name: str) -> Table:
    _check_extent(content)
    if _ENCRYPTED_STREAM in content:
        raise InputError("The workbook is protected by a password. Save a copy without one.")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    open_sheet = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets]
    notes = []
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

    cells = sheet.to_python(skip_empty_area=False)  # so that row numbers are the ones Excel shows
    rows = [list(map(_as_text, row)) for row in cells]
    layout = find_layout(rows[: TOP_ROWS + (options.header_row or 0)], options.header_row, notes)
    stored_numbers = {
        position
        for position, column in enumerate(zip(*cells[layout.body_start :], strict=True))
        if any(isinstance(cell, float) and not cell.is_integer() for cell in column)
    }
    columns = to_columns(rows[layout.body_start :], len(layout.names))
    frame, decimal = grid_to_frame(
        layout.names, columns, notes, options.decimal, stored_numbers=stored_numbers
    )
    return Table(
        frame,
        options=ReadOptions(sheet=sheet.name, header_row=layout.header_row, decimal=decimal),
        sheets=tuple(names),
        first_rows=layout.first_rows,
        notes=tuple(notes),
    )


def _check_extent(content: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, so one stray far-off cell could end the process."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            xml = archive.read(name) if name.startswith("xl/worksheets/") else b""
            if last_row := _FILLED_CELL_ROW.match(xml):
                last_column = max(
                    set(_FILLED_CELL_COLUMN.findall(xml)), key=lambda letters: (len(letters), letters)
                )
                check_shape(
                    int(last_row[1]), reduce(lambda total, letter: total * 26 + letter - 64, last_column, 0)
                )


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
