"""Give each word and number of a name a one-character class.

The string of classes is the name's shape. A wide file has thousands of names but few shapes, so the
grammar of times runs once a shape.

    n number   Y year   D 202003 or 20200301   l other letter   x other word
    C counter  T "t"    U unit   P phase   F follow-up   G filler   L lag   A ago
    M month    S season Q "q"    R first, second...      N two, III...   O st, nd...
    + nothing between two pieces   . dot   - dash or slash   ~ minus sign   _ any other separator
"""

import re
from functools import lru_cache
from typing import NamedTuple

from lexico_core.names import times as words
from lexico_core.names.tokenizer import cut, folded

_PHRASES = "follow up|time point|base line|last visit|end of (?:treatment|study)".replace(" ", "[ _.-]?")
_GLUED = "pre|post|baseline|base|bl|fu|wave|visit|week|month"
# Words for a time are often written in several parts, or run together with another.
_TIME_PIECES = "|".join(
    [
        f"(?=[bBeEfFlLtT])(?i:{_PHRASES})",
        "(?:[Pp]re|[Pp]ost)(?=[a-z]{3})(?!fix)|(?:PRE|POST)(?=[A-Z]{3})",  # preweight
        "(?<=[0-9])(?i:[dwmy](?=fu))",  # 6mfu
        f"[A-Z]{{2,12}}?(?=(?:{_GLUED}|{_GLUED.upper()}|[wtv](?=[0-9]))(?![A-Za-z]))",  # BDIpre, BMIw1
        f"[A-Z]?[a-z]{{2,12}}?(?=(?:{_GLUED})(?![a-z]))",  # bdipre
    ]
)
_WORD_CLASSES = {
    word: symbol
    for symbol, members in [
        ("N", [word for word in words.NUMERALS if len(word) > 1]),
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
_PADDING = " \t\r\n_.-:,/"
_ONLY_REDCAP_ARM = re.compile(r"(?:^|_)arm_1(?![0-9])")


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
        if right[:1] in (")", "]") and (left[-1:] in ("(", "[") or not before):
            left, right = left[:-1], right[1:]
        if len(before) > 2 and before[-1].lower() in ("at", "in"):
            before, left = before[:-2], before[-2]
        # The separator that holds a bracket or a sign belongs to the name.
        joint = left if left.strip(_PADDING) and not right.strip(_PADDING) else right or left or "_"
        stem = _ONLY_REDCAP_ARM.sub("", "".join(before) + joint + "".join(after))
        is_tuple = stem.startswith("('")  # A two-level pandas header.
        return stem.strip(_PADDING + "()'" if is_tuple else _PADDING).strip()


@lru_cache(maxsize=1 << 16)
def piece_key(piece: str) -> str:
    """A piece without case, accents and separators. Numbers end in a mark so that 1_12 is not 11_2."""
    return piece + "#" if piece.isascii() and piece.isdigit() else folded(piece)


@lru_cache(maxsize=1 << 16)
def _piece_class(piece: str) -> str:
    if piece[:1].isalpha():
        return _WORD_CLASSES.get(piece_key(piece), "l" if len(piece) == 1 else "x")
    if piece[:1].isalnum():
        number = _NUMBER_CLASSES.fullmatch(piece)
        return str(number.lastgroup) if number else "x"
    return _SEPARATOR_CLASSES.get(piece, "_")


def split_name(text: str) -> Name:
    pieces = cut(text, _TIME_PIECES)
    return Name(text, pieces, list(map(piece_key, pieces)), "".join(map(_piece_class, pieces)))
