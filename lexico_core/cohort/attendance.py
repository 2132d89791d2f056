"""Who came to a wave. Some columns are filled in for absent people too, and so do not tell."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..engine.tree import Floats, Mask

_ROLL_NAME = re.compile(
    r"(?i)dead|died|death|alive|vital|stat|inw|attend|respon|complet|interview|dropout|lost"
)
_FEWEST = 3
_MOST_STATES = 10


def attendance(attributes: Sequence[tuple[str, Floats]], n_people: int, n_waves: int) -> Mask:
    """People × waves. Each attribute has a name, and values of that shape."""
    came = np.zeros((n_people, n_waves), dtype=bool)
    for wave in range(n_waves):
        pairs = [(name, values[:, max(0, wave - 1) : wave + 1]) for name, values in attributes]
        came[:, wave] = came_to_last(pairs, n_people)
    return came


def came_to_last(attributes: Sequence[tuple[str, Floats]], n_people: int) -> Mask:
    """Who has a measurement at the last of the attributes' waves. Nothing later is looked at."""
    attributes = [(name, values) for name, values in attributes if not np.isnan(values[:, -1]).all()]
    if not attributes:
        return np.zeros(n_people, dtype=bool)
    present = np.array([~np.isnan(values[:, -1]) for _, values in attributes])
    listed: Mask = np.logical_or.reduce(present)
    shares = present[:, listed].mean(axis=1)
    if shares.min() == 1:
        return listed
    has_gaps = shares < 1
    tells = np.ones(len(attributes), dtype=bool)
    n_answers = present[has_gaps].sum(axis=0)
    for index, (name, values) in enumerate(attributes):
        others = int(has_gaps.sum() - has_gaps[index])
        absent = n_answers - (present[index] & has_gaps[index]) == 0
        if others and (absent & present[index]).any():
            is_clock = not has_gaps[index] and _is_clock(values)
            tells[index] = not (is_clock or _is_roll_call(name, values, absent, others))
    seen_before = np.logical_or.reduce([~np.isnan(values[:, 0]) for _, values in attributes])
    if listed[seen_before].all() and _vanish_together(
        present[has_gaps & tells][:, listed], (~has_gaps & tells).sum()
    ):
        tells &= has_gaps
    return np.logical_or.reduce(present[tells]) if tells.any() else listed


def _is_clock(values: Floats) -> bool:
    """It moves on by the same step for everyone, as an age worked out from the calendar does."""
    steps = values[:, -1] - values[:, -2] if values.shape[1] > 1 else values[:, -1]
    steps = steps[~np.isnan(steps)]
    return bool(len(steps) >= 10 and np.isclose(steps, np.median(steps), atol=1e-6).mean() >= 0.99)


def _is_roll_call(name: str, values: Floats, absent: Mask, n_others: int) -> bool:
    """One of its values, such as "dead", means that nothing else was measured."""
    now = values[:, -1]
    if len(np.unique(now[:200])) > _MOST_STATES + 1:
        return False
    is_named = _ROLL_NAME.search(name) is not None
    for state in np.unique(now[absent & ~np.isnan(now)])[:_MOST_STATES]:
        is_in, is_out = now == state, ~np.isnan(now) & (now != state)
        if absent[is_in].mean() < 0.95 or (is_out.any() and absent[is_out].mean() > 0.5):
            continue
        # A question that skips others, such as "employed?", lets people come back.
        lasts = values.shape[1] < 2 or not (is_out & (values[:, -2] == state)).any()
        if is_named or (is_in.sum() >= _FEWEST and n_others > 1 and lasts):
            return True
    return False


def _vanish_together(present: Mask, n_complete: int) -> bool:
    """Most attributes are missing for the same people, so the few complete ones come from elsewhere."""
    if len(present) < max(2, 2 * n_complete):
        return False
    n_absent = (~present.any(axis=0)).sum()
    return bool(n_absent >= max(5, 0.8 * np.median((~present).sum(axis=1))))
