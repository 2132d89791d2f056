"""The figures of cross-validation, the sweep and the bootstrap."""

from __future__ import annotations

import numpy as np

from .. import text
from ..analysis.evaluation import Evaluation
from ..analysis.resampling import standard_error
from ..analysis.stability import Stability
from ..analysis.sweep import Sweep
from ..cohort.cohort import Cohort
from ..models import LEXICO, MODELS, PAIR
from ..outcomes.measures import mean_of_known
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
    usage = wave_usage(cohort, {MODELS[key].label: amounts for key, amounts in evaluation.usage.items()})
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
            roc_curves(evaluation) if "roc" in cohort.outcome.plots else None,
            calibration(evaluation, max(5, smallest)),
        ),
        legend((MODELS[key].label, MODELS[key].colour) for key in evaluation.scores),
        row(
            [confusion(evaluation, key, smallest) for key in PAIR if "confusion" in cohort.outcome.plots],
            tag("div", usage, legend(legend_entries(cohort)[0])) if cohort.waves else None,
        ),
        table(evaluation.table_for_sharing(smallest)),
    )


def paired_differences(evaluation: Evaluation) -> Markup:
    metric = evaluation.cohort.outcome.main_measure
    others = [key for key in evaluation.scores if key != LEXICO.key][::-1]
    gaps = [evaluation.difference(key, metric) for key in others]
    x = Axis.around(
        f"{evaluation.cohort.outcome.measures[metric]}: lexicographic minus the other",
        0,
        [(g.low, g.mean, g.high) for g in gaps],
        pad=0.1,
    )
    plot = Plot(x, Axis.of_labels("", [MODELS[key].label for key in others]))
    plot.upright(0)
    for place, (key, gap) in enumerate(zip(others, gaps, strict=True)):
        plot.line([gap.low, gap.high], [place, place], MODELS[key].colour, stroke_width=3)
        plot.dot(
            gap.mean, place, MODELS[key].colour, 6, f"{gap.mean:+.4f} ({gap.low:+.4f} to {gap.high:+.4f})"
        )
    return figure("Paired differences, with 95% intervals", plot.svg())


def roc_curves(evaluation: Evaluation) -> Markup:
    outcome = evaluation.cohort.outcome
    plot = Plot(Axis.around("1 − specificity", 0, 1, pad=0), Axis.around("sensitivity", 0, 1, pad=0))
    plot.guide([0, 1], [0, 1])
    for key in reversed(evaluation.predictions):
        plot.line(*evaluation.roc(key), MODELS[key].colour)
    return figure(f"ROC for “{outcome.classes[outcome.positive]}”", plot.svg())


def calibration(evaluation: Evaluation, fewest: int) -> Markup:
    curves = {key: evaluation.calibration(key, fewest) for key in evaluation.predictions}
    are_risks = evaluation.cohort.outcome.has_strata
    extent = [0, 1] if are_risks else np.concatenate([np.ravel(curve) for curve in curves.values()])
    plot = Plot(Axis.around("predicted", extent), Axis.around("observed", extent))
    plot.guide([plot.x.low, plot.x.high], [plot.x.low, plot.x.high])
    for key, (xs, ys) in reversed(curves.items()):
        plot.line(xs, ys, MODELS[key].colour)
        for x, y in zip(xs, ys, strict=True):
            plot.dot(x, y, MODELS[key].colour, 3)
    return figure("Calibration", plot.svg())


def confusion(evaluation: Evaluation, key: str, smallest: int) -> Markup:
    classes, counts = evaluation.cohort.classes, evaluation.confusion(key, smallest)
    remark = ", with small counts hidden" if np.isnan(counts).any() else ""
    grid = heat_map(
        [f"is {name}" for name in classes], [f"called {name}" for name in classes], counts, "{:,.0f}".format
    )
    return figure(f"Confusion: {MODELS[key].label}{remark}", grid)


def trade_off(sweep: Sweep, settings: Settings) -> Markup:
    """A click on a point or a cell picks "threshold,depth"."""
    column = int(np.abs(np.array(sweep.depths) - settings.max_depth).argmin())
    depth, name = sweep.depths[column], sweep.metric_name
    labels = [text.number(threshold) for threshold in sweep.thresholds]
    places = np.arange(len(labels))
    at_depth = f" at depth {depth}" if len(sweep.depths) > 1 else ""
    curves = []
    for title, values, colour in (
        (name, sweep.scores, colours.ACCENT),
        ("Newest-wave share", sweep.recency, colours.MARK),
    ):
        means, errors = (
            mean_of_known(values[..., column]),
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
    means = mean_of_known(sweep.scores).T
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
                    f"{title}: {MODELS[key].label}",
                    variable_grid(cohort, stability.variables, grid, order, high),
                )
                for key, grid in grids.items()
            )
        )
    return tag("div", sections)
