"""What stands above the two trees: the sentence, the scores and the use of waves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .. import text
from ..analysis import recency
from ..analysis.comparison import Comparison
from ..analysis.fitted import FittedTree
from ..cohort.cohort import Cohort
from ..engine.tree import Floats
from ..models import MODELS
from . import colours
from .charts import share_bars
from .markup import Markup, figure, legend, table, tag
from .trees import legend_entries


def headline(ours: FittedTree, comparison: Comparison | None, question: str | None = None) -> Markup:
    """Without a comparison, the second tree is still growing."""
    cohort = ours.cohort
    trees = list(comparison.trees.values()) if comparison else [ours]
    sentence, detail = "The second tree is still growing.", ""
    if comparison:
        count = len(comparison.disagreements)
        is_hidden = ours.is_shared and 0 < count < ours.smallest_count
        few = f"fewer than {ours.smallest_count}" if is_hidden else f"{count:,}"
        sentence = comparison.summary
        detail = cohort.outcome.disagreement.format(f"{few} of {text.people(len(cohort.y))}") + " "
    usage = {
        f"{MODELS[fitted.key].label}, by {unit}": recency.wave_usage(cohort, [fitted.tree], unit == "people")[
            :-1
        ]
        for unit in ("splits", "people")
        for fitted in trees
    }
    return tag(
        "div",
        tag(
            "div",
            tag("p", sentence, class_="lead", data_summary=""),
            tag("p", detail + (question or cohort.question), class_="quiet"),
            tag("p", comparison.on_edits, data_edits="") if comparison and ours.edits else None,
        ),
        held_out_scores(trees),
        wave_usage(cohort, usage) if cohort.waves else None,
        class_="headline",
    )


def held_out_scores(trees: Sequence[FittedTree]) -> Markup:
    cohort, n_test = trees[0].cohort, len(trees[0].test)
    if n_test == 0:
        return tag("p", "Nobody is held out, so there are no scores.", class_="quiet")
    shown = cohort.outcome.headline
    rows = [[f"{n_test:,} held out", *(cohort.outcome.measures[name] for name in shown)]]
    rows += (
        [MODELS[fitted.key].label, *(text.fixed(fitted.scores[name]) for name in shown)] for fitted in trees
    )
    return table(rows, "numbers scores")


def wave_usage(cohort: Cohort, usage: Mapping[str, Floats]) -> Markup:
    """Each row has an amount for every wave. Static columns are left out, as in the newest-wave share."""
    parts = [(name, colours.of_wave(wave, len(cohort.waves))) for wave, name in enumerate(cohort.waves)]
    return figure("Wave splits, by wave", share_bars(list(usage.items()), parts))


def tree_legend(fitted: FittedTree) -> Markup:
    cohort = fitted.cohort
    waves, outcome = legend_entries(cohort)
    return tag(
        "div",
        tag("b", "Oldest to newest") if len(cohort.waves) > 1 else None,
        legend(waves),
        tag("b", text.shortened(cohort.outcome_name, 40)),
        legend((text.shortened(name, 20), colour) for name, colour in outcome[:10]),
        tag("span", fitted.cutoff_in_words or cohort.outcome.in_legend, class_="quiet"),
        class_="legends",
    )
