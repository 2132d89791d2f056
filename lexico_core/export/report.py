"""One self-contained HTML report. It holds totals, never a person's row."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

from ..analysis.comparison import CAUSES, Comparison
from ..analysis.description import table_one
from ..analysis.explanation import explain
from ..analysis.history import History
from ..analysis.results import Evaluation
from ..cohort.coding import is_usual_code
from ..fitter import as_tuned
from ..present import overview
from ..present.comparison import headline
from ..present.evaluation import evaluation_figures, history_figures, validation_figure, verdict_figure
from ..present.markup import STYLE, Content, Markup, figure, row, table, tag
from ..present.notes import why_ignored
from ..present.placing import when_in_words, why_placed
from ..present.timeline import name_list, timeline_figure
from ..reasons import CHOSEN, NAMED
from ..study import Study
from ..validation import Validation
from .downloads import with_downloads
from .methods import REFERENCES, TRIPOD, methods, without_small_counts
from .pictures import svg

_MOST_DIFFERENCES = 20
_MOST_NODES = 255
_PACKAGES = ("lexico-explorer", "scikit-learn", "numpy", "pandas")
_TUNED = "Both trees have the settings that tuning the lexicographic one chose on the training people."
_PAGE_STYLE = """
body { max-width: 1280px; margin: 32px auto; padding: 0 24px; }
body { font-family: Helvetica, Arial, "Liberation Sans", sans-serif; color: #1c2029; }
figure svg { overflow: visible; }
h2 { margin-top: 32px; } .trees svg { width: 100%; height: auto; max-height: 90vh; }
"""


@dataclass(frozen=True)
class Evidence:
    """What a report can hold beside the cross-validation."""

    history: History | None = None
    validations: Sequence[Validation] = ()
    outcomes: Sequence[Sequence[str]] = ()  # the table of `several_outcomes`


_NO_MORE = Evidence()


def report(
    study: Study,
    comparison: Comparison,
    evaluation: Evaluation | None = None,
    notes: tuple[str, ...] = (),
    more: Evidence = _NO_MORE,
) -> str:
    """One HTML page that stands alone, with the methods, the trees and the scores.

    Parameters
    ----------
    study : Study
    comparison : Comparison
    evaluation : Evaluation, default=None
    notes : tuple of str, default=()
        What reshaping a long file had to say.
    more : Evidence, default=none

    Examples
    --------
    >>> from lexico_core import open_example
    >>> workspace, study = open_example("liver")
    >>> "<svg" in report(study, workspace.compare(study))
    True
    """
    comparison = as_tuned(study, comparison, evaluation).for_sharing
    cohort, smallest = comparison.cohort, comparison.lexico.smallest_count
    settings = [
        [name, "none" if value is None else str(value)] for name, value in asdict(comparison.settings).items()
    ]
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _PACKAGES)]
    told = methods(comparison, evaluation)
    for validation in more.validations:
        told += f" The {validation.noun}s were validated on {validation.about}, with bootstrap intervals."
    if more.history:
        told += (
            " Older waves were added one by one, and inputs were shuffled among each fold's held-out people."
        )
    sections: dict[str, Content] = {
        "The trees": [
            headline(comparison.lexico, comparison),
            tag("div", svg(comparison, most_nodes=_MOST_NODES), class_="trees"),
            tag("p", _TUNED, class_="quiet") if evaluation and evaluation.tuned else None,
        ],
        "Where they differ": _differences(comparison),
        "Evaluation": [verdict_figure(evaluation), evaluation_figures(evaluation, smallest)]
        if evaluation
        else tag("p", "No cross-validation was run."),
        "How far back is worth asking": history_figures(more.history) if more.history else None,
        "Validation": [validation_figure(validation, smallest) for validation in more.validations],
        "Several outcomes": figure("Outcomes", table(more.outcomes)) if more.outcomes else None,
        "The question": timeline_figure(cohort.timeline, cohort.outcome_name),
        "The data": [
            tag(
                "p",
                f"{study.source.name} (digest {study.source.digest}). ",
                without_small_counts(" ".join(notes), smallest),
            ),
            row(
                overview.flow_diagram(cohort, len(comparison.lexico.train), smallest),
                overview.balance(cohort, smallest),
            ),
        ],
        "Table 1": figure("People by outcome", table(table_one(cohort, smallest))),
        "Columns and waves": _mapping(study, comparison),
        "Settings": figure("Settings of both trees", table([["Setting", "Value"], *settings], "words")),
        "Methods": [
            tag("p", told),
            tag("ul", (tag("li", line) for line in REFERENCES if line.split(",")[0] in told)),
        ],
        "TRIPOD+AI": figure("Items covered here; the rest are for the author", table(TRIPOD, "words")),
        "Versions": tag("p", ", ".join(versions)),
    }
    other = {"automatic": "automatic-band", "penalised": "time-penalised"}.get(
        comparison.other.key, "standard"
    )
    title = study.paper.title or f"Lexicographic and {other} trees for {cohort.outcome_name}"
    head = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; style-src '
        "'unsafe-inline'\">"
    )
    body = tag(
        "body",
        tag("h1", title),
        (tag("p", paragraph) for paragraph in study.paper.notes.splitlines()),
        with_downloads([tag("h2", name), content] for name, content in sections.items() if content),
        class_="lexico",
    )
    return "<!doctype html>\n" + tag(
        "html",
        tag("head", head, tag("title", title), tag("style", Markup(STYLE + _PAGE_STYLE))),
        body,
        lang="en",
    )


def _differences(comparison: Comparison) -> Content:
    if not comparison.differences:
        return tag("p", "Nowhere.")
    lines = [["Among", "Lexicographic tree", comparison.other.title, "Why"]]
    for difference in comparison.differences[:_MOST_DIFFERENCES]:
        splits = [
            fitted.question(node).phrase() if fitted.tree.is_split[node] else "a leaf"
            for fitted, node in (
                (comparison.lexico, difference.lexico),
                (comparison.other, difference.other),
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
    static = [["Column", "Type", "Known", "Who says so"]]
    for placement in timeline.placed:
        why = {CHOSEN: "The author.", NAMED: "The author, who chose or grouped people by it."}.get(
            placement.by
        )
        static.append(
            [
                placement.column,
                kinds.get(placement.column, "empty"),
                when_in_words(placement),
                why or why_placed(placement),
            ]
        )
    codes = [
        *mapping.missing_codes,
        *(
            f"{code} in {t.name}"
            for t in mapping.treatments
            for code in (*t.missing_codes, *filter(is_usual_code, t.found_gaps))
        ),
    ]
    lists = {
        "Not placed in time, and so not used": timeline.waiting,
        "Ignored": [f"{name} ({why})" for name, why in why_ignored(mapping).items()],
        "Missing codes": codes,
    }
    return [
        figure("The grid", table(grid, "words")) if len(grid) > 1 else None,
        figure("Static predictors", table(static, "words")) if len(static) > 1 else None,
        (name_list(title, names) for title, names in lists.items() if names),
    ]
