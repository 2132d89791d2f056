"""Which value of a column is the event, and which say only that follow-up ended."""

from __future__ import annotations

import re

import numpy as np

from .. import text
from ..engine.tree import Indices
from ..errors import InputError
from ..names.answers import YES_WORDS, names_an_event, names_death, names_no_event
from ..names.concept import spelled
from ..names.vocabulary import ALIVE

CENSORED, EVENT, COMPETING = range(3)
_OTHER_CAUSE = re.compile(r"(?i)other|\b(no|non|not)\b|unrelated|compet")
# In a column of such a name, yes or 1 is the absence of the event. "cens" is used both ways.
_INVERTED = spelled("is still").optional + (ALIVE | spelled("living censored cnsr"))
_EITHER_WAY = spelled("cens censor")


def positive_class(classes: tuple[str, ...], sizes: Indices) -> int:
    """The event, by its name or by the other class's; or else the rarest class."""
    places = range(len(classes))
    # A letter is as likely a grade or a group.
    classes = tuple("?" if len(name) == 1 and name.casefold() in "acde" else name for name in classes)
    named = [p for p in places if names_an_event(classes[p])]
    named = named or [p for p in places if len(classes) == 2 and names_no_event(classes[1 - p])]
    return named[0] if len(named) == 1 else int(sizes.argmin())


def roles_of(classes: tuple[str, ...], sizes: Indices, column: str, chosen: str | None) -> Indices:
    """For each class: CENSORED, EVENT or COMPETING. `chosen` is the user's event."""
    places = [place for place in range(len(classes)) if sizes[place]]
    ended = [place for place in places if names_no_event(classes[place])]
    if _INVERTED.is_all_of(column) and any(classes[place].casefold() in YES_WORDS for place in places):
        ended = [
            p for p in places if classes[p].casefold() in YES_WORDS or classes[p].strip("123456789") == ""
        ]
    elif not ended and len(places) > 1 and classes[places[0]].isdigit():
        ended = places[:1]  # as in 1 for alive and 2 for dead
    others = [place for place in places if place not in ended]
    candidates = [place for place in others if names_an_event(classes[place])] or (
        others if ended or len(places) == 1 else []
    )
    if chosen is not None:
        named = [place for place in places if classes[place].casefold() == chosen.casefold()]
        if not named:
            raise InputError(f"Nobody has the event “{chosen}”. “{column}” holds {text.quoted(classes)}.")
        event = next((place for place in named if classes[place] == chosen), named[0])
    elif len(places) == 1 and not others:
        raise InputError(f"Nobody has the event: “{column}” holds only {text.quoted(classes)}.")
    elif not candidates or (_EITHER_WAY.is_all_of(column) and classes[places[0]].isdigit()):
        raise InputError(
            f"Which of {text.quoted(classes)} in “{column}” is the event? Choose it (--positive)."
        )
    else:
        event = max(
            candidates,
            key=lambda p: (not _OTHER_CAUSE.search(classes[p]), names_death(classes[p]), sizes[p]),
        )
    rest = [place for place in places if place != event]
    unnamed = [place for place in rest if not names_an_event(classes[place])]
    ended = [place for place in ended if place != event] or sorted(unnamed, key=lambda p: -sizes[p])[:1]
    roles = np.full(len(classes), COMPETING)
    roles[ended if len(rest) > 1 else rest], roles[event] = CENSORED, EVENT
    return roles
