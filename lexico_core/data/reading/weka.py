"""Weka's ARFF files."""

import re

import arff
import pandas as pd
import pyarrow as pa

from lexico_core.data.reading.frames import Column, build_frame
from lexico_core.data.reading.limits import check_shape
from lexico_core.data.reading.table import Table
from lexico_core.data.reading.text import as_utf8
from lexico_core.errors import InputError
from lexico_core.study import ReadOptions
from lexico_core.text import counted

_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)""")


_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_COMMENT = re.compile(f"(?m)(^%.*|{_QUOTED})|%.*")
_WEIGHT = re.compile(r"(?<=\S)[ \t,]*\{[ \t]*[0-9.eE+-]+[ \t]*\}[ \t]*$", re.MULTILINE)
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_DATA = re.compile(r"(?im)^[ \t]*@data\b")


def read(content: bytes, options: ReadOptions, format_name: str, usual: ReadOptions) -> Table:
    notes: list[str] = []
    content, encoding, words = as_utf8(content, options.encoding, usual.encoding, notes)
    text = _COMMENT.sub(r"\1", re.sub(r"\r\n?", "\n", content.decode()))
    header, *rest = _DATA.split(text, 1)
    header, width = _ATTRIBUTE.subn(_plain_attribute, re.sub(r"(?i)@relation\s.*", "@relation data", header))
    data, n_weighted = _WEIGHT.subn("", "".join(rest))
    if n_weighted:
        notes.append(f"The instance weights of {counted(n_weighted, 'row')} are not used.")
    check_shape(data.count("\n"), width)  # sparse rows are short but fill every column
    text = header + "@data" + "\n".join(map(_plain_row, data.split("\n")))
    try:
        parsed = arff.loads(text)
    except arff.BadAttributeName as error:
        raise InputError(f"Line {error.line} has a duplicate column name. Give each its own name.") from error
    except (arff.BadNominalValue, arff.BadNumericalValue) as error:
        raise InputError(
            f"Line {error.line} has a value that its attribute does not allow. Correct it."
        ) from error
    except (arff.ArffException, ValueError, IndexError) as error:  # for a bad escape, or no categories
        raise InputError(
            f"Line {getattr(error, 'line', '?')} is cut short or does not fit the attributes. "
            "Correct it, or export again."
        ) from error
    columns = [
        _column(cells, kind)
        for (_, kind), cells in zip(parsed["attributes"], zip(*parsed["data"], strict=True), strict=False)
    ]
    frame = build_frame([name for name, _ in parsed["attributes"]], columns, notes)
    return Table(frame, options=ReadOptions(encoding=encoding), notes=tuple(notes), accented_words=words)


def _plain_row(line: str) -> str:
    """Weka parts values by tabs and spaces as well as by commas; the parser only by commas."""
    if line.lstrip().startswith(("{", "%")) or not re.search(r"[^\s,][ \t]+[^\s,]", line):
        return line
    return ",".join(_VALUE.findall(line))


def _plain_attribute(match: re.Match[str]) -> str:
    """The parser refuses tabs and dates, and cuts the fraction off an "integer" where Weka keeps it."""
    if match[2].startswith("{"):
        return f"@attribute {match[1]} {{{_plain_row(match[2].strip()[1:].removesuffix('}'))}}}"
    kind = re.sub(r"(?i)^integer\b", "numeric", re.sub(r"(?i)^date\b.*", "string", match[2].strip()))
    return f"@attribute {match[1]} {kind}"


def _column(cells: tuple[object, ...], kind: str | list[str | None]) -> Column:
    if isinstance(kind, list):
        return pd.Categorical(
            cells, categories=[answer for answer in dict.fromkeys(kind) if answer is not None]
        )
    return pa.array(cells, pa.string() if kind == "STRING" else pa.float64())
