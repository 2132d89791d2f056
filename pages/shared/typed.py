"""Read the lists that people type."""

import re

from lexico_core.data.amounts import as_number
from lexico_core.errors import InputError


def codes_in(typed: str | None) -> tuple[str, ...]:
    """Commas part the codes, and so do spaces where a piece is not a phrase such as "not done"."""
    codes: list[str] = []
    for piece in re.split("[,;]", typed or ""):
        words = piece.split()
        are_codes = sum(as_number(word) != as_number(word) for word in words) <= 1
        codes += words if are_codes else [" ".join(words)]
    return tuple(dict.fromkeys(codes))


def window_ends(typed: str) -> tuple[float, ...]:
    pieces = [piece for piece in re.split(r"[,;\s]+", typed) if piece]
    if not all(re.fullmatch(r"-?\d{1,15}(\.\d+)?", piece) for piece in pieces):
        raise InputError(
            "Type the ends of the windows as numbers with commas between them, such as 90, 270, 540."
        )
    return tuple(sorted(set(map(float, pieces))))
