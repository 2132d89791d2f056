"""What a column's name says about its role: a person's id, a group's, a row number or a time."""

from __future__ import annotations

import re

_ID_WORDS = set(
    "id ids nr idcode idauniq idno pid pidp eid rid ptid uid uuid seqn patno hhid hhidpn caseid subjid "
    "hid hidp psu usubjid mergeid xwaveid rowid rowname rownames mrn lopnr "
    "identifiant identifier kennung".split()
)
_PERSON_WORDS = set(
    "pid pidp ptid patno subjid usubjid hhidpn idauniq seqn mrn subject subj patient pat participant person "
    "pers respondent individual resp patienten proband probanden teilnehmer personen "
    "paciente paziente".split()
)
_WHOLE_ID_NAMES = set(
    "subject subj patient participant person respondent case index row key no proband".split()
)
_ROW_NAME = re.compile(r"row(id|no|nr|num|number|names?)?|index|obs|unnamed|column|line|seq|x|n")
_GROUPS = {
    "households": "household hh hid hidp idahhw family fam couple dwelling mother pair twinpair haushalt "
    "haushalts menage hogar",
    "sites": "site centre center clinic hospital practice ward facility school class classroom cluster psu "
    "village community area region district county tract stratum team firm company group",
    "staff": "doctor gp physician provider interviewer nurse teacher therapist",
}
_GROUP_OF = {word: kind for kind, members in _GROUPS.items() for word in members.split()}
_NUMBER_ENDING = re.compile("^(numero|id)(de|du)?|(id|no|nr|num|number|nummer|code)$")


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def is_named_like_id(name: str) -> bool:
    words = words_in(name)
    stem = _NUMBER_ENDING.sub("", "".join(words))
    return (
        bool(_ID_WORDS.intersection(words))
        or not _WHOLE_ID_NAMES.isdisjoint([stem, "".join(words)])
        or (stem != "".join(words) and (stem in _GROUP_OF or stem in _PERSON_WORDS))
    )


def is_named_like_person(name: str) -> bool:
    """Unlike a bare "id", this cannot be the number of anything but a person."""
    words = words_in(name)
    stem = _NUMBER_ENDING.sub("", "".join(words))
    return is_named_like_id(name) and not _PERSON_WORDS.isdisjoint([*words, stem])


def is_named_like_row_number(name: str) -> bool:
    return _ROW_NAME.fullmatch("".join(words_in(name))) is not None


def group_numbered_by(name: str) -> str | None:
    """The kind of group, such as households, if the name is that of a group or of its number."""
    words = words_in(name)
    if is_named_like_person(name):
        return None
    for word in ["".join(words), *(words if is_named_like_id(name) else [])]:
        if kind := _GROUP_OF.get(word) or _GROUP_OF.get(_NUMBER_ENDING.sub("", word)):
            return kind
    return None
