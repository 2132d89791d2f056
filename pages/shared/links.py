"""The address of a view. It says nothing of uploaded data."""

from __future__ import annotations

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import asdict, replace
from functools import cache

import msgspec

from lexico_core import text
from lexico_core.analysis.person import Person
from lexico_core.checking import checked
from lexico_core.errors import InputError
from lexico_core.models import MODELS
from lexico_core.study import Settings, Study
from lexico_core.workspace import open_example

from .visitor import Visitor

_IN_A_LESSON = "at."
_OTHER_PARAMETERS = "example", "study", "node", "view", "lesson", "tab", "person"
_MOST_BYTES = 1_000_000


@cache
def _as_it_comes(example: str) -> Study:
    return open_example(example)[1]


def parameters_of(visitor: Visitor, lesson: str | None = None) -> dict[str, str]:
    """Settings stay readable. Any other choice on an example packs the whole study into `study`."""
    study, found = visitor.study, {}
    if example := study.source.example:
        usual = _as_it_comes(example)
        found = {k: str(v) for k, v in asdict(study.settings).items() if v != getattr(usual.settings, k)}
        if replace(study, settings=usual.settings) != usual:
            found["study"] = urlsafe_b64encode(zlib.compress(study.to_json().encode())).decode()
        found |= {"node": ",".join(map(str, visitor.selected))} if visitor.selected[1] else {}
        found |= {"view": visitor.view} if visitor.view != "both" else {}
        found |= {"tab": visitor.tab} if visitor.tab else {}
        if visitor.panel == "person" and visitor.person:
            found["person"] = json.dumps([visitor.person.index, visitor.person.edits])
        found = {"example": example} | found if found or example != "ageing" else {}
    if lesson:
        values = visitor.lesson_values.items() if example else ()
        found |= {"lesson": lesson} | {_IN_A_LESSON + label: json.dumps(value) for label, value in values}
    return found


def follow(visitor: Visitor, parameters: dict[str, str]) -> None:
    """Take a link's choices. Its example is loaded already."""
    settings = {name: value for name, value in parameters.items() if name in asdict(Settings())}
    in_lesson = {name: value for name, value in parameters.items() if name.startswith(_IN_A_LESSON)}
    try:
        if "study" in parameters:
            packed = urlsafe_b64decode(parameters["study"])
            study = Study.from_json(zlib.decompressobj().decompress(packed, _MOST_BYTES))
            if study.source.digest != visitor.study.source.digest:
                raise ValueError
            visitor.study = visitor.workspace.adopt(study)
        visitor.lesson_values = {
            name.removeprefix(_IN_A_LESSON): json.loads(v) for name, v in in_lesson.items()
        }
        if "person" in parameters:
            visitor.person, visitor.panel = _person(visitor, parameters["person"]), "person"
    except (ValueError, zlib.error, msgspec.DecodeError) as error:
        raise InputError("This link is damaged or cut short, so the example opens as it comes.") from error
    visitor.study = replace(
        visitor.study, settings=checked(Settings, asdict(visitor.study.settings) | settings)
    )
    tree, _, address = parameters.get("node", "").partition(",")
    visitor.selected = (tree, address) if address else visitor.selected
    visitor.view = parameters["view"] if parameters.get("view") in (*MODELS, "outline") else "both"
    visitor.tab = parameters.get("tab", "")
    if unknown := sorted(parameters.keys() - {*settings, *in_lesson, *_OTHER_PARAMETERS}):
        raise InputError(
            f"The link has {text.quoted(unknown)}, which is no setting. The rest of it was used."
        )


def _person(visitor: Visitor, written: str) -> Person:
    index, edits = msgspec.json.decode(written, type=tuple[int, dict[str, float | None]])
    cohort = visitor.workspace.fitter.lexico(visitor.study).cohort
    n_levels = {feature.column: len(feature.coding.levels) for feature in cohort.features}
    if not 0 <= index < len(cohort.y) or any(
        column not in n_levels or (n_levels[column] and value not in (None, *range(n_levels[column])))
        for column, value in edits.items()
    ):
        raise ValueError(written)
    return Person(cohort, index, edits)
