"""A comparison as plain numbers, and the script that gives them again."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any

from ..analysis.comparison import Comparison
from ..analysis.results import Evaluation
from ..models import LEXICO, SKLEARN, ZERO
from ..study import Study


def summary(comparison: Comparison, evaluation: Evaluation | None = None) -> dict[str, Any]:
    """Ready for JSON. A score that is undefined is None."""
    cohort = comparison.cohort
    result: dict[str, Any] = {
        "subjects": len(cohort.y),
        "held_out": len(comparison.lexico.test),
        "waves": len(cohort.waves),
        "wave_labels": list(cohort.waves),
        "predictors": cohort.predictors,
        "placed": {placement.column: placement.by for placement in cohort.timeline.placed},
        "unplaced": cohort.timeline.waiting,
        "classes": list(cohort.classes),
        "question": cohort.question,
        "design": asdict(cohort.design),
        "cutoff": comparison.lexico.cutoff,
        "flow": dict(cohort.flow),
        "settings": asdict(comparison.settings),
        "summary": comparison.summary,
        "edits": comparison.on_edits,
        "differences": [
            {LEXICO.key: d.lexico, comparison.other.key: d.other, "cause": d.cause}
            for d in comparison.differences
        ],
        "predicted_differently": len(comparison.disagreements),
    }
    for key, fitted in comparison.trees.items():
        result[key] = {"auc": None} | defined(fitted.scores) | {"leaves": fitted.tree.n_leaves}
    if evaluation is not None:
        result["evaluation"] = {
            "models": f"{evaluation.family.noun}s",
            "method": evaluation.method,
            "verdict": evaluation.verdict,
            "findings": evaluation.findings,
        }
        for other in (
            key for key in evaluation.scores if key in (ZERO.key, SKLEARN.key, comparison.other.key)
        ):
            result["evaluation"][f"lexico_minus_{other}"] = {
                name: defined(asdict(evaluation.difference(other, name)))
                for name in evaluation.scores[LEXICO.key]
            }
        if evaluation.tuned:
            result["evaluation"]["chosen"] = evaluation.chosen_table
        if subgroups := evaluation.by_subgroup():
            result["evaluation"]["subgroups"] = subgroups
        for key, scores in evaluation.scores.items():
            result["evaluation"][key] = defined({name: evaluation.score(key, name).mean for name in scores})
    return result


def defined(scores: dict[str, float]) -> dict[str, float | None]:
    return {name: value if math.isfinite(value) else None for name, value in scores.items()}


def script(study: Study) -> str:
    """Reads study.json and the data file from the current folder."""
    data = "" if study.source.example else f", {study.source.name!r}"
    return f'''"""Repeat a Lexico Explorer study. Keep this script beside study.json and the data file."""

from lexico_core import open_study
from lexico_core.analysis.evaluation import evaluate

workspace, study = open_study("study.json"{data})
if not workspace.has_data_of(study):
    print("The data differs from what the study was saved with.")

comparison = workspace.compare(study)
print(comparison.summary)
for fitted in comparison.trees.values():
    print(fitted.title, fitted.scores)

evaluation = evaluate(comparison.cohort, comparison.settings, study.plan)
print(evaluation.verdict)
for row in evaluation.table:
    print(*row, sep="\\t")
'''
