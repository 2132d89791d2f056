"""Weka's ARFF files."""

import re

import arff
import pandas as pd
import pyarrow as pa

from lexico_core.data.reading.frames import Column, build_frame
from lexico_core.data.reading.limits import check_shape
from lexico_core.data.reading.table import ReadOptions, Table
from lexico_core.data.reading.text import decode
from lexico_core.errors import InputError

_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)""")


def read(content: bytes, options: ReadOptions, format_name: str) -> Table:
    text, encoding = decode(content, options.encoding)
    text, width = _ATTRIBUTE.subn(_plain_attribute, re.sub(r"\r\n?", "\n", text))
    check_shape(text.count("\n") - width, width)  # sparse rows are short but fill every column
    try:
        parsed = arff.loads(text)
    except arff.BadAttributeName as error:
        raise InputError(f"Line {error.line} has a duplicate column name. Give each its own name.") from error
    except arff.ArffException as error:
        raise InputError(
            f"Line {error.line} is cut short or does not fit the attributes. Correct it, or export again."
        ) from error
    columns = [
        _column(cells, kind)
        for (_, kind), cells in zip(parsed["attributes"], zip(*parsed["data"], strict=True), strict=False)
    ]
    notes: list[str] = []
    frame = build_frame([name for name, _ in parsed["attributes"]], columns, notes)
    return Table(frame, options=ReadOptions(encoding=encoding), notes=tuple(notes))


def _plain_attribute(match: re.Match[str]) -> str:
    """The parser refuses tabs and dates, and cuts the fraction off an "integer" where Weka keeps it."""
    kind = re.sub(r"(?i)^integer\b", "numeric", re.sub(r"(?i)^date\b.*", "string", match[2]))
    return f"@attribute {match[1]} {kind}"


def _column(cells: tuple[object, ...], kind: str | list[str | None]) -> Column:
    if isinstance(kind, list):
        return pd.Categorical(
            cells, categories=[answer for answer in dict.fromkeys(kind) if answer is not None]
        )
    return pa.array(cells, pa.string() if kind == "STRING" else pa.float64())
