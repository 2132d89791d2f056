"""Bytes to text, and text without what cannot be seen."""

import codecs

import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from lexico_core.errors import InputError

# A table holds too few words to tell one single-byte code page from another, so others must be chosen.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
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
    if encoding is None:
        match = from_bytes(content, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise InputError(
                "The file is not a table, or its text is in an uncommon encoding. "
                "Choose the encoding, or save the table as CSV UTF-8."
            )
        return str(match), codecs.lookup(match.encoding).name
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file cannot be read as {encoding}. Choose another encoding, such as utf-8 or cp1252."
        ) from error


def tidy(texts: pa.Array) -> pa.Array:
    """Make texts that look the same equal."""
    visible = pc.replace_substring_regex(texts, _INVISIBLE, "")
    return pc.utf8_trim_whitespace(pc.utf8_normalize(visible, "NFC"))


def without_gaps(texts: pa.Array, gaps: pa.Array = _GAPS) -> pa.Array:
    return pc.if_else(pc.is_in(texts, gaps), pa.scalar(None, texts.type), texts)
