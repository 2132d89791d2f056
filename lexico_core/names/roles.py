"""What a whole name says that its column is: a person's id, a group's, a length of follow-up."""

from __future__ import annotations

from . import vocabulary as v
from .concept import Concept, spelled

_ANY_GROUP = v.GROUPS["households"] | v.GROUPS["sites"] | v.GROUPS["staff"]
_A_BARE_ID = spelled("subject subj patient participant person respondent case index row key no proband")
_A_NUMBERED_ID = v.NUMBER.beside(_A_BARE_ID | v.PERSON | _ANY_GROUP)
_A_PERSON = v.PERSON | v.NUMBER.beside(v.PERSON)
_NUMBERED_GROUPS = {kind: group | v.NUMBER.beside(group) for kind, group in v.GROUPS.items()}

_AN_ENDING = v.FOLLOW_UP | v.SURVIVAL | v.CENSORED | v.DEATH | v.RELAPSE | spelled("event person study obs")
_OF = spelled("of in")
_A_LENGTH = (
    (_AN_ENDING + _OF.optional + v.SPAN)
    | (v.SPAN + (_OF | v.UNTIL).optional + v.END.optional + _AN_ENDING)
    | spelled("tte ttd pyrs pyears permth")
    | Concept("[a-z]time")  # the letter stands for the event, as in dtime
)
_A_BARE_LENGTH = v.FOLLOW_UP | v.SURVIVAL | (v.SPAN + _OF.optional + v.SPAN.optional) | spelled("t")
_A_DATE_OR_SIZE = spelled("year yr month day length")
_A_TIME_UNTIL = v.SPAN + v.UNTIL
_A_COUNT_OF_VISITS = (v.COUNT + _OF.optional + v.OBSERVATION) | (v.OBSERVATION + spelled("count attended"))
_A_TIME = v.SPAN | v.VISIT | v.DATE | v.FOLLOW_UP | spelled("t syear event quarter semester jahr année")
_ONCE_IN_A_LIFE = v.BIRTH | v.DEATH | spelled("onset diagnosis entry end duration length")
_AN_INTERVALS_START = spelled("start tstart t_start")


def is_id(name: str) -> bool:
    return v.ID.is_in(name) or _A_BARE_ID.is_all_of(name) or _A_NUMBERED_ID.is_all_of(name)


def is_person(name: str) -> bool:
    """Unlike a bare "id", this cannot be the number of anything but a person."""
    return is_id(name) and _A_PERSON.is_in(name)


def is_row_number(name: str) -> bool:
    return v.ROW.is_all_of(name)


def group_numbered_by(name: str) -> str | None:
    """The kind of group, such as households, if the name is that of a group or of its number."""
    if is_person(name):
        return None
    for kind, group in _NUMBERED_GROUPS.items():
        if group.is_all_of(name) or (is_id(name) and group.is_in(name)):
            return kind
    return None


def is_time_of_visit(name: str) -> bool:
    return _AN_INTERVALS_START.is_all_of(name) or (_A_TIME.is_in(name) and not _ONCE_IN_A_LIFE.is_in(name))


def is_length_of_follow_up(name: str) -> bool:
    """Such as futime, "days to relapse", or a time of nothing in particular."""
    is_named = _A_LENGTH.is_in(name) or _A_TIME_UNTIL.is_in(name)
    return is_named or (_A_BARE_LENGTH.is_all_of(name) and not _A_DATE_OR_SIZE.is_all_of(name))


def is_count_of_visits(name: str) -> bool:
    return _A_COUNT_OF_VISITS.is_in(name)


def unit_in(name: str) -> str:
    """The unit of time that a name states, if any."""
    return next((unit for unit, spellings in v.UNITS.items() if spellings.is_in(name)), "")
