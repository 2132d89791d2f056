"""Which value of a column is the event, and which say only that follow-up ended."""

from __future__ import annotations

import re

import numpy as np

from .. import text
from ..data.amounts import YES_WORDS
from ..engine.tree import Indices
from ..errors import InputError

CENSORED, EVENT, COMPETING = range(3)
_AN_EVENT = re.compile(
    r"(?i)^(d|e|event|ill|sick)$|dead|death|died|deceased|expired|relapse|recur|progress|fail|default|churn"
    r"|(un|not |non.?)censored|(non.?|not )surviv|\w lost$"
)
_NO_EVENT = re.compile(
    r"(?i)^(0|no|n|a|c|none|false|negative|absent|nein|non|control|well|healthy|ongoing|active)$|^(no|non|not)\b"
    r"|censor|alive|living|surviv|lost|withdr|drop.?out|moved|emigrat|end of|still|remission|function|free\b"
)
_DENIED = re.compile(r"(?i)^(no|non|not)\b(?!.?(censored|surviv))|free\b")
_DEATH = re.compile(r"(?i)d|dead|death|died|deceased")
_OTHER_CAUSE = re.compile(r"(?i)other|\b(no|non|not)\b|unrelated|compet")
# In a column of such a name, yes or 1 is the absence of the event. "cens" is used both ways.
_INVERTED = re.compile(r"(?i)(is.?|still.?)?(censored|cnsr|alive|living|survived|survivor)")
_EITHER_WAY = re.compile(r"(?i)cens|censor")


def _names_an_event(name: str) -> bool:
    return name.casefold() in YES_WORDS - {"1"} or bool(_AN_EVENT.search(name) and not _DENIED.search(name))


def _names_no_event(name: str) -> bool:
    return bool(_NO_EVENT.search(name)) and not _names_an_event(name) and "discharge" not in name.casefold()


def positive_class(classes: tuple[str, ...], sizes: Indices) -> int:
    """The event, by its name or by the other class's; or else the rarest class."""
    places = range(len(classes))
    # A letter is as likely a grade or a group.
    classes = tuple("?" if len(name) == 1 and name.casefold() in "acde" else name for name in classes)
    named = [p for p in places if _names_an_event(classes[p])]
    named = named or [p for p in places if len(classes) == 2 and _names_no_event(classes[1 - p])]
    return named[0] if len(named) == 1 else int(sizes.argmin())


def roles_of(classes: tuple[str, ...], sizes: Indices, column: str, chosen: str | None) -> Indices:
    """For each class: CENSORED, EVENT or COMPETING. `chosen` is the user's event."""
    places = [place for place in range(len(classes)) if sizes[place]]
    ended = [place for place in places if _names_no_event(classes[place])]
    if _INVERTED.fullmatch(column) and any(classes[place].casefold() in YES_WORDS for place in places):
        ended = [
            p for p in places if classes[p].casefold() in YES_WORDS or classes[p].strip("123456789") == ""
        ]
    elif not ended and len(places) > 1 and classes[places[0]].isdigit():
        ended = places[:1]  # as in 1 for alive and 2 for dead
    others = [place for place in places if place not in ended]
    candidates = [place for place in others if _names_an_event(classes[place])] or (
        others if ended or len(places) == 1 else []
    )
    if chosen is not None:
        named = [place for place in places if classes[place].casefold() == chosen.casefold()]
        if not named:
            raise InputError(f"Nobody has the event “{chosen}”. “{column}” holds {text.quoted(classes)}.")
        event = next((place for place in named if classes[place] == chosen), named[0])
    elif len(places) == 1 and not others:
        raise InputError(f"Nobody has the event: “{column}” holds only {text.quoted(classes)}.")
    elif not candidates or (_EITHER_WAY.fullmatch(column) and classes[places[0]].isdigit()):
        raise InputError(
            f"Which of {text.quoted(classes)} in “{column}” is the event? Choose it (--positive)."
        )
    else:
        event = max(
            candidates,
            key=lambda p: (not _OTHER_CAUSE.search(classes[p]), bool(_DEATH.fullmatch(classes[p])), sizes[p]),
        )
    rest = [place for place in places if place != event]
    unnamed = [place for place in rest if not _names_an_event(classes[place])]
    ended = [place for place in ended if place != event] or sorted(unnamed, key=lambda p: -sizes[p])[:1]
    roles = np.full(len(classes), COMPETING)
    roles[ended if len(rest) > 1 else rest], roles[event] = CENSORED, EVENT
    return roles
