"""Put unordered categories in order of their outcome, so that one cut parts a set of them from the rest.

Many small categories would fall into a convincing order by chance alone, and crowd out real predictors.
So a category gets a place of its own only with evidence. The others stay together, at 0.
"""

from __future__ import annotations

import numpy as np
from scipy.special import fdtrc, ndtri

from ..engine.tree import Floats, Mask
from .coding import Coding

_BY_CHANCE = 0.01
_FEWEST = 5  # also keeps rare names out of the rules
_FEWEST_TO_STAND_OUT = 10


def ranks_of(coding: Coding, places: Floats, tendencies: Floats, weights: Floats) -> tuple[float, ...]:
    """A number for each level. `tendencies` has a row for each person, and a column or one for each class."""
    known, n_levels = ~np.isnan(places), len(coding.levels)
    levels, weights, tendencies = places[known].astype(np.intp), weights[known], tendencies[known]
    totals = np.bincount(levels, weights, n_levels)
    if np.count_nonzero(totals) < 2:
        return (0.0,) * n_levels
    tendencies = tendencies - np.average(tendencies, axis=0, weights=weights)
    tendencies /= np.abs(tendencies).max() or 1
    sums = np.column_stack([np.bincount(levels, weights * own, n_levels) for own in tendencies.T])
    means = sums / np.maximum(totals, 1e-300)[:, None]
    sizes = totals**2 / np.maximum(np.bincount(levels, weights**2, n_levels), 1e-300)  # Kish's, under weights
    within = np.average(((tendencies - means[levels]) ** 2).sum(axis=1), weights=weights)
    is_apart = _has_evidence((means**2).sum(axis=1), sizes, within)
    is_apart &= [not coding.is_rare(level, _FEWEST) for level in range(n_levels)]

    # With several classes, the direction in which the categories differ most (Coppersmith et al., 1999).
    direction = np.linalg.eigh(sums[is_apart].T @ means[is_apart])[1][:, -1]
    scores = means @ (direction * np.sign(direction[np.abs(direction) > 1e-9][-1]))
    centre = np.average(scores[~is_apart], weights=totals[~is_apart]) if totals[~is_apart].any() else 0
    ranks = np.where(is_apart, scores - centre, 0)
    # Rounded, so that equal categories stay together, and scikit-learn can tell the others apart.
    return tuple((np.rint(ranks / (np.abs(ranks).max() or 1) * 2**18) / 2**18 + 0.0).tolist())


def _has_evidence(squares: Floats, sizes: Floats, within: float) -> Mask:
    """`squares` are the categories' squared distances from the mean, as in an analysis of variance."""
    n_present, n_people = np.count_nonzero(sizes), sizes.sum()
    if n_people <= n_present + 1:
        return np.zeros(len(sizes), dtype=bool)
    noise = max(within * n_people / (n_people - n_present), 1e-12)
    ratio = float((sizes @ squares) / (n_present - 1) / noise)
    differ = fdtrc(n_present - 1, n_people - n_present, ratio) < _BY_CHANCE
    signal = max(0, ratio - 1) * sizes / (n_people / n_present)
    # The share of a category's distance that is real. The more categories, the more chance can make of them.
    is_reliable = signal / (1 + signal) >= np.clip(n_present / (n_present + 25), 0.4, 0.8)
    stands_out = sizes * squares / noise > ndtri(_BY_CHANCE / 2 / n_present) ** 2
    return (differ & is_reliable) | (stands_out & (sizes >= _FEWEST_TO_STAND_OUT))
