"""Work out what `lexico compare` was asked for, and print it."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from tqdm import tqdm

from .. import text
from ..analysis.evaluation import evaluate
from ..analysis.history import History, history
from ..data.reading import load_table
from ..errors import OpenQuestion
from ..export.report import Evidence, report
from ..export.saving import write_whole
from ..export.summary import defined, summary
from ..fitter import as_tuned
from ..present.placing import on_static_predictors
from ..validation import several_outcomes, validations
from .notes import notes_on, on_waiting
from .options import outcomes_from, study_from

Result = TypeVar("Result")
_CROSS_VALIDATING = (
    "evaluate forests boosting tuned report folds cv_repeats margin undersample subgroup".split()
)


def give_results(options: Namespace) -> None:
    workspace, study, said = study_from(options)
    timeline = workspace.timeline(study)
    try:
        comparison = workspace.compare(study)
    except OpenQuestion as question:
        if question.page != "known" or timeline.used:
            raise
        columns, flags = on_waiting(workspace, study)
        raise OpenQuestion(f"There is no predictor yet. {columns}", question.page, flags) from question
    if timeline.waiting:
        said.insert(0, " Add ".join(on_waiting(workspace, study)))
    for note in (*said, *notes_on(workspace, study)):
        print("lexico: note:", note, file=sys.stderr)
    asked = comparison.cohort, comparison.settings, study.plan
    validated = validations(workspace, study, load_table(options.validate) if options.validate else None)
    wanted = any(getattr(options, name) for name in _CROSS_VALIDATING)
    evaluation = _with_progress(partial(evaluate, *asked)) if wanted else None
    outcomes = outcomes_from(workspace, study, options) if len(options.target) > 1 else []
    more = Evidence(
        _with_progress(partial(history, *asked)) if options.history else None,
        validated,
        _with_progress(partial(several_outcomes, workspace, study, outcomes))
        if study.paper.other_outcomes
        else (),
    )
    comparison = as_tuned(study, comparison, evaluation)
    if options.report:
        write_whole(
            options.report, report(study, comparison, evaluation, workspace.people(study).notes, more)
        )
    if options.json:
        extras = {
            "unplaced": [waiting.column for waiting in workspace.waiting(study)],
            "history": more.history and _history_table(more.history),
            "validation": {v.about: {key: defined(v.scores(key)) for key in v.predicted} for v in validated},
            "outcomes": more.outcomes,
        }
        print(json.dumps(summary(comparison, evaluation) | {k: v for k, v in extras.items() if v}, indent=2))
        return
    cohort = comparison.cohort
    print(cohort.question, *(f"{name}: {count:,}." for name, count in cohort.flow if count))
    print(on_static_predictors(timeline) or "There is no static predictor.")
    print(*filter(None, [comparison.summary, comparison.lexico.cutoff_in_words, comparison.on_edits]))
    _print_table(comparison.table)
    if evaluation is not None:
        print(f"\nFrom {evaluation.method}:", evaluation.verdict, *evaluation.findings, sep="\n")
        for rows in (
            evaluation.table,
            evaluation.by_subgroup(),
            evaluation.chosen_table if evaluation.tuned else [],
        ):
            _print_table(rows)
    _print_table(_history_table(more.history) if more.history else [])
    for validation in validated:
        print(f"\nValidation on {validation.about}:")
        _print_table(validation.table())
    _print_table(more.outcomes)


def _with_progress(work: Callable[..., Result]) -> Result:
    style = "{l_bar}{bar}| {remaining}"
    with tqdm(total=1, desc="Cross-validating", disable=None, leave=False, bar_format=style) as bar:
        return work(progress=lambda done: bar.update(done - bar.n))


def _history_table(found: History) -> list[list[str]]:
    parts = {
        "Back to": found.back_to,
        "Lost by shuffling": found.by_wave | dict(list(found.by_variable.items())[:20]),
    }
    return [
        ["", found.metric_name, "low", "high"],
        *(
            [f"{words} {name}", *map(text.fixed, (score.mean, score.low, score.high))]
            for words, scores in parts.items()
            for name, score in scores.items()
        ),
    ]


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for first, *rest in rows:
        print(
            first.ljust(widths[0]),
            *(cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)),
            sep="  ",
        )
