"""The codes for who placed a column, and why one is ignored. `present/notes.py` has their words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# Who placed a column in time, where it was no rule of `evidence`.
CHOSEN = "chosen"  # the user
NAMED = "named"  # the user, by naming it in a condition or as a subgroup
UNGROUPED = "ungrouped"  # the grid, before the column was taken out of it
SAVED = "saved"  # nobody: an earlier version assumed it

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
