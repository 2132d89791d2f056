"""Bytes to text, and text without what cannot be seen."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from string import ascii_letters

import chardet
import pyarrow as pa
import pyarrow.compute as pc

from lexico_core.errors import InputError
from lexico_core.text import quoted

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# A table holds too few words to choose among every code page, so any other must be named.
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
}
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][\x40-\xff]*")
# With next to no evidence, such as a lone £, the commonest code page is the best guess.
_HEAD_START: dict[str | None, float] = {"Windows-1252": 0.02}
_MOST_WORDS = 20_000
_WORDS_SHOWN = 4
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


def as_utf8(
    content: bytes, chosen: str | None, usual: str | None, notes: list[str]
) -> tuple[bytes, str, tuple[str, ...]]:
    """The text in UTF-8, the name of the encoding that it had, and a few words that depend on that.

    `usual` is the encoding of a like file, whose code page is then the only one considered.
    """
    if chosen in (None, "ascii", "utf-8") and content.isascii() and b"\0" not in content:
        return content, chosen or "ascii", ()
    pages = [usual] if usual and usual not in _UNICODE else list(CODE_PAGES)
    encoding = chosen if chosen != "ascii" else None
    if encoding is None:
        guesses = chardet.detect_all(
            _telling_part(content), ignore_threshold=True, include_encodings=[*_UNICODE, *pages]
        )
        encoding = max(guesses, key=lambda g: g["confidence"] + _HEAD_START.get(g["encoding"], 0))["encoding"]
    if encoding is None:
        raise InputError(
            "The file is not text in any usual encoding, or is not a table. Save it as CSV or Excel."
        )
    try:
        text, encoding = content.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
        plain = text.encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file cannot be read as {encoding} text. Choose its encoding, or save it as CSV UTF-8."
        ) from error
    words = tuple(dict.fromkeys(word.decode(errors="ignore") for word in islice(_words(plain), 200)))[
        :_WORDS_SHOWN
    ]
    if encoding in CODE_PAGES and encoding != chosen:
        notes.append(
            f"The text was read as {CODE_PAGES[encoding]}, which gives {quoted(words, _WORDS_SHOWN)}. "
            "If that looks wrong, choose the encoding."
        )
    return plain, encoding, words


def _telling_part(content: bytes) -> bytes:
    """Each word once: a column that repeats two answers would mislead a detector made for prose."""
    if b"\0" in content[:1000]:  # UTF-16 and UTF-32 cannot be cut into words as bytes
        return content
    return b" ".join(dict.fromkeys(islice(_words(content), _MOST_WORDS))) or content


def _words(content: bytes) -> Iterator[bytes]:
    for match in _BEYOND_ASCII.finditer(content):
        start = content[max(0, match.start() - 20) : match.start()]
        yield start[len(start.rstrip(ascii_letters.encode())) :] + match[0]


def tidy(texts: pa.Array) -> pa.Array:
    """Make texts that look the same equal."""
    visible = pc.replace_substring_regex(texts, _INVISIBLE, "")
    return pc.utf8_trim_whitespace(pc.utf8_normalize(visible, "NFC"))


def without_gaps(texts: pa.Array, gaps: pa.Array = _GAPS) -> pa.Array:
    return pc.if_else(pc.is_in(texts, gaps), pa.scalar(None, texts.type), texts)
