"""One self-contained HTML report. It holds totals, never a person's row."""

from __future__ import annotations

import platform
import re
from dataclasses import asdict
from importlib.metadata import version

from .. import text
from ..analysis.comparison import CAUSES, Comparison
from ..analysis.evaluation import Evaluation
from ..analysis.explanation import explain
from ..cohort.codes import is_usual_code
from ..models.styles import style_of
from ..present import overview
from ..present.comparison import headline
from ..present.evaluation import evaluation_figures
from ..present.markup import STYLE, Content, Markup, row, table, tag
from ..present.notes import kept_in_doubt, why_ignored, why_late
from ..present.timeline import timeline_figure
from ..rules import FixedBand
from ..study import Study, Timing
from .pictures import svg

_MOST_DIFFERENCES = 20
_MOST_NODES = 255
_PACKAGES = ("lexico-explorer", "scikit-learn", "numpy", "pandas")
_REFERENCES = (
    "Ribeiro, C. and Freitas, A. A. (2020). A new random forest method for longitudinal data classification "
    "using a lexicographic bi-objective approach. IEEE Symposium Series on Computational Intelligence.",
    "Ribeiro, C. and Freitas, A. A. (2024). A lexicographic optimisation approach to promote more recent "
    "features on longitudinal decision-tree-based classifiers: applications to the English Longitudinal "
    "Study of Ageing. Artificial Intelligence Review 57.",
    "LeBlanc, M. and Crowley, J. (1992). Relative risk trees for censored survival data. Biometrics 48, "
    "411–425.",
    "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52, 239–281.",
    "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning "
    "Research 12, 2825–2830.",
)
_PAGE_STYLE = """
body { max-width: 1280px; margin: 32px auto; padding: 0 24px; }
body { font-family: Helvetica, Arial, "Liberation Sans", sans-serif; color: #1c2029; }
figure svg { overflow: visible; }
h2 { margin-top: 32px; } .trees svg { width: 100%; height: auto; max-height: 90vh; }
"""


def report(
    study: Study, comparison: Comparison, evaluation: Evaluation | None = None, notes: tuple[str, ...] = ()
) -> str:
    """One HTML page that stands alone, with the methods, the trees and the scores.

    Parameters
    ----------
    study : Study
    comparison : Comparison
    evaluation : Evaluation, default=None
    notes : tuple of str, default=()
        What reshaping a long file had to say.

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> "<svg" in report(study, workspace.compare(study))
    True
    """
    comparison = comparison.for_sharing
    cohort, smallest = comparison.cohort, comparison.lexico.smallest_count
    settings = [
        [name, "none" if value is None else str(value)] for name, value in asdict(comparison.settings).items()
    ]
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _PACKAGES)]
    told = methods(comparison, evaluation)
    sections: dict[str, Content] = {
        "The trees": [
            headline(comparison.lexico, comparison),
            tag("div", svg(comparison, most_nodes=_MOST_NODES), class_="trees"),
        ],
        "Where they differ": _differences(comparison),
        "Evaluation": evaluation_figures(evaluation, smallest)
        if evaluation
        else tag("p", "No cross-validation was run."),
        "The question": timeline_figure(cohort.timeline, cohort.outcome_name),
        "The data": [
            tag(
                "p",
                f"{study.source.name} (digest {study.source.digest}). ",
                _without_small_counts(" ".join(notes), smallest),
            ),
            row(overview.flow(cohort, smallest), overview.balance(cohort, smallest)),
        ],
        "Columns and waves": _mapping(study, comparison),
        "Settings": table([["Setting", "Value"], *settings], "words"),
        "Methods": [
            tag("p", told),
            tag("ul", (tag("li", line) for line in _REFERENCES if line.split(",")[0] in told)),
        ],
        "Versions": tag("p", ", ".join(versions)),
    }
    title = f"Lexicographic and standard trees for {cohort.outcome_name}"
    head = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; style-src '
        "'unsafe-inline'\">"
    )
    body = tag(
        "body",
        tag("h1", title),
        ([tag("h2", name), content] for name, content in sections.items()),
        class_="lexico",
    )
    return "<!doctype html>\n" + tag(
        "html",
        tag("head", head, tag("title", title), tag("style", Markup(STYLE + _PAGE_STYLE))),
        body,
        lang="en",
    )


def _without_small_counts(words: str, smallest: int) -> str:
    def hide(match: re.Match[str]) -> str:
        noun = "rows" if match[2].startswith("row") else "people"
        return f"fewer than {smallest} {noun}" if int(match[1].replace(",", "")) < smallest else match[0]

    return re.sub(r"(\d[\d,]*) (rows?|person|people)\b", hide, words)


def _differences(comparison: Comparison) -> Content:
    if not comparison.differences:
        return tag("p", "Nowhere.")
    lines = [["Among", "Lexicographic tree", "scikit-learn", "Why"]]
    for difference in comparison.differences[:_MOST_DIFFERENCES]:
        splits = [
            fitted.question(node).phrase() if fitted.tree.is_split[node] else "a leaf"
            for fitted, node in (
                (comparison.lexico, difference.lexico),
                (comparison.sklearn, difference.sklearn),
            )
        ]
        why = f"{difference.cause.capitalize()}: {CAUSES[difference.cause]}."
        if difference.cause == "recency":
            why = (
                "Recency: "
                + explain(
                    comparison.lexico, difference.lexico, comparison.settings, comparison.problem
                ).sentence
            )
        lines.append([" and ".join(comparison.lexico.rule(difference.lexico)) or "everyone", *splits, why])
    more = len(comparison.differences) - _MOST_DIFFERENCES
    return [table(lines, "words"), tag("p", f"And {more:,} more, further down.") if more > 0 else None]


def _mapping(study: Study, comparison: Comparison) -> Content:
    features, mapping, timeline = comparison.cohort.features, study.mapping, comparison.cohort.timeline
    kinds, used = {f.variable: f.coding.kind for f in features}, {f.column for f in features}
    grid = [["Attribute", "Type", *comparison.cohort.waves]]
    for attribute in mapping.attributes:
        if attribute.name in kinds:
            cells = [
                column if column and column in used else ""
                for column in attribute.columns[: len(grid[0]) - 2]
            ]
            grid.append([attribute.name, kinds[attribute.name], *cells])
    static = list(dict.fromkeys(f"{f.variable} ({f.coding.kind})" for f in features if f.wave is None))
    codes = [
        *mapping.missing_codes,
        *(
            f"{code} in {t.name}"
            for t in mapping.treatments
            for code in (*t.missing_codes, *filter(is_usual_code, t.found_gaps))
        ),
    ]
    lists = {
        "Outside the grid": static,
        "Not known at the moment of prediction": _with_reasons(timeline.held),
        "Used, though in doubt": _with_reasons(kept_in_doubt(study, timeline)),
        "Ignored": [f"{name} ({why})" for name, why in why_ignored(mapping).items()],
        "Missing codes": codes,
    }
    return [
        table(grid, "words") if len(grid) > 1 else None,
        (tag("p", tag("b", f"{name}: "), text.listed(items, 200)) for name, items in lists.items() if items),
    ]


def _with_reasons(timings: list[Timing]) -> list[str]:
    return [f"{timing.column} ({why_late(timing)})" for timing in timings]


def methods(comparison: Comparison, evaluation: Evaluation | None) -> str:
    cohort, settings = comparison.cohort, comparison.settings
    score = cohort.outcome.score_name(settings.criterion)[0]
    sentences = [
        "We compared a lexicographic decision tree (Ribeiro and Freitas, 2020, 2024) with scikit-learn's "
        f"(Pedregosa et al., 2011) on {text.people(len(cohort.y))}.",
        "Each tree p" + cohort.question[1:],
        "Only what was known by the moment of prediction was a predictor.",
        *(
            _without_small_counts(
                f"{why}: {text.people(count)}, who were left out.", comparison.lexico.smallest_count
            )
            for why, count in cohort.flow[1:]
            if count
        ),
        f"At each node every candidate was scored by {score}.",
        cohort.outcome.in_methods,
        FixedBand(settings.threshold_gain).in_methods,
        style_of(settings).in_methods,
        f"Both trees had a depth of at most {settings.max_depth} and at least "
        f"{text.people(settings.min_samples_leaf)} "
        "in each leaf. Missing values were not imputed; each split sent them to its better side.",
        f"The trees shown were grown on {len(comparison.lexico.train):,} people and scored on the other "
        f"{len(comparison.lexico.test):,}.",
    ]
    if evaluation is not None:
        models = evaluation.family.in_methods.format(evaluation.plan.n_trees)
        sentences.append(
            f"{models} were evaluated by {evaluation.method}, with the same folds for every model. Paired "
            "differences were tested with the corrected resampled t-test (Nadeau and Bengio, 2003), "
            "without adjustment for the number of metrics."
        )
    return " ".join(filter(None, sentences))
