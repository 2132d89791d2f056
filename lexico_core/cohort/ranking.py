"""Put unordered categories in order of their outcome, so that one cut parts a set of them from the rest.

Many small categories would fall into a convincing order by chance alone, and crowd out real predictors.
So a category gets a place of its own only with evidence. The others stay together, at 0,
which is also where a new category goes. If they have few people, they join the largest category there.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri, rel_entr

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
    sizes = totals**2 / np.maximum(np.bincount(levels, weights**2, n_levels), 1e-300)  # Kish's, under weights

    def means_of(values: Floats) -> Floats:
        sums = np.column_stack([np.bincount(levels, weights * own, n_levels) for own in values.T])
        return sums / np.maximum(totals, 1e-300)[:, None]

    # The evidence rests on ranks, or one very large value would make its category stand out.
    ranked = pd.DataFrame(tendencies).rank().to_numpy()
    ranked = (ranked - ranked.min(axis=0)) / np.maximum(np.ptp(ranked, axis=0), 1)
    overall, by_level = np.average(ranked, axis=0, weights=weights), means_of(ranked)
    spread, within = (np.average((ranked - m) ** 2, 0, weights) for m in (overall, by_level[levels]))
    is_apart = _are_reliable(((by_level - overall) ** 2).sum(axis=1), sizes, within.sum())
    is_apart |= _stand_out(by_level, sizes, overall, spread)
    is_apart &= [not coding.is_rare(level, _FEWEST) for level in range(n_levels)]

    # With several classes, the direction in which the categories differ most (Coppersmith et al., 1999).
    means = means_of(tendencies - np.average(tendencies, axis=0, weights=weights))
    direction = np.linalg.eigh((means.T * totals * is_apart) @ means)[1][:, -1]
    scores = means @ (direction * np.sign(direction[np.abs(direction) > 1e-9][-1]))
    if sizes[~is_apart].sum() >= 2 * _FEWEST_TO_STAND_OUT:
        centre = np.average(scores[~is_apart], weights=totals[~is_apart])
    else:  # so few must not decide the side of every category that is yet to be seen
        centre = scores[np.argmax(totals * is_apart)]
    ranks = np.where(is_apart, scores - centre, 0)
    # Rounded, so that equal categories stay together, and scikit-learn can tell the others apart.
    return tuple((np.rint(ranks / (np.abs(ranks).max() or 1) * 2**18) / 2**18 + 0.0).tolist())


def _are_reliable(squares: Floats, sizes: Floats, within: float) -> Mask:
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
    return differ & is_reliable


def _stand_out(means: Floats, sizes: Floats, overall: Floats, spread: Floats) -> Mask:
    """By a likelihood ratio, which holds for rare outcomes too, with Bonferroni's correction."""
    shares, usual = np.clip(means, 0, 1), np.clip(overall, 1e-12, 1 - 1e-12)
    divergence = rel_entr(shares, usual) + rel_entr(1 - shares, 1 - usual)
    deviance = 2 * sizes[:, None] * divergence * usual * (1 - usual) / np.maximum(spread, 1e-9)
    is_far = deviance.max(axis=1) > ndtri(_BY_CHANCE / 2 / np.count_nonzero(sizes)) ** 2
    return is_far & (sizes >= _FEWEST_TO_STAND_OUT)
