"""Cut a name into words and numbers, and give each piece a one-character class.

The string of classes is the name's shape. A wide file has thousands of names but few shapes, so the
grammar of times runs once a shape.

    n number   Y year   D 202003 or 20200301   x any other word
    C counter  T "t"    U unit   P phase   F follow-up   G filler   L lag   A ago
    M month    S season Q "q"    R first, second...      O st, nd...
    + nothing between two pieces   . dot   - dash or slash   ~ minus sign   _ any other separator
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from lexico_core.data.waves import vocabulary as words

_LOWER = r"[^\W\d_A-Z]"
_PHRASES = r"follow[ _.-]?up|time[ _.-]?point|base[ _.-]?line|end[ _.-]?of[ _.-]?(?:treatment|study)"
_GLUED = "pre|post|baseline|wave|visit|week|month"
_PIECE = re.compile(
    rf"""( [0-9]+
    | (?=[bBeEfFtT])(?i:{_PHRASES}) | [Pp](?:re|ost)(?=[a-z]{{3}}) | P(?:RE|OST)(?=[A-Z]{{3}})
    | [A-Z]{{2,12}}?(?=(?:{_GLUED}|base|bl|fu|[wtv](?=[0-9])|{_GLUED.upper()})(?![A-Za-z]))
    | [A-Z]+(?!{_LOWER})
    | [A-Z]?[a-z]{{2,12}}?(?=(?:{_GLUED})(?![a-z]))
    | [A-Z]?{_LOWER}+ )""",
    re.VERBOSE,
)
_WORD_CLASSES = {
    word: symbol
    for symbol, members in [
        ("O", words.ORDINAL_ENDINGS),
        ("C", words.COUNTERS),
        ("U", words.UNITS),
        ("P", [*words.EARLY_PHASES, *words.LATE_PHASES]),
        ("F", [word for word, phase in words.LATE_PHASES.items() if phase == "follow-up"]),
        ("G", words.FILLERS),
        ("M", words.MONTH_NUMBERS),
        ("S", words.SEASON_MONTHS),
        ("R", words.ORDINALS),
        ("T", ["t"]),
        ("Q", ["q"]),
        ("L", ["lag", "lagged", "tm", "tminus"]),
        ("A", ["ago"]),
    ]
    for word in members
}
_SEPARATOR_CLASSES = {"": "+", ".": ".", "-": "-", "/": "-", " -": "~", "_-": "~"}
_YEAR = "(?:19|20)[0-9]{2}"
_NUMBER_CLASSES = re.compile(rf"(?P<Y>{_YEAR})|(?P<D>{_YEAR}[01][0-9](?:[0-3][0-9])?)|(?P<n>[0-9]{{1,6}})")


class Name(NamedTuple):
    """Separators stand at the even places of `pieces`, `keys` and `shape`; words and numbers at the odd."""

    text: str
    pieces: list[str]
    keys: list[str]
    shape: str

    def stem_key(self, start: int, end: int) -> str:
        """What is left without a span, whatever its case and separators."""
        return "".join(self.keys[:start] + self.keys[end:])

    def stem(self, start: int, end: int) -> str:
        """What is left without a span, as it was written."""
        before, after = self.pieces[: start - 1], self.pieces[end + 1 :]
        left, right = self.pieces[start - 1], self.pieces[end]
        if left[-1:] in ("(", "[") and right[:1] in (")", "]"):
            left, right = left[:-1], right[1:]
        if len(before) > 2 and before[-1].lower() in ("at", "in"):
            before = before[:-2]
        joint = max(right, left, key=lambda separator: (any(c in "()[]%" for c in separator), len(separator)))
        return ("".join(before) + (joint or "_") + "".join(after)).strip(" \t\r\n_.-:,/")


@lru_cache(maxsize=1 << 16)
def piece_key(piece: str) -> str:
    """A piece without case, accents and separators. Numbers end in a mark so that 1_12 is not 11_2."""
    if piece.isascii() and piece.isdigit():
        return piece + "#"
    return "".join(c for c in unicodedata.normalize("NFKD", piece.casefold()) if c.isalnum() or c in "%+")


@lru_cache(maxsize=1 << 16)
def _piece_class(piece: str) -> str:
    if piece[:1].isalpha():
        return _WORD_CLASSES.get(piece_key(piece), "x")
    if piece[:1].isalnum():
        number = _NUMBER_CLASSES.fullmatch(piece)
        return str(number.lastgroup) if number else "x"
    return _SEPARATOR_CLASSES.get(piece, "_")


def split_name(text: str) -> Name:
    pieces = _PIECE.split(text)
    return Name(text, pieces, list(map(piece_key, pieces)), "".join(map(_piece_class, pieces)))
