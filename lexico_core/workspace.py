"""From a table and a study to results, redoing only the steps that a change touches."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from .analysis import models
from .analysis.comparison import Comparison, hold_out
from .analysis.explanation import Explanation, explain
from .analysis.fitted import FittedTree
from .background import Background
from .data.cohort import Cohort, build_cohort
from .data.examples import EXAMPLES, example_table
from .data.layouts import suggest_layout
from .data.people import People
from .data.reading import Table, load_table
from .drafting import Drafter
from .engine.growing import Problem
from .engine.tree import Indices, Tree
from .errors import InputError
from .memo import Memo
from .study import MAX_FILE_BYTES, LongLayout, Mapping, Settings, Study

TITLES = {
    "single": "Lexicographic tree",
    "random": "Lexicographic tree, random sums",
    "change": "Lexicographic tree, changes",
}


class Workspace(Memo):
    """One table, and the latest result of each step. Use it from one thread."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table
        self.drafter = Drafter(table)
        self._background = Background()

    def draft(self) -> Study:
        """A first study of the table, long or wide as it seems to be."""
        return self.draft_as(suggest_layout(self.table.frame))

    def draft_as(self, long: LongLayout | None) -> Study:
        return self.drafter.draft(long)

    def with_mapping(self, study: Study, mapping: Mapping) -> Study:
        """The study with an edited mapping, and with whatever follows from the edit."""
        return self.drafter.with_mapping(study, mapping)

    def has_data_of(self, study: Study) -> bool:
        return self.table.digest == study.source.digest

    def people(self, study: Study) -> People:
        return self.drafter.people(study.long, study.mapping)

    def cohort(self, study: Study) -> Cohort:
        study = self.drafter.adopt(study)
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

    def _fitting(self, study: Study) -> Callable[[str, str, Tree], FittedTree]:
        train, test = self.hold_out(study)
        return partial(
            FittedTree,
            cohort=self.cohort(study),
            train=train,
            test=test,
            is_balanced=self.settings(study).class_weight is not None,
            smallest_count=study.smallest_count,
        )

    def lexico(self, study: Study) -> FittedTree:
        cohort, settings = self.cohort(study), self.settings(study)

        def fit() -> FittedTree:
            tree = self.problem(study).tree(settings.threshold_gain)
            return self._fitting(study)("lexico", TITLES[settings.splits], tree)

        return self.keep("lexico", (cohort, settings, study.smallest_count), fit)

    def sklearn(self, study: Study) -> Future[FittedTree]:
        """scikit-learn's tree grows in the background, so that it never holds up ours."""
        cohort, train, fitting = self.cohort(study), self.hold_out(study)[0], self._fitting(study)
        settings = replace(self.settings(study), threshold_gain=0, splits="single", feature_combinations=1)

        def fit() -> FittedTree:
            return fitting("sklearn", "scikit-learn tree", models.sklearn_tree(cohort, settings, train))

        def start() -> Future[FittedTree]:
            if growing := self.last("sklearn"):
                growing.cancel()
            return self._background.submit(fit)

        return self.keep("sklearn", (cohort, settings, study.smallest_count), start)

    def compare(self, study: Study) -> Comparison:
        pending, ours = self.sklearn(study), self.lexico(study)
        return self.keep(
            "comparison",
            ours,
            lambda: Comparison(self.settings(study), self.problem(study), ours, pending.result()),
        )

    def forests(self, study: Study) -> dict[str, list[Tree]]:
        """Both forests, on the training people."""
        key = self.cohort(study), self.settings(study)
        arguments = (*key, self.hold_out(study)[0], study.plan.n_trees)
        return self.keep(
            "forests",
            (key, study.plan.n_trees),
            lambda: {
                "lexico": models.lexico_forest(*arguments).forests([study.settings.threshold_gain])[0],
                "sklearn": models.sklearn_forest(*arguments),
            },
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
    draft = workspace.drafter.draft(example.long, Mapping(treatments=example.treatments))
    return workspace, replace(
        draft,
        source=replace(draft.source, example=key),
        outcome=example.outcome,
        settings=example.settings,
    )


def open_study(path: str | Path, data: str | Path | None = None) -> tuple[Workspace, Study]:
    """A saved study with its data, which by default is the file that it names, in the same folder."""
    study = read_study(path)
    if data is None and study.source.example:
        workspace = open_example(study.source.example)[0]
    else:
        workspace = Workspace(load_table(data or data_beside(path, study), study.source.options))
    return workspace, workspace.drafter.adopt(study)


def read_study(path: str | Path) -> Study:
    with Path(path).expanduser().open("rb") as file:
        return Study.from_json(file.read(MAX_FILE_BYTES + 1))


def data_beside(path: str | Path, study: Study) -> Path:
    return Path(path).parent / Path(study.source.name).name
