"""One person's course over the waves, with the cuts that they meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ..analysis.fitted import FittedTree
from ..analysis.person import Person
from ..models import MODELS
from ..splits import Split
from ..splits.columns import Cut
from .charts import Axis, Plot
from .markup import Markup, figure, legend, tag

_MOST_COURSES = 8


def courses(person: Person, trees: Iterable[FittedTree]) -> Markup:
    cohort, met = person.cohort, defaultdict[str, list[tuple[str, Split]]](list)
    for fitted in trees:
        for split in map(fitted.split, fitted.tree.path_to(person.leaf(fitted.tree))[:-1]):
            if isinstance(split, Cut) and split.feature.wave is not None:
                met[split.feature.variable].append((fitted.key, split))
    figures = []
    for name, cuts in list(met.items())[:_MOST_COURSES]:
        columns = [index for index, feature in enumerate(cohort.features) if feature.variable == name]
        waves, values = cohort.feature_waves[columns], person.row[0, columns]
        y = Axis.around("", values, [split.threshold for _, split in cuts], pad=0.15)
        plot = Plot(Axis.of_labels("", cohort.waves, 4), y, 300, 170)
        for key, split in cuts:
            ends = np.array([-0.35, 0.35]) + (split.feature.wave or 0)
            plot.guide(ends, [split.threshold] * 2, MODELS[key].colour)
        plot.line(waves, values, "currentColor")
        for wave, value in zip(waves, values, strict=True):
            plot.dot(wave, value, "currentColor", 3, f"{value:.6g}")
        figures.append(figure(name, plot.svg()))
    keys = dict.fromkeys(key for cuts in met.values() for key, _ in cuts)
    return tag(
        "div",
        tag("div", figures, class_="tiles"),
        legend((f"{MODELS[k].label}'s cuts", MODELS[k].colour) for k in keys),
    )
