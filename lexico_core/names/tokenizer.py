"""Cut a name or a label into words and numbers, whatever its case, accents and script."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache

_LONGEST = 300  # what follows is no part of a name
_SMALL = r"[^\W\d_A-Z]"  # a letter that is no capital
_PIECES = f"[0-9]+|[A-Z]+(?!{_SMALL})|[A-Z]?{_SMALL}+"


def cut(text: str, first: str = "") -> list[str]:
    """Separators stand at the even places, and words and numbers, as written, at the odd ones.

    `first` is a pattern for pieces that are to be cut out of longer words, as "pre" is from "preweight".
    """
    if text.isascii():
        return _pattern(first).split(text)
    pieces, start = [], 0
    for piece in _pattern(first).split("".join(map(_stand_in, text))):
        pieces.append(text[start : start + len(piece)])
        start += len(piece)
    return pieces


@cache
def _pattern(first: str) -> re.Pattern[str]:
    return re.compile(f"({first}|{_PIECES})" if first else f"({_PIECES})")


@cache
def _stand_in(character: str) -> str:
    """A letter without its accent. The capitals of other scripts become Z, so that they start words too."""
    bare = unicodedata.normalize("NFD", character)[0]
    return "Z" if bare.isupper() and not bare.isascii() else bare


@lru_cache(maxsize=1 << 16)
def folded(piece: str) -> str:
    """Without case, accents and separators."""
    return "".join(c for c in unicodedata.normalize("NFKD", piece.casefold()) if c.isalnum() or c in "%+")


def words_in(text: str) -> list[str]:
    """The folded words, without the numbers."""
    pieces = cut(unicodedata.normalize("NFC", text[:_LONGEST]))[1::2]
    return [folded(piece) for piece in pieces if not piece.isdigit()]


@lru_cache(maxsize=1 << 16)
def phrase_of(text: str) -> str:
    return " ".join(words_in(text))


def letters_of(text: str) -> str:
    """The words run together, so that `fu_time` and `FUTIME` are the same."""
    return phrase_of(text).replace(" ", "")
