"""Bytes to text, and text without what cannot be seen."""

import codecs

import chardet
import pyarrow as pa
import pyarrow.compute as pc

from lexico_core.errors import InputError

# A table holds too few words to tell one single-byte code page from another, so others must be chosen.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00\x1a\x{200b}\x{feff}]"

GAPS = (
    *("", ".", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "NaT"),
    *(
        "null",
        "NULL",
        "Null",
        r"\N",
        "#N/A",
        "#NA",
        "#NULL!",
        "#DIV/0!",
        "#VALUE!",
        "#REF!",
        "#NUM!",
        "#NAME?",
    ),
)
_GAPS = pa.array(GAPS)


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and the name of its encoding."""
    encoding = (
        encoding or chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError("The file is damaged or is not a table. Save the table as CSV or Excel.")
    try:
        return content.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file cannot be read as {encoding} text. Choose its encoding, or save it as CSV UTF-8."
        ) from error


def tidy(texts: pa.Array) -> pa.Array:
    """Make texts that look the same equal."""
    visible = pc.replace_substring_regex(texts, _INVISIBLE, "")
    return pc.utf8_trim_whitespace(pc.utf8_normalize(visible, "NFC"))


def without_gaps(texts: pa.Array, gaps: pa.Array = _GAPS) -> pa.Array:
    return pc.if_else(pc.is_in(texts, gaps), pa.scalar(None, texts.type), texts)
