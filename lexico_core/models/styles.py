"""What the lexicographic tree may split on: the values of `Settings.splits`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..cohort.cohort import Cohort
from ..errors import InputError
from ..estimators.oblique import LexicoObliqueTreeClassifier
from ..study import Settings

MAX_CHANGE_CELLS = 300_000_000


@dataclass(frozen=True)
class Style:
    title: str
    label: str
    in_methods: str
    estimator: Callable[..., Any]  # of the cohort, the settings, and the parameters that every style takes
    own_settings: tuple[str, ...] = ()


def _single(cohort: Cohort, settings: Settings, **parameters: Any) -> Any:
    return cohort.outcome.estimators.tree(**parameters)


def _oblique(cohort: Cohort, settings: Settings, **parameters: Any) -> Any:
    return LexicoObliqueTreeClassifier(
        projections=settings.splits,
        feature_combinations=settings.feature_combinations,
        standardize=True,
        change_groups=cohort.groups("numeric"),
        **parameters,
    )


def _changes(cohort: Cohort, settings: Settings, **parameters: Any) -> Any:
    if len(cohort.y) * len(cohort.groups("numeric")) * len(cohort.waves) ** 2 > 2 * MAX_CHANGE_CELLS:
        raise InputError(
            "There are too many pairs of waves to take every change. Use fewer waves or attributes."
        )
    return _oblique(cohort, settings, **parameters)


SINGLE = Style("Lexicographic tree", "One column", "", _single)
STYLES = {
    "single": SINGLE,
    "change": Style(
        "Lexicographic tree, changes",
        "A column or its change",
        "Its candidates included each numeric attribute's changes between waves.",
        _changes,
    ),
    "random": Style(
        "Lexicographic tree, random sums",
        "A random sum of columns",
        "Its candidates were sparse random sums of standardised columns.",
        _oblique,
        ("feature_combinations",),
    ),
}


def style_of(settings: Settings) -> Style:
    return STYLES[settings.splits]
