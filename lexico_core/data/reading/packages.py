"""What the XML inside a workbook says beyond the cells' values, which is all that Calamine reports."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from xml.etree import ElementTree
from xml.parsers import expat

from lexico_core.data.reading.limits import MAX_UNPACKED_BYTES, check_unpacked_size
from lexico_core.errors import InputError

Place = tuple[int, int]  # row and column, from 0

_MOST_CELLS = 100_000_000  # Calamine's own limit
_CELL = rb"<(?:\w+:)?c "
_FILLED_CELL_ROW = re.compile(rb'(?s).*<c r="[A-Z]+(\d+)"[^>/]*>')
_ADDRESS = rb'(?=[^>]*?\br="([A-Z]+)(\d+)")'
_UNCALCULATED = re.compile(
    _CELL + _ADDRESS + rb'(?![^>]*t="str")[^>/]*><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)'
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></[\w:]+>)?</(?:\w+:)?c>"
)
_SHARED_TEXT = re.compile(rb't="s"[^>]*><(?:\w+:)?v>(\d+)')
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})""")
_BUILT_IN_PERCENT = {"9", "10"}


@dataclass
class Extras:
    percentages: list[Place] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)  # formulas without a stored value
    merged: list[tuple[Place, Place]] = field(default_factory=list)


def excel_extras(content: bytes) -> dict[str, Extras]:
    """By sheet. Calamine allocates a sheet's whole rectangle, so its size is checked on the way."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        texts = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in names else b""
        lengths = [len(item) for item in re.split(rb"<(?:\w+:)?si[ />]", texts)[1:]]
        sheets = _sheets_by_path(archive) if "xl/workbook.xml" in names else {}
        styles, found = _percent_styles(archive), {}
        for name in (name for name in names if name in sheets or name.startswith("xl/worksheets/")):
            xml = archive.read(name)
            _check_extent(xml, lengths)
            found[sheets.get(name, "")] = _extras_in(xml, styles)
    return found


def _check_extent(xml: bytes, text_lengths: list[int]) -> None:
    if last_row := _FILLED_CELL_ROW.match(xml):
        n_rows = max(1, int(last_row[1]))
        far_out = rb'<c r="(%b)\d+"[^>/]*>' % _columns_beyond(_MOST_CELLS // n_rows)
        _check_corner(n_rows, max(map(_column_number, set(re.findall(far_out, xml))), default=0))
    # Each cell gets a copy of its text, and takes at least 20 bytes of XML.
    if max(text_lengths, default=0) * len(xml) > 20 * MAX_UNPACKED_BYTES:
        uses = Counter(map(int, _SHARED_TEXT.findall(xml)))
        check_unpacked_size(sum(n * text_lengths[i] for i, n in uses.items() if i < len(text_lengths)))


def _columns_beyond(n_columns: int) -> bytes:
    """A pattern for the letters of every later column, and of few earlier ones."""
    if n_columns >= 702:
        return b"[A-Z]{3,}"
    return b"[%c-Z][A-Z]|[A-Z]{3,}" % (64 + n_columns // 26) if n_columns >= 26 else b"[A-Z]+"


def _check_corner(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > _MOST_CELLS:
        raise InputError(
            f"A sheet spans {n_rows:,} rows and {n_columns:,} columns, and the limit is "
            f"{_MOST_CELLS:,} cells. "
            "If the table is smaller, delete the stray cells beyond it: Ctrl+End goes to the last one."
        )


def _column_number(letters: bytes) -> int:
    return reduce(lambda total, letter: total * 26 + letter - 64, letters, 0)


def _extras_in(xml: bytes, percent_styles: list[str]) -> Extras:
    def places(pattern: re.Pattern[bytes]) -> list[Place]:
        return [_place(*address) for address in pattern.findall(xml)]

    styled = re.compile(_CELL + rb'(?=[^>]*?\bs="(?:%b)")' % "|".join(percent_styles).encode() + _ADDRESS)
    has_formulas = re.search(rb"f(?<=[<:]f)[ >/]", xml) is not None  # a rare first letter is found quickly
    corners = _MERGED.findall(xml, max(0, xml.rfind(b"sheetData")))  # they are listed after the cells
    return Extras(
        places(styled) if percent_styles else [],
        places(_UNCALCULATED) if has_formulas else [],
        [(_place(*pair[:2]), _place(*pair[2:])) for pair in corners],
    )


def _place(letters: bytes, row: bytes) -> Place:
    return int(row) - 1, _column_number(letters) - 1


def _sheets_by_path(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    return {
        posixpath.normpath(paths[key]).lstrip("/"): sheet.get("name", "")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for name, key in sheet.items()
        if name.endswith("}id") and key in paths
    }


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    # A quoted or escaped % is only a letter, and does not scale the number.
    formats = _BUILT_IN_PERCENT | {
        entry.attrib["numFmtId"]
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in re.sub(r'"[^"]*"|\\.', "", entry.get("formatCode", ""))
    }
    cells = styles.iterfind("{*}cellXfs/{*}xf")
    return [str(index) for index, style in enumerate(cells) if style.get("numFmtId") in formats]


def opendocument_extras(content: bytes) -> dict[str, Extras]:
    """By sheet. A repeated row or cell is stored once, so the size is checked on the way."""
    walk, parser = _OpenDocumentWalk(), expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = walk.enter, walk.count
    with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("content.xml") as xml:
        parser.ParseFile(xml)
    return walk.sheets


class _OpenDocumentWalk:
    def __init__(self) -> None:
        self.sheets: dict[str, Extras] = {}
        self.extras, self.size, self.widest = Extras(), 0, 0
        self.rows = self.columns = range(0)  # that the present cell stands for

    def enter(self, tag: str, about: dict[str, str]) -> None:
        if tag == "table:table":
            self.extras = self.sheets[about.get("table:name", "")] = Extras()
            self.rows, self.widest = range(0), 0
        elif tag == "table:table-row":
            self.rows, self.columns = _following(self.rows, about.get("table:number-rows-repeated")), range(0)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.columns = _following(self.columns, about.get("table:number-columns-repeated"))
            self._cell(about, (self.rows.start, self.columns.start))

    def _cell(self, about: dict[str, str], place: Place) -> None:
        if kind := about.get("office:value-type"):
            self.widest = max(self.widest, self.columns.stop)
            _check_corner(self.rows.stop, self.widest)
            self.count(about.get("office:string-value", ""))
        if kind == "percentage":
            self.extras.percentages += product(self.rows, self.columns)
        if "table:formula" in about and not kind:
            self.extras.uncalculated.append(place)
        if (span := len(_following(range(0), about.get("table:number-rows-spanned")))) > 1:
            self.extras.merged.append((place, (place[0] + span - 1, place[1])))

    def count(self, text: str) -> None:
        self.size += len(text) * len(self.rows) * len(self.columns)
        check_unpacked_size(self.size)


def _following(before: range, count: str | None) -> range:
    return range(before.stop, before.stop + (int(count[:12]) if count and count.isdecimal() else 1))
