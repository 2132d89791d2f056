"""Which value of a column is the event, and which say only that follow-up ended."""

from __future__ import annotations

import re

import numpy as np

from .. import text
from ..data.amounts import YES_WORDS
from ..engine.tree import Indices
from ..errors import InputError

CENSORED, EVENT, COMPETING = range(3)
_NO_EVENT = re.compile(
    r"(?i)^(0|no|n|none|false|negative|absent|nein|non|control|well|healthy|ongoing|active)$"
    r"|censor|alive|living|surviv|lost|withdr|drop.?out|moved|end of|\bno (event|\w+)|\bnot\b|free\b"
)
_DEATH = re.compile(r"(?i)dead|death|died|deceased")


def roles_of(classes: tuple[str, ...], sizes: Indices, column: str, chosen: str | None) -> Indices:
    """For each class: CENSORED, EVENT or COMPETING. `chosen` is the user's event."""
    places = [place for place in range(len(classes)) if sizes[place]]
    ended = [place for place in places if _NO_EVENT.search(classes[place])]
    if len(places) <= 2 and re.search("(?i)cens(or|$)", column) and all(len(name) <= 5 for name in classes):
        ended = [place for place in places if classes[place].casefold() in YES_WORDS]
    elif not ended and len(places) > 1 and classes[places[0]].isdigit():
        ended = places[:1]  # as in 1 for alive and 2 for dead
    if chosen is not None:
        named = [place for place in places if classes[place].casefold() == chosen.casefold()]
        if not named:
            raise InputError(f"Nobody has the event “{chosen}”. “{column}” holds {text.quoted(classes)}.")
        event = next((place for place in named if classes[place] == chosen), named[0])
    elif others := [place for place in places if place not in ended]:
        event = max(others, key=lambda place: (bool(_DEATH.search(classes[place])), sizes[place]))
        if not ended and not _DEATH.search(classes[event]):
            event = min(others, key=lambda place: (classes[place].casefold() not in YES_WORDS, sizes[place]))
    else:
        raise InputError(f"Nobody has the event: “{column}” holds only {text.quoted(classes)}.")
    rest = [place for place in places if place != event]
    ended = [place for place in ended if place != event] or sorted(rest, key=lambda place: -sizes[place])[:1]
    roles = np.full(len(classes), COMPETING)
    roles[ended], roles[event] = CENSORED, EVENT
    return roles
