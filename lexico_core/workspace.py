"""From a table and a study to results, redoing only the steps that a change touches."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from .analysis import models
from .analysis.comparison import Comparison, hold_out
from .analysis.explanation import Explanation, explain
from .analysis.fitted import FittedTree
from .data.cohort import Cohort, build_cohort
from .data.editing import BY_CHOICE, with_ignored
from .data.examples import EXAMPLES, example_table
from .data.layouts import suggest_layout
from .data.long import People, reshape
from .data.proposal import outcome_for, propose_mapping, propose_outcome, reconsidered
from .data.reading import Table, load_table
from .engine.growing import Problem
from .engine.tree import Indices
from .errors import InputError
from .study import MAX_FILE_BYTES, LongLayout, Mapping, Settings, Source, Study

Value = TypeVar("Value")
TITLES = {
    "single": "Lexicographic tree",
    "random": "Lexicographic tree, random sums",
    "change": "Lexicographic tree, changes",
}


class Workspace:
    """One table, and the latest result of each step. Use it from one thread."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._kept: dict[str, tuple[Hashable, Any]] = {}
        self._background = ThreadPoolExecutor(1, "scikit-learn")

    def keep(self, step: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The step's last result if it was for this key, or else a new one."""
        kept = self._kept.get(step)
        if kept is None or kept[0] != key:
            kept = self._kept[step] = key, compute()
        return kept[1]

    def draft(self) -> Study:
        """A first study of the table, long or wide as it seems to be."""
        return self.draft_as(suggest_layout(self.table.frame))

    def draft_as(self, long: LongLayout | None) -> Study:
        people = self._people(long, Mapping())
        mapping = propose_mapping(people, long)
        settings = Settings(min_samples_leaf=min(10, max(1, len(people.table.frame) // 20)))
        source = Source(self.table.name, self.table.digest, self.table.options)
        return Study(source, mapping, propose_outcome(people, mapping, long), long, settings)

    def with_layout(self, study: Study, long: LongLayout | None) -> Study:
        """Reshape afresh, and keep what the user has said about columns that still exist."""
        draft = self.draft_as(long)
        people = self.people(draft)
        variables = {
            variable.name: variable for variable in draft.mapping.variables(people.table.frame.columns)
        }
        mapping = replace(
            with_ignored(
                draft.mapping, [name for name, why in study.mapping.ignored if why == BY_CHOICE], BY_CHOICE
            ),
            treatments=study.mapping.treatments,
            missing_codes=study.mapping.missing_codes,
        )
        outcome = draft.outcome
        if study.outcome and (variable := variables.get(study.mapping.locate(study.outcome.column)[0].name)):
            column = (
                study.outcome.column if study.outcome.column in variable.columns else variable.measured[-1]
            )
            followed_only = outcome_for(people, mapping, long, column).followed_only
            outcome = replace(study.outcome, column=column, followed_only=followed_only)
        return replace(study, long=long, mapping=reconsidered(people, mapping), outcome=outcome)

    def has_data_of(self, study: Study) -> bool:
        return self.table.digest == study.source.digest

    def people(self, study: Study) -> People:
        return self._people(study.long, study.mapping)

    def _people(self, long: LongLayout | None, mapping: Mapping) -> People:
        if long is None:
            return self.keep("people", None, lambda: People(self.table))
        codes = (
            mapping.missing_codes,
            [(t.name, t.missing_codes) for t in mapping.treatments if t.missing_codes],
        )
        return self.keep("people", (long, repr(codes)), lambda: reshape(self.table, long, mapping))

    def cohort(self, study: Study) -> Cohort:
        key = study.long, study.mapping, study.outcome
        return self.keep(
            "cohort", key, lambda: build_cohort(self.people(study), study.mapping, study.outcome)
        )

    def settings(self, study: Study) -> Settings:
        """The study's settings, less those that a numeric outcome cannot have."""
        if self.cohort(study).is_regression:
            return replace(study.settings, splits="single", criterion="entropy", class_weight=None)
        return study.settings

    def hold_out(self, study: Study) -> tuple[Indices, Indices]:
        key = self.cohort(study), study.settings.test_share, study.settings.seed
        return self.keep("hold out", key, lambda: hold_out(*key))

    def problem(self, study: Study) -> Problem:
        key = self.cohort(study), replace(self.settings(study), threshold_gain=0)
        return self.keep("problem", key, lambda: models.lexico_problem(*key, self.hold_out(study)[0]))

    def lexico(self, study: Study) -> FittedTree:
        cohort, settings = self.cohort(study), self.settings(study)

        def fit() -> FittedTree:
            tree = self.problem(study).tree(settings.threshold_gain)
            return FittedTree("lexico", TITLES[settings.splits], tree, cohort, *self.hold_out(study))

        return self.keep("lexico", (cohort, settings), fit)

    def sklearn(self, study: Study) -> Future[FittedTree]:
        """scikit-learn's tree grows in the background, so that it never holds up ours."""
        cohort, (train, test) = self.cohort(study), self.hold_out(study)
        settings = replace(self.settings(study), threshold_gain=0, splits="single", feature_combinations=1)

        def fit() -> FittedTree:
            return FittedTree(
                "sklearn",
                "scikit-learn tree",
                models.sklearn_tree(cohort, settings, train),
                cohort,
                train,
                test,
            )

        def start() -> Future[FittedTree]:
            if "sklearn" in self._kept:
                self._kept["sklearn"][1].cancel()
            return self._background.submit(fit)

        return self.keep("sklearn", (cohort, settings), start)

    def compare(self, study: Study) -> Comparison:
        pending, ours = self.sklearn(study), self.lexico(study)
        return self.keep(
            "comparison",
            ours,
            lambda: Comparison(self.settings(study), self.problem(study), ours, pending.result()),
        )

    def forest_member(self, study: Study, index: int) -> FittedTree:
        """One tree of the lexicographic forest on the training people. Its own people are those it drew."""
        cohort, settings, (train, test) = self.cohort(study), self.settings(study), self.hold_out(study)
        problem = models.lexico_forest(cohort, settings, train, study.plan.n_trees).member(index)
        title = f"Tree {index + 1} of {study.plan.n_trees}"
        return FittedTree(
            "lexico", title, problem.tree(settings.threshold_gain), cohort, problem.target.rows, test
        )

    def explain(self, study: Study, node: int = 0, tree: str = "lexico") -> Explanation:
        fitted = self.lexico(study) if tree == "lexico" else self.sklearn(study).result()
        return self.keep(
            "explanation",
            (fitted, node),
            lambda: explain(fitted, node, self.settings(study), self.problem(study)),
        )


def open_example(key: str) -> tuple[Workspace, Study]:
    """One of "ageing", "wages" and "liver"."""
    if key not in EXAMPLES:
        raise InputError(f"There is no example “{key}”. The examples are {', '.join(EXAMPLES)}.")
    example, workspace = EXAMPLES[key], Workspace(example_table(key))
    draft = workspace.draft_as(example.long)
    return workspace, replace(
        draft,
        source=replace(draft.source, example=key),
        mapping=replace(draft.mapping, treatments=example.treatments),
        outcome=example.outcome,
        settings=example.settings,
    )


def open_study(path: str | Path, data: str | Path | None = None) -> tuple[Workspace, Study]:
    """A saved study with its data, which by default is the file that it names, in the same folder."""
    with open(path, "rb") as file:
        study = Study.from_json(file.read(MAX_FILE_BYTES + 1))
    if data is None and study.source.example:
        return open_example(study.source.example)[0], study
    data = data or Path(path).parent / Path(study.source.name).name
    return Workspace(load_table(data, study.source.options)), study
