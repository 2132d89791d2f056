"""Find the table among the titles, group names, units and footnotes that people put around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from lexico_core.data.reading.frames import tidy_names
from lexico_core.data.reading.limits import EMPTY_FILE
from lexico_core.data.reading.numerals import is_number
from lexico_core.data.reading.text import GAPS
from lexico_core.errors import InputError
from lexico_core.text import counted, quoted

Row = Sequence[str]

TOP_ROWS = 100  # how far down the header is looked for
_ROWS_SHOWN = 12
_COLUMNS_JUDGED = 200
_PLACEHOLDER = re.compile(r"(?i)(?:[xvcf]|var|col|column|field|unnamed:)?[ _.]*\d+|y|id")
_NO_UNIT = {"", "-", "–"}
_YEAR = re.compile(r"(?:19|20)\d\d")
_SUMMARY = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|mean|average):?")
_FOOTNOTE = re.compile(
    r"(?i)(?:source|note|export|generated|created|printed)\w*(?::| \w)|[*#©†]+ |```|\(\d+ rows"
)


@dataclass(frozen=True)
class Layout:
    header_row: int  # counted from 1
    names: list[str]
    body_start: int  # the number of rows above the data
    first_rows: tuple[tuple[str, ...], ...]


def find_layout(top: Sequence[Row], header_row: int | None, notes: list[str]) -> Layout:
    rows = {
        index: [cell.strip() for cell in row[:_COLUMNS_JUDGED]]
        for index, row in enumerate(top)
        if any(map(str.strip, row))
    }
    if not rows:
        raise InputError(EMPTY_FILE)
    numeric = _numeric_columns(list(rows.values()))
    header = _find_header(rows, numeric) if header_row is None else header_row - 1
    if header not in rows:
        raise InputError(f"Row {header + 1} is empty or past the end. Choose the row with the column names.")
    if above := sum(index < header for index in rows):
        notes.append(f"The column names are in row {header + 1}; skipped {counted(above, 'row')} above them.")

    names = tidy_names(top[header])
    if header - 1 in rows and _has_duplicates(names) and _filled(top[header - 1]) > 1:
        names = _with_group_names(names, tidy_names(top[header - 1]))
        notes.append(f"The group names in row {header} were added to the column names, which repeat.")

    body_start = header + 1
    while body_start in rows and _describes_columns(rows[body_start], numeric):
        described = quoted([cell for cell in rows[body_start] if cell])
        body_start += 1
        notes.append(f"Skipped row {body_start}, which holds units or descriptions: {described}.")
    return Layout(header + 1, names, body_start, tuple(map(tuple, top[: max(_ROWS_SHOWN, header + 3)])))


def is_footer(row: Row, first_column_is_numeric: bool) -> bool:
    """Whether a row at the bottom is a total or a footnote."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if not cells or _SUMMARY.fullmatch(cells[0]) or _FOOTNOTE.match(cells[0]):
        return True
    is_remark = len(cells) == 1 and cells[0] == row[0].strip() and _is_word(cells[0])
    return is_remark and (first_column_is_numeric or len(cells[0].split()) > 3)


def _find_header(rows: dict[int, list[str]], numeric: list[int]) -> int:
    # The first cell is not counted: it is blank above row names, and filled in a title.
    spans = {index: _filled(row[1:]) for index, row in rows.items()}
    widest = max(spans.values())
    header, *below = (index for index in rows if spans[index] * 2 >= widest)
    for index in below:
        is_wider = spans[index] > spans[header]
        if not numeric:
            # Among words alone, only a gap below it shows that a short row is a title.
            header = index if is_wider and header + 1 not in rows else header
        elif _words_above_numbers(rows[index], numeric):
            is_group_row = _has_duplicates(rows[header]) and spans[index] == spans[header]
            header = index if is_wider or is_group_row or _are_placeholders(rows[header]) else header
        elif spans[index] * 2 > widest and header + 1 in rows:
            break  # the data has begun
    numbers = [cell for cell in _cells_at(rows[header], numeric) if cell not in GAPS]
    are_years = len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers))
    if numbers and all(map(is_number, numbers)) and not are_years:
        raise InputError(
            f"Row {header + 1} holds numbers where the column names should be. "
            "Add a row of names, or choose the header row."
        )
    return header


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    """Positions that hold numbers in the lower rows, which are below any titles."""
    full = [row for row in rows if _filled(row) > 1]
    numeric = []
    for position, cells in enumerate(zip_longest(*full[(len(full) + 1) // 2 :], fillvalue="")):
        values = [cell for cell in cells if cell not in GAPS]
        if sum(map(is_number, values)) * 2 > len(values):
            numeric.append(position)
    return numeric


def _words_above_numbers(row: Row, numeric: list[int]) -> set[str]:
    """A row's words in the numeric columns, if it has mostly words there and no number."""
    cells = _cells_at(row, numeric)
    words = [cell for cell in cells if _is_word(cell)]
    return set(words) if len(words) * 2 >= len(cells) and not any(map(is_number, cells)) else set()


def _describes_columns(row: Row, numeric: list[int]) -> bool:
    """Tell units and question texts from a first person who has an id and answered "refused" throughout."""
    if numeric and set(row) <= _NO_UNIT:
        return True
    words = _words_above_numbers(row, numeric)
    has_id = bool(row[0]) and 0 not in numeric
    return bool(words) and (not has_id or row[0][0] in "([{" or len(words) > 2 or min(words)[0] in "([")


def _are_placeholders(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return cells[:2] == ["A", "B"] or all(map(_PLACEHOLDER.fullmatch, cells))


def _with_group_names(names: list[str], groups: list[str]) -> list[str]:
    """A merged cell has its text in its first column only, so each group name runs on to the next."""
    padded = groups + [""] * (len(names) - len(groups))
    running: Iterator[str] = accumulate(padded, lambda previous, group: group or previous)
    return [f"{name} {group}".strip() if name else "" for name, group in zip(names, running, strict=False)]


def _has_duplicates(row: Row) -> bool:
    return len(set(row) - {""}) < _filled(row)


def _is_word(cell: str) -> bool:
    return cell not in GAPS and cell[0] not in "<>-–—?." and not is_number(cell)


def _cells_at(row: Row, positions: list[int]) -> list[str]:
    return [row[position] for position in positions if position < len(row)]


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
