"""From the text cells below a header to a frame. Delimited files and spreadsheets share it."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lexico_core.data.reading.frames import build_frame
from lexico_core.data.reading.layout import Row, is_footer
from lexico_core.data.reading.limits import EMPTY_FILE
from lexico_core.data.reading.numerals import (
    NO_MARK,
    Readings,
    has_unit,
    is_number,
    read_among_words,
    read_numbers,
)
from lexico_core.data.reading.table import Storage, Table
from lexico_core.data.reading.text import tidy, without_gaps
from lexico_core.errors import InputError
from lexico_core.study import ReadOptions
from lexico_core.text import counted, quote, quoted

MOST_FOOTER_ROWS = 20
_ROWS_WORTH_THREADS = 5_000


def to_columns(texts: Sequence[Row], width: int) -> list[pa.Array]:
    columns = [without_gaps(pa.array(cells, pa.string())) for cells in texts]
    return columns + [pa.nulls(max(map(len, texts), default=0), pa.string())] * (width - len(columns))


def grid_to_table(
    names: list[str],
    columns: list[pa.Array],
    notes: list[str],
    decimal: str | None,
    usual_decimal: str | None,
    separator: str | None = None,
    stored_numbers: Collection[int] = (),
    percentages: Collection[int] = (),
) -> Table:
    """Of the options, only the decimal mark is set. In the `stored_numbers` columns a point is decimal."""
    names = names + [""] * (len(columns) - len(names))
    kept = [position for position, name in enumerate(names) if name or has_value(columns[position]).any()]
    if not kept:
        raise InputError(EMPTY_FILE)
    names = [names[position] for position in kept]
    columns = _data_rows(names, [columns[position] for position in kept], notes)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        spread = pool.map if len(columns[0]) >= _ROWS_WORTH_THREADS else map
        readings = list(spread(lambda cells: read_numbers(cells) or read_among_words(cells), columns))
    for position, reading in zip(kept, readings, strict=True):
        if position in stored_numbers and "." in reading:
            reading[NO_MARK] = reading.pop(".")
            reading.pop(",", None)
    decimal = decimal or _decimal_mark(names, columns, readings, separator, usual_decimal)
    if marked := [
        name for name, reading in zip(names, readings, strict=True) if "," in reading and decimal in reading
    ]:
        notes.append(f"The decimal mark is a {'comma' if decimal == ',' else 'point'} in {quoted(marked)}.")
    # "1.5" is a number in any file, but among decimal points "1,5" is more likely two answers.
    typed = [
        reading.get(NO_MARK, reading.get(decimal, reading.get(".", cells)))
        for cells, reading in zip(columns, readings, strict=True)
    ]
    if signed := [
        name
        for name, cells, values in zip(names, columns, typed, strict=True)
        if values is not cells and has_unit(cells)
    ]:
        notes.append(f"Percent or currency signs were dropped from the numbers in {quoted(signed)}.")
    frame = build_frame(names, typed, notes)
    storage = {}
    for position, name, cells, reading in zip(kept, frame, columns, readings, strict=True):
        if position in percentages:
            storage[name] = Storage(largest_fraction=_largest_fraction(frame[name]))
        elif decimal == "," and reading.keys() != {"."}:
            has_groups = "," in reading and _has(cells, ".")
            storage[name] = Storage(",", has_groups, has_groups and not _has(cells, ","))
    return Table(frame, options=ReadOptions(decimal=decimal), notes=tuple(notes), storage=storage)


def _has(cells: pa.Array, mark: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, mark)).as_py())


def _largest_fraction(percentages: pd.Series) -> float:
    """Ten times beyond the column, and a power of ten, so that it tells nobody's value."""
    largest = np.fmax.reduce(pd.to_numeric(percentages, errors="coerce").abs().to_numpy(float), initial=1)
    return float(10 ** np.ceil(np.log10(largest)) / 10)


def _data_rows(names: list[str], columns: list[pa.Array], notes: list[str]) -> list[pa.Array]:
    """Drop empty rows, copies of the header and the footer."""
    is_data = np.ones(len(columns[0]), dtype=bool)
    empty = np.flatnonzero(is_data)
    for cells in columns:
        if not len(empty):
            break
        empty = empty[~has_value(cells.take(empty))]
    is_data[empty] = False
    if len(empty):
        notes.append(f"Skipped {counted(len(empty), 'empty row')}.")

    # pc.indices_nonzero would crash pyarrow 26.0.0 on a table without rows.
    is_like_header = pc.equal(columns[0], names[0]).fill_null(False).to_numpy(zero_copy_only=False)
    suspects = np.flatnonzero(is_like_header).tolist() if len(columns) > 1 else []
    if copies := [index for index in suspects if _row(columns, index) == names]:
        is_data[copies] = False
        notes.append(f"Skipped {counted(len(copies), 'repeat')} of the header row.")

    indices = np.flatnonzero(is_data)
    first_cells = columns[0].take(indices[:3]).drop_null().to_pylist()
    starts_with_numbers = bool(first_cells) and is_number(first_cells[0])
    footer = []
    for index in indices[:0:-1][:MOST_FOOTER_ROWS].tolist():
        row = _row(columns, index)
        if not is_footer(row, starts_with_numbers):
            break
        position = next(position for position, cell in enumerate(row) if cell.strip())
        if pc.sum(pc.equal(columns[position], row[position])).as_py() > 1:  # an answer that others gave too
            break
        is_data[index] = False
        footer.append(row[position])
    if footer:
        notes.append(f"Skipped {counted(len(footer), 'row')} below the data: {quoted(footer[::-1])}.")
    if is_data.all():
        return columns
    mask = pa.array(is_data)
    return [cells.filter(mask) for cells in columns]


def _decimal_mark(
    names: list[str],
    columns: list[pa.Array],
    readings: list[Readings],
    separator: str | None,
    usual: str | None,
) -> str:
    """Let the columns that can be read only one way settle those, like 1,234, that can be read both ways."""
    points, commas = (sum(reading.keys() == {mark} for reading in readings) for mark in ".,")
    if usual and not points and not commas:
        return usual
    if separator == ",":
        return "," if commas > points else "."
    if bool(points) == bool(commas):
        for name, cells, reading in zip(names, columns, readings, strict=True):
            if len(reading) == 2:
                example = cells.filter(pc.not_equal(reading["."], reading[","]))[0].as_py()
                if "," in example or commas or separator == ";":
                    raise InputError(
                        f"{quote(example)} in column {quote(name)} can mean decimals or thousands. "
                        "Choose the decimal mark."
                    )
    return "," if commas and commas >= points else "."


def has_value(cells: pa.Array) -> np.ndarray:
    return without_gaps(tidy(cells)).is_valid().to_numpy(zero_copy_only=False)


def _row(columns: list[pa.Array], index: int) -> list[str]:
    return [cells[index].as_py() or "" for cells in columns]
