"""The codes for why a column is left out. `present/notes.py` has the words for each."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

# Why a column counts as known when it does.
Reason = Literal[
    "chosen",
    "ungrouped",
    "series",
    "lookalike",
    "name",
    "label",
    "follow_up_name",
    "follow_up_length",
    "foretells_dropout",
    "implied",
    "summary",
    "looks_ahead",
    "only_for_a_class",
    "other_endpoint",
    "same_answer",
    "new",
]
IgnoredAs = Literal[
    "chosen",
    "identifies",
    "id",
    "row_number",
    "group_number",
    "shared_number",
    "dates",
    "free_text",
    "empty",
    "constant",
    "removed_wave",
    "text_among_numbers",
]


@dataclass(frozen=True)
class Why:
    """Why a variable is ignored."""

    code: IgnoredAs
    about: str = ""  # the user's own words, the removed wave, or the kind of group


BY_CHOICE, IDENTIFIES, AN_ID = Why("chosen"), Why("identifies"), Why("id")
TEXT_AMONG_NUMBERS = Why("text_among_numbers")
_VERSION_1 = {
    "your choice": BY_CHOICE,
    "identifies a person": IDENTIFIES,
    "an id": AN_ID,
    "an id or a row number": AN_ID,
    "dates": Why("dates"),
    "free text, or too many categories": Why("free_text"),
    "empty": Why("empty"),
    "the same for everyone": Why("constant"),
}


def from_version_1(sentence: str) -> Why:
    """Version 1 stored sentences. One without a code is kept as the user's own words."""
    if sentence.startswith("numbers mixed with text"):
        return TEXT_AMONG_NUMBERS
    if removed := re.fullmatch("was in (.*), which you removed", sentence, re.DOTALL):
        return Why("removed_wave", removed[1])
    return _VERSION_1.get(sentence, Why("chosen", sentence))
