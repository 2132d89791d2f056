"""The figures of cross-validation, the sweep and the bootstrap."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from .. import text
from ..analysis import recency
from ..analysis.history import History
from ..analysis.overview import by_attribute_and_wave
from ..analysis.resampling import Estimate, standard_error
from ..analysis.results import Evaluation
from ..analysis.stability import Stability
from ..analysis.sweep import THRESHOLDS, Sweep
from ..cohort.cohort import Cohort
from ..engine.tree import Tree
from ..models import AUTOMATIC_BAND, LEXICO, MODELS, PAIR, PENALISED
from ..outcomes.measures import mean_of_known
from ..study import Settings
from ..validation import Validation
from . import colours
from .charts import Axis, Plot, heat_map
from .comparison import wave_usage
from .markup import Markup, figure, legend, row, table, tag
from .overview import variable_grid
from .trees import legend_entries

_MOST_VARIABLES = 12


def verdict_figure(evaluation: Evaluation) -> Markup:
    said = [tag("p", finding) for finding in evaluation.findings]
    method = f"From {evaluation.method}. Intervals and p-values are from the corrected resampled t-test."
    return tag(
        "div",
        tag("p", evaluation.verdict, class_="lead", data_verdict=""),
        row(paired_differences(evaluation), tag("div", said, tag("p", method, class_="quiet"))),
    )


def evaluation_figures(evaluation: Evaluation, smallest: int = 1) -> Markup:
    """All but the verdict. Counts below `smallest` are hidden."""
    cohort, plots = evaluation.cohort, evaluation.cohort.outcome.plots
    usage = {MODELS[key].label: shares for key, shares in evaluation.usage.items()}
    subgroups = evaluation.by_subgroup(smallest)
    return tag(
        "div",
        row(
            roc_curves(evaluation) if "roc" in plots else None,
            calibration(evaluation, max(5, smallest)),
            decision_curve(evaluation) if "decision curve" in plots else None,
        ),
        legend((MODELS[key].label, MODELS[key].colour) for key in _drawn(evaluation)),
        row(
            [confusion(evaluation, key, smallest) for key in PAIR if "confusion" in plots],
            tag("div", wave_usage(cohort, usage), legend(legend_entries(cohort)[0][:-1])) if usage else None,
        ),
        figure("Every score, with its 95% interval", table(evaluation.table_for_sharing(smallest, True))),
        row(
            figure(f"{cohort.outcome.measures[cohort.outcome.main_measure]} by subgroup", table(subgroups))
            if subgroups
            else None,
            figure("The settings chosen in each fold", table(evaluation.chosen_table))
            if evaluation.tuned
            else None,
        ),
    )


def _drawn(evaluation: Evaluation) -> list[str]:
    """More curves would hide each other."""
    return [
        key for key, model in MODELS.items() if key in evaluation.scores and (key in PAIR or not model.fit)
    ]


def paired_differences(evaluation: Evaluation) -> Markup:
    metric = evaluation.cohort.outcome.main_measure
    others = [key for key in evaluation.scores if key != LEXICO.key]
    gaps = {MODELS[key].label: evaluation.difference(key, metric) for key in others}
    title = f"{evaluation.cohort.outcome.measures[metric]}: lexicographic minus the other"
    return figure(
        "Paired differences, with 95% intervals", _intervals(title, gaps, [MODELS[k].colour for k in others])
    )


def _intervals(
    title: str, found: Mapping[str, Estimate], inks: Sequence[str] = (), from_zero: bool = True
) -> Markup:
    x = Axis.around(title, [0] * from_zero, [(e.low, e.mean, e.high) for e in found.values()], pad=0.1)
    plot = Plot(x, Axis.of_labels("", list(found)[::-1], len(found)), 460, max(200, 60 + 22 * len(found)))
    plot.upright(0)
    for index, gap in enumerate(found.values()):
        place, ink = len(found) - 1 - index, inks[index] if inks else colours.ACCENT
        plot.line([gap.low, gap.high], [place, place], ink, stroke_width=3)
        plot.dot(gap.mean, place, ink, 6, f"{gap.mean:+.4f} ({gap.low:+.4f} to {gap.high:+.4f})")
    return plot.svg()


def history_figures(history: History) -> Markup:
    name, lost = history.metric_name, f"{history.metric_name} lost, with 95% intervals"
    back_to = {f"back to {wave}": score for wave, score in history.back_to.items()}
    return row(
        figure("As older waves are added", _intervals(name, back_to, from_zero=False)) if back_to else None,
        figure("When a wave is shuffled", _intervals(lost, history.by_wave)) if back_to else None,
        figure(
            "When a variable is shuffled",
            _intervals(lost, dict(list(history.by_variable.items())[:_MOST_VARIABLES])),
        ),
    )


def validation_figure(validation: Validation, smallest: int = 1) -> Markup:
    return figure(f"Validation on {validation.about}, with 95% intervals", table(validation.table(smallest)))


def decision_curve(evaluation: Evaluation) -> Markup:
    """Vickers and Elkin (2006), at few enough thresholds that no single person shows."""
    cohort = evaluation.cohort
    share = cohort.outcome.observed(cohort.y, cohort.weights())
    thresholds = np.linspace(0, min(0.9, max(0.3, 3 * share)), 16)
    plot = Plot(
        Axis.around("risk at which one would act", thresholds, percent=True, pad=0),
        Axis.around("net benefit", -0.1 * share, share),
    )
    plot.guide(thresholds, 0 * thresholds)
    for key in (None, *_drawn(evaluation)[::-1]):
        benefit = np.maximum(evaluation.net_benefit(key, thresholds), plot.y.low)
        if key:
            plot.line(thresholds, benefit, MODELS[key].colour)
        else:
            plot.guide(thresholds, benefit)
    return figure("Decision curve; dashed for acting on all, or none", plot.svg())


def roc_curves(evaluation: Evaluation) -> Markup:
    outcome = evaluation.cohort.outcome
    plot = Plot(Axis.around("1 − specificity", 0, 1, pad=0), Axis.around("sensitivity", 0, 1, pad=0))
    plot.guide([0, 1], [0, 1])
    for key in reversed(_drawn(evaluation)):
        plot.line(*evaluation.roc(key), MODELS[key].colour)
    return figure(f"ROC for “{outcome.classes[outcome.positive]}”", plot.svg())


def calibration(evaluation: Evaluation, fewest: int) -> Markup:
    curves = {key: evaluation.calibration(key, fewest) for key in _drawn(evaluation)}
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


def trade_off(whole: Sweep, settings: Settings) -> Markup:
    """Of a sweep over `every_rule`. A click on a point or a cell picks "threshold,depth"."""
    sweep, rules = whole.only(slice(len(THRESHOLDS))), [AUTOMATIC_BAND, PENALISED]
    column = int(np.abs(np.array(sweep.depths) - settings.max_depth).argmin())
    depth, name = sweep.depths[column], sweep.metric_name
    labels = [text.number(threshold) for threshold in sweep.thresholds]
    places = np.arange(len(labels))
    ticks = [(float(place), labels[place]) for place in places[::3].tolist()]
    # The other rules stand apart, to the right of the curve.
    apart = {len(labels) + i: len(labels) + 1 + 3 * i for i in range(len(whole.thresholds) - len(labels))}
    ticks += zip(apart.values(), ("auto", "penalty"), strict=False)
    x = Axis("threshold_gain, then the automatic band and the time penalty", -0.5, ticks[-1][0] + 1, ticks)
    at_depth = f" at depth {depth}" if len(sweep.depths) > 1 else ""
    curves = []
    for title, values, colour in (
        (name, whole.scores, colours.ACCENT),
        ("Newest-wave share", whole.recency, colours.MARK),
    ):
        means, errors = (
            mean_of_known(values[..., column]),
            standard_error(values[..., column], sweep.n_folds),
        )
        is_share = values is whole.recency
        y = (
            Axis.around(title, 0, 1, percent=True, pad=0.02)
            if is_share
            else Axis.around(title, means, means - errors, means + errors)
        )
        plot = Plot(x, y, 620, 250)
        plot.band(places, (means - errors)[places], (means + errors)[places], colour)
        plot.line(places, means[places], colour)
        if isinstance(settings.threshold_gain, str):
            plot.upright(apart[len(labels)])
        else:
            plot.upright(float(np.interp(settings.threshold_gain, sweep.thresholds, places)))
        for (index, place), model in zip(apart.items(), rules, strict=False):
            mean, error = means[index], errors[index]
            plot.line([place] * 2, np.clip([mean - error, mean + error], y.low, y.high), model.colour)
            plot.dot(
                place, mean, model.colour, 6, f"{model.label}: {mean:.3f}", data_pick=f"{model.key},{depth}"
            )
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


def boosting_figures(cohort: Cohort, trees: Sequence[Tree]) -> Markup:
    """Which waves the rounds use, and which columns do the work."""
    per_round = len(cohort.classes) if len(cohort.classes) > 2 else 1
    parts = (part for part in np.array_split(np.arange(len(trees) // per_round), 5) if len(part))
    usage = {
        f"rounds {part[0] + 1} to {part[-1] + 1}": recency.wave_usage(
            cohort, trees[part[0] * per_round : (part[-1] + 1) * per_round]
        )[:-1]
        for part in parts
    }
    falls = np.sum([tree.falls() for tree in trees], axis=0)
    names, grid = by_attribute_and_wave(cohort, falls / (falls.sum() or 1))
    order = np.argsort(-np.nansum(grid, axis=1), kind="stable")[:_MOST_VARIABLES]
    return row(
        tag("div", wave_usage(cohort, usage), legend(legend_entries(cohort)[0][:-1]))
        if cohort.waves
        else None,
        figure("Share of the fall in error", variable_grid(cohort, names, grid, order, np.nanmax(grid))),
    )


def pruning_figure(curve: Mapping[int, Estimate], name: str, chosen: int | None) -> Markup:
    """A click on a point picks its number of leaves."""
    means, lows, highs = np.array([(found.mean, found.low, found.high) for found in curve.values()]).T
    places = np.arange(len(curve))
    plot = Plot(
        Axis.of_labels("leaves", list(map(str, curve)), 13), Axis.around(name, means, lows, highs), 620, 260
    )
    plot.band(places, lows, highs, colours.ACCENT)
    plot.line(places, means, colours.ACCENT)
    for place, (size, found) in enumerate(curve.items()):
        ink = colours.MARK if size == chosen else colours.ACCENT
        plot.dot(place, found.mean, ink, 7, f"{size} leaves: {found.mean:.3f}", data_pick=size)
    return figure(f"{name} against the size of the tree, with 95% intervals", plot.svg())
