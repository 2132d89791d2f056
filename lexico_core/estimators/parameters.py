"""Check an estimator's parameters and turn them into what the engine takes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..engine.growing import AUTOMATIC, Limits
from ..engine.tree import Floats

STATIC = -1
Rule = tuple[Callable[[Any], bool], str]


def is_whole(value: Any, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def is_within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high


def is_share(value: Any) -> bool:
    return not isinstance(value, Integral) and is_within(value, 0, 1) and value > 0


def one_of(*options: str) -> Rule:
    return (
        lambda value: isinstance(value, str) and value in options,
        f"one of {', '.join(map(repr, options))}",
    )


YES_OR_NO: Rule = (lambda value: isinstance(value, bool | np.bool_), "True or False")
NOT_NEGATIVE: Rule = (lambda value: is_within(value, 0, math.inf), "a number of at least 0")
RULES: dict[str, Rule] = {
    "threshold_gain": (
        lambda value: is_within(value, 0, math.inf) or one_of(AUTOMATIC)[0](value),
        "a number of at least 0, or 'auto'",
    ),
    "gamma": (lambda value: is_within(value, 0, 1e300), "a finite number of at least 0"),
    "min_penalized_gain": NOT_NEGATIVE,
    "criterion": one_of("entropy", "gini", "gain_ratio"),
    "splitter": one_of("lexicoRF", "best"),
    "max_depth": (lambda value: value is None or is_whole(value, 1), "None or an integer of at least 1"),
    "min_samples_split": (
        lambda value: is_whole(value, 2) or is_share(value),
        "an integer of at least 2 or a fraction in (0, 1]",
    ),
    "min_samples_leaf": (
        lambda value: is_whole(value, 1) or (is_share(value) and value < 1),
        "an integer of at least 1 or a fraction in (0, 1)",
    ),
    "min_weight_fraction_leaf": (lambda value: is_within(value, 0, 0.5), "a number from 0 to 0.5"),
    "max_features": (
        lambda value: (
            value is None or is_whole(value, 1) or is_share(value) or one_of("sqrt", "log2")[0](value)
        ),
        "None, 'sqrt', 'log2', an integer of at least 1 or a fraction in (0, 1]",
    ),
    "max_leaf_nodes": (lambda value: value is None or is_whole(value, 2), "None or an integer of at least 2"),
    "min_impurity_decrease": NOT_NEGATIVE,
    "ccp_alpha": NOT_NEGATIVE,
    "class_weight": (
        lambda value: value is None or isinstance(value, Mapping) or one_of("balanced")[0](value),
        "None, 'balanced' or a dictionary from class to weight",
    ),
    "random_state": (
        lambda value: value is None or is_whole(value, 0) or isinstance(value, np.random.RandomState),
        "None, an integer of at least 0 or a numpy RandomState",
    ),
    "n_jobs": (
        lambda value: value is None or (isinstance(value, Integral) and value != 0),
        "None or an integer other than 0",
    ),
}


def check_parameters(estimator: Any, rules: Mapping[str, Rule]) -> None:
    for name, value in vars(estimator).items():
        if name in rules and not rules[name][0](value):
            raise ValueError(
                f"The {name!r} parameter of {type(estimator).__name__} must be {rules[name][1]}. "
                f"Got {value!r} instead."
            )


def limits_of(estimator: Any, n_rows: int, n_candidates: int) -> Limits:
    """Resolve fractions and named sizes as scikit-learn does."""
    return Limits(
        max_depth=estimator.max_depth,
        min_samples_split=max(2, count_rows(estimator.min_samples_split, n_rows)),
        min_samples_leaf=count_rows(estimator.min_samples_leaf, n_rows),
        min_weight_fraction_leaf=estimator.min_weight_fraction_leaf,
        max_features=count_features(estimator.max_features, n_candidates),
        max_leaf_nodes=estimator.max_leaf_nodes,
        min_impurity_decrease=estimator.min_impurity_decrease,
        ccp_alpha=estimator.ccp_alpha,
    )


def count_rows(size: float, n_rows: int) -> int:
    return min(int(size), n_rows + 1) if isinstance(size, Integral) else math.ceil(size * n_rows)


def count_features(max_features: Any, n_columns: int) -> int:
    if max_features is None:
        return n_columns
    if isinstance(max_features, str):
        return max(1, int(math.sqrt(n_columns) if max_features == "sqrt" else math.log2(n_columns)))
    if isinstance(max_features, Integral):
        return int(max_features)
    return max(1, int(max_features * n_columns))


def resolve_groups(features_group: Any, n_columns: int, names: Sequence[str] | None) -> list[list[int]]:
    """Each attribute's column numbers, oldest first, with -1 for a wave that was not measured."""
    if features_group is None:
        return []
    if isinstance(features_group, Mapping):
        features_group = list(features_group.values())
    if not _is_list(features_group) or not all(_is_list(group) for group in features_group):
        raise ValueError(
            "features_group must be a list with one list of columns for each attribute, "
            f"such as [[0, 1], [2, 3]]. Got {features_group!r} instead."
        )
    number_of = None if names is None else {name: number for number, name in enumerate(names)}
    groups, seen = [], set()
    for group in features_group:
        groups.append([_column_number(column, n_columns, number_of) for column in group])
        for column, number in zip(group, groups[-1], strict=True):
            if number != STATIC and number in seen:
                raise ValueError(f"features_group lists column {column!r} twice.")
            seen.add(number)
    return groups


def waves_of(groups: Iterable[Sequence[int]], n_columns: int) -> Floats:
    """Each column's position in its group; -1 if it is static."""
    waves = np.full(n_columns, float(STATIC))
    for group in groups:
        for wave, column in enumerate(group):
            if column != STATIC:
                waves[column] = wave
    return waves


def _is_list(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | set | frozenset | Mapping)


def _column_number(column: Any, n_columns: int, number_of: Mapping[str, int] | None) -> int:
    if column is None:
        return STATIC
    if isinstance(column, str):
        if number_of is None:
            raise ValueError(f"features_group names column {column!r}, but X has no column names.")
        if column not in number_of:
            raise ValueError(f"features_group names column {column!r}, which X does not have.")
        return number_of[column]
    if not is_whole(column, STATIC) or column >= n_columns:
        raise ValueError(
            f"features_group holds {column!r}, which is not a column name, "
            f"a column index from 0 to {n_columns - 1}, or -1 for a gap."
        )
    return int(column)
