"""The figures of the lessons."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import groupby

import numpy as np

from ..analysis.fitted import FittedTree
from ..cohort.cohort import Cohort
from ..engine.tree import Indices, Tree
from ..estimators.bagging import mean_prediction
from ..models import LEXICO, MODELS, SKLEARN
from ..present import colours
from ..present.charts import Axis, Plot, share_bars
from ..present.markup import Content, Markup, figure, legend, row, tag
from ..present.oblique import scatter
from .experiment import N_DRAWS, N_WAVES, Experiment
from .growth import Stage

_CELLS = (150, 90)


def nested_ifs(fitted: FittedTree, lit: Collection[int]) -> Markup:
    def lines(node: int, indent: str) -> Content:
        def line(words: str, is_lit: bool) -> Markup:
            return tag("span", indent + words, class_="lit" if is_lit else None)

        if not fitted.tree.is_split[node]:
            return line(f"predict {fitted.prediction(node)}", node in lit)
        yes, no = fitted.children(node)
        return [
            line(f"if {fitted.question(node).condition(True)}:", yes in lit),
            lines(yes, indent + "    "),
            line("else:", no in lit),
            lines(no, indent + "    "),
        ]

    return tag("pre", lines(0, ""))


def regions(
    cohort: Cohort, rows: Indices, trees: Sequence[Tree], height: int = 330, width: int = 480
) -> Plot:
    """People on the first two columns, over the trees' mean prediction with the others at their median."""
    plot = scatter(cohort, rows, (0, 1), width, height)
    xs, ys = (
        np.linspace(axis.low, axis.high, n + 1) for axis, n in zip((plot.x, plot.y), _CELLS, strict=True)
    )
    grid = np.tile(
        np.nanmedian(cohort.X[:200], axis=0) if cohort.X.shape[1] > 2 else np.zeros(2),
        (_CELLS[0] * _CELLS[1], 1),
    )
    grid[:, 0], grid[:, 1] = (
        cells.ravel() for cells in np.meshgrid((xs[1:] + xs[:-1]) / 2, (ys[1:] + ys[:-1]) / 2)
    )
    shares = mean_prediction(trees, grid)
    even = 1 / shares.shape[1]
    shades = shares.argmax(axis=1) * 10 + np.rint(5 * (shares.max(axis=1) - even) / (1 - even)).astype(int)
    people, plot.marks = plot.marks, []
    bottom = 0
    for line, alike in groupby(shades.reshape(_CELLS[::-1]).tolist()):
        top, left = bottom + len(list(alike)), 0
        for shade, run in groupby(line):
            right = left + len(list(run))
            colour = colours.of_class(shade // 10, shares.shape[1])
            plot.box(
                (xs[left], xs[right]),
                (ys[bottom], ys[top]),
                colour,
                fill_opacity=0.08 + 0.06 * (shade % 10),
                shape_rendering="crispEdges",
            )
            left = right
        bottom = top
    plot.marks += people
    return plot


def accuracy_curves(stages: Sequence[Stage], title: str, chosen: int) -> Markup:
    curves = {
        "Training people": ([stage.training for stage in stages], colours.SECOND),
        "Held-out people": ([stage.held_out for stage in stages], colours.ACCENT),
    }
    x = Axis.of_labels(title, [f"{stage.setting:.2g}" for stage in stages], 7)
    plot = Plot(x, Axis.around("accuracy", [values for values, _ in curves.values()], percent=True), 480, 340)
    plot.upright(chosen)
    for values, colour in curves.values():
        plot.line(np.arange(len(values)), values, colour, stroke_width=3)
        plot.dot(chosen, values[chosen], colour, 6)
        plot.note(
            chosen + len(stages) / 22,
            values[chosen],
            f"{values[chosen]:.0%}",
            below=colour == colours.ACCENT,
            fill=colour,
        )
    return figure("Accuracy", plot.svg(), legend((name, colour) for name, (_, colour) in curves.items()))


def experiment_figures(experiment: Experiment, true_wave: int) -> Markup:
    waves = [
        (f"wave {wave + 1}" + " (the cause)" * (wave + 1 == true_wave), colours.of_wave(wave, N_WAVES))
        for wave in range(N_WAVES)
    ]
    roots = share_bars(
        ((MODELS[key].label, counts.sum(axis=0)) for key, counts in experiment.root_waves.items()), waves
    )
    extent = list(experiment.aucs.values())
    plot = Plot(Axis.around("scikit-learn's AUC", extent), Axis.around("lexicographic AUC", extent), 440, 290)
    plot.guide([plot.x.low, plot.x.high], [plot.x.low, plot.x.high])
    for theirs, ours in zip(experiment.aucs[SKLEARN.key], experiment.aucs[LEXICO.key], strict=True):
        plot.dot(theirs, ours, colours.ACCENT, 4.5, fill_opacity=0.75)
    return row(
        figure(
            f"The wave that the first question asks about, over {N_DRAWS} cohorts",
            roots,
            tag("p", "\u00a0"),
            legend(waves),
        ),
        figure("Each cohort's two trees on new people; above the line, recency helped", plot.svg()),
    )
