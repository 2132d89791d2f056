"""The figures of cross-validation, the sweep and the bootstrap."""

from __future__ import annotations

import numpy as np

from .. import text
from ..analysis import metrics
from ..analysis.disclosure import hidden_parts
from ..analysis.evaluation import MODELS, Evaluation
from ..analysis.fitted import SHORT_TITLES
from ..analysis.resampling import standard_error
from ..analysis.stability import Stability
from ..analysis.sweep import Sweep
from ..data.cohort import Cohort
from ..study import Settings
from . import colours
from .charts import Axis, Plot, heat_map
from .comparison import wave_usage
from .markup import Markup, figure, legend, row, table, tag
from .overview import variable_grid
from .trees import legend_entries

_MOST_VARIABLES = 12


def evaluation_figures(evaluation: Evaluation, smallest: int = 1) -> Markup:
    """Counts below `smallest` are hidden."""
    cohort = evaluation.cohort
    usage = wave_usage(cohort, {MODELS[key]: amounts for key, amounts in evaluation.usage.items()})
    return tag(
        "div",
        tag("p", evaluation.verdict, class_="lead", data_verdict=""),
        tag(
            "p",
            f"From {evaluation.method}. Intervals and p-values are from the corrected resampled t-test.",
            class_="quiet",
        ),
        row(
            paired_differences(evaluation),
            None if cohort.is_regression else roc_curves(evaluation),
            calibration(evaluation, max(5, smallest)),
        ),
        legend((MODELS[key], colours.MODELS[key]) for key in evaluation.scores),
        row(
            [] if cohort.is_regression else [confusion(evaluation, key, smallest) for key in SHORT_TITLES],
            tag("div", usage, legend(legend_entries(cohort)[0])) if cohort.waves else None,
        ),
        table(evaluation.table),
    )


def paired_differences(evaluation: Evaluation) -> Markup:
    metric = metrics.main_metric(evaluation.cohort)
    others = [key for key in evaluation.scores if key != "lexico"][::-1]
    gaps = [evaluation.difference(key, metric) for key in others]
    x = Axis.around(
        f"{metrics.NAMES[metric]}: lexicographic minus the other",
        0,
        [(g.low, g.mean, g.high) for g in gaps],
        pad=0.1,
    )
    plot = Plot(x, Axis.of_labels("", [MODELS[key] for key in others]))
    plot.upright(0)
    for place, (key, gap) in enumerate(zip(others, gaps, strict=True)):
        plot.line([gap.low, gap.high], [place, place], colours.MODELS[key], stroke_width=3)
        plot.dot(
            gap.mean, place, colours.MODELS[key], 6, f"{gap.mean:+.4f} ({gap.low:+.4f} to {gap.high:+.4f})"
        )
    return figure("Paired differences, with 95% intervals", plot.svg())


def roc_curves(evaluation: Evaluation) -> Markup:
    cohort = evaluation.cohort
    is_positive = (cohort.y == cohort.positive) * 1.0
    plot = Plot(Axis.around("1 − specificity", 0, 1, pad=0), Axis.around("sensitivity", 0, 1, pad=0))
    plot.guide([0, 1], [0, 1])
    for key, predicted in reversed(evaluation.predictions.items()):
        false, true = metrics.roc(predicted[:, cohort.positive], is_positive, 1 - is_positive)
        kept = np.unique(np.linspace(0, len(false) - 1, 200).astype(int))
        plot.line(np.r_[0, false[kept] / false[-1]], np.r_[0, true[kept] / true[-1]], colours.MODELS[key])
    return figure(f"ROC for “{cohort.classes[cohort.positive]}”", plot.svg())


def calibration(evaluation: Evaluation, fewest: int) -> Markup:
    """Mean prediction against mean outcome in up to ten groups, each of at least `fewest` people."""
    cohort = evaluation.cohort
    observed = cohort.y if cohort.is_regression else cohort.y == cohort.positive
    curves = {}
    for key, predicted in evaluation.predictions.items():
        scores = predicted[:, cohort.positive]
        edges = np.quantile(scores, np.linspace(0, 1, min(10, max(1, len(scores) // 15)) + 1)[1:-1])
        groups = np.searchsorted(edges, scores)
        sizes = np.bincount(groups)
        curves[key] = [
            np.bincount(groups, values)[sizes >= fewest] / sizes[sizes >= fewest]
            for values in (scores, observed)
        ]
    extent = (
        np.concatenate([np.ravel(curve) for curve in curves.values()]) if cohort.is_regression else [0, 1]
    )
    plot = Plot(Axis.around("predicted", extent), Axis.around("observed", extent))
    plot.guide([plot.x.low, plot.x.high], [plot.x.low, plot.x.high])
    for key, (xs, ys) in reversed(curves.items()):
        plot.line(xs, ys, colours.MODELS[key])
        for x, y in zip(xs, ys, strict=True):
            plot.dot(x, y, colours.MODELS[key], 3)
    return figure("Calibration", plot.svg())


def confusion(evaluation: Evaluation, key: str, smallest: int) -> Markup:
    classes = evaluation.cohort.classes
    counts = metrics.confusion(evaluation.cohort.y, evaluation.votes[key]).astype(float)
    counts[np.array([hidden_parts(row, smallest) for row in counts])] = np.nan
    counts[hidden_parts(np.bincount(evaluation.cohort.y).tolist(), smallest)] = np.nan
    remark = ", with small counts hidden" if np.isnan(counts).any() else ""
    grid = heat_map(
        [f"is {name}" for name in classes], [f"called {name}" for name in classes], counts, "{:,.0f}".format
    )
    return figure(f"Confusion: {MODELS[key]}{remark}", grid)


def trade_off(sweep: Sweep, settings: Settings) -> Markup:
    """A click on a point or a cell picks "threshold,depth"."""
    column = int(np.abs(np.array(sweep.depths) - settings.max_depth).argmin())
    depth, name = sweep.depths[column], metrics.NAMES[sweep.metric]
    labels = [text.number(threshold) for threshold in sweep.thresholds]
    places = np.arange(len(labels))
    at_depth = f" at depth {depth}" if len(sweep.depths) > 1 else ""
    curves = []
    for title, values, colour in (
        (name, sweep.scores, colours.ACCENT),
        ("Newest-wave share", sweep.recency, colours.MARK),
    ):
        means, errors = (
            metrics.mean_of_known(values[..., column]),
            standard_error(values[..., column], sweep.n_folds),
        )
        is_share = values is sweep.recency
        y = (
            Axis.around(title, 0, 1, percent=True, pad=0.02)
            if is_share
            else Axis.around(title, means, means - errors, means + errors)
        )
        plot = Plot(Axis.of_labels("threshold_gain", labels, 10), y, 620, 250)
        plot.band(places, means - errors, means + errors, colour)
        plot.line(places, means, colour)
        plot.upright(float(np.interp(settings.threshold_gain, sweep.thresholds, places)))
        for place in places.tolist():
            plot.dot(
                place,
                means[place],
                colour,
                5,
                f"{labels[place]}: {means[place]:.3f}",
                data_pick=f"{labels[place]},{depth}",
            )
        curves.append(figure(f"{title}{at_depth}, ± one standard error", plot.svg()))
    if len(sweep.depths) == 1:
        return row(curves)
    means = metrics.mean_of_known(sweep.scores).T
    best = sweep.best_recent()
    grid = heat_map(
        [f"depth {depth}" for depth in sweep.depths],
        labels,
        means,
        limits=(np.quantile(np.nan_to_num(means), 0.15), np.fmax.reduce(means, axis=None)),
        outlined={(sweep.depths.index(best[1]), sweep.thresholds.index(best[0])): colours.MARK},
        pick=lambda i, j: f"{labels[j]},{sweep.depths[i]}",
        width=1100,
    )
    return tag(
        "div",
        row(curves),
        figure(
            f"{name} by threshold and depth; the frame marks the most recent tree within one standard error "
            "of the best",
            grid,
        ),
    )


def stability_figures(cohort: Cohort, stability: Stability) -> Markup:
    sections = []
    for title, grids in (
        ("Used in the tree", stability.used),
        ("At the root", stability.at_root),
        ("Importance", stability.importance),
    ):
        totals = np.nansum(list(grids.values()), axis=(0, 2))
        order = np.argsort(-totals, kind="stable")[: min(_MOST_VARIABLES, max(1, np.count_nonzero(totals)))]
        high = max(np.nanmax(grid) for grid in grids.values())
        sections.append(
            row(
                figure(
                    f"{title}: {SHORT_TITLES[key]}",
                    variable_grid(cohort, stability.variables, grid, order, high),
                )
                for key, grid in grids.items()
            )
        )
    return tag("div", sections)
