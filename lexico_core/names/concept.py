"""A concept is the set of spellings that mean one thing."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from .tokenizer import folded, phrase_of


@dataclass(frozen=True)
class Concept:
    """`a | b` means either, and `a + b` one after the other, with or without a separator between them."""

    pattern: str  # for the folded words of a name, with a space between each two

    def __or__(self, other: Concept) -> Concept:
        return Concept(f"{self.pattern}|{other.pattern}")

    def __add__(self, other: Concept) -> Concept:
        return Concept(f"(?:{self.pattern}) ?(?:{other.pattern})")

    def beside(self, other: Concept) -> Concept:
        """In either order."""
        return (self + other) | (other + self)

    @property
    def optional(self) -> Concept:
        return Concept(f"(?:{self.pattern})?")

    def is_in(self, name: str) -> bool:
        return self._words.search(phrase_of(name)) is not None

    def is_all_of(self, name: str) -> bool:
        return self._words.fullmatch(phrase_of(name)) is not None

    def starts(self, name: str) -> bool:
        return self._words.match(phrase_of(name)) is not None

    def ends(self, name: str) -> bool:
        return any(match.end() == len(match.string) for match in self._words.finditer(phrase_of(name)))

    def removed_from(self, name: str) -> str:
        """The other words."""
        return " ".join(self._words.sub("", phrase_of(name)).split())

    @cached_property
    def _words(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{self.pattern})\b")


def spelled(spellings: str) -> Concept:
    """Spellings stand between spaces. `_` joins the words of one, and `*` stands for any further letters."""
    longest_first = sorted(spellings.split(), key=len, reverse=True)
    return Concept("|".join(map(_pattern_of, longest_first)))


def _pattern_of(spelling: str) -> str:
    if unicodedata.east_asian_width(spelling[0]) == "W":  # these scripts put no spaces between words
        spelling = f"*{spelling}*"
    words = (r"\w*".join(map(folded, word.split("*"))) for word in spelling.split("_"))
    return " ?".join(words)
