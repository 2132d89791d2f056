"""Rewrite an older study file in today's format. `migration` does what needs the data."""

from __future__ import annotations

import re
from typing import Any

import msgspec

from .reasons import AN_ID, BY_CHOICE, IDENTIFIES, TEXT_AMONG_NUMBERS, Why

Fields = dict[str, Any]
_SENTENCES_OF_VERSION_1 = {
    "your choice": BY_CHOICE,
    "identifies a person": IDENTIFIES,
    "an id": AN_ID,
    "an id or a row number": AN_ID,
    "dates": Why("dates"),
    "free text, or too many categories": Why("free_text"),
    "empty": Why("empty"),
    "the same for everyone": Why("constant"),
}


def upgraded(content: msgspec.Raw, version: int) -> bytes | msgspec.Raw:
    if version >= 5:
        return content
    study = msgspec.json.decode(content, type=Fields)
    if version == 1:
        _from_version_1(study)
    if version < 3:
        _part(study, "settings")["category_sets"] = False
    _from_version_4(study)
    return msgspec.json.encode(study)


def _part(whole: Fields, name: str) -> Fields:
    whole[name] = msgspec.convert(whole.get(name, {}), Fields)
    return whole[name]


def _from_version_1(study: Fields) -> None:
    mapping, settings = _part(study, "mapping"), _part(study, "settings")
    ignored = msgspec.convert(mapping.get("ignored", []), list[tuple[str, str]])
    mapping["ignored"] = [(name, _code_of(sentence)) for name, sentence in ignored]
    _part(_part(study, "source"), "options")["as_stored"] = True
    if study.get("long") is not None:
        _part(study, "long")["as_version_1"] = True
    # It predicted the commoner class, which under class weights is the default cut-off's choice.
    settings["cutoff"] = None if settings.get("class_weight") else 0.5
    study["notices"] = ["version_1"]


def _code_of(sentence: str) -> Why:
    """A sentence without a code is kept as the user's own words."""
    if sentence.startswith("numbers mixed with text"):
        return TEXT_AMONG_NUMBERS
    if removed := re.fullmatch("was in (.*), which you removed", sentence, re.DOTALL):
        return Why("removed_wave", removed[1])
    return _SENTENCES_OF_VERSION_1.get(sentence, Why("chosen", sentence))


def _from_version_4(study: Fields) -> None:
    """Until then, people were drawn by their rows, and a column was used unless a timing spoke against it."""
    mapping, outcome = _part(study, "mapping"), {}
    mapping["in_file_order"] = True
    if study.get("outcome") is not None:
        outcome = study["outcome"] = {"task": "classes", "ahead": 0, "incident": False} | _part(
            study, "outcome"
        )
    older = {name: outcome.pop(name) for name in ("same_answer", "prevalent") if name in outcome}
    study["older"] = msgspec.json.encode(older | {"timings": mapping.pop("timings", [])}).decode()
