"""Fit a study's models, redoing only what a change of settings touches."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from joblib import cpu_count

from .analysis.bending import bent
from .analysis.comparison import Comparison
from .analysis.fitted import FittedTree
from .analysis.resampling import hold_out
from .analysis.results import Evaluation
from .background import Background
from .cohort.cohort import Cohort
from .engine.growing import Problem
from .engine.tree import Indices, Tree, columns_used
from .memo import Memo
from .models import LEXICO, MODELS, fitting, pair_of
from .models.families import TREES, Training, family_of, with_family
from .models.styles import style_of
from .rules import lexicographic
from .study import Settings, Study

_CELLS_WORTH_THREADS = 3_000_000
_MOST_THREADS = 4


class Fitter:
    def __init__(self, cohort_of: Callable[[Study], Cohort]) -> None:
        self._cohort_of, self._memo, self._background = cohort_of, Memo(), Background()

    def settings(self, study: Study) -> Settings:
        """The study's settings, with those that its kind of outcome fixes."""
        return replace(study.settings, **self._cohort_of(study).outcome.fixed_settings)

    def hold_out(self, study: Study) -> tuple[Indices, Indices]:
        key = self._cohort_of(study), study.settings.test_share, study.settings.seed
        return self._memo.keep("hold out", key, lambda: hold_out(*key))

    def cohort(self, study: Study) -> Cohort:
        """As the trees see it, with the categories in order of the training people's outcome."""
        key = self._cohort_of(study), study.settings.test_share, study.settings.seed
        return self._memo.keep("ranked", key, lambda: key[0].ranked_on(self.hold_out(study)[0]))

    def problem(self, study: Study) -> Problem:
        key = self.cohort(study), replace(self.settings(study), threshold_gain=0)
        n_threads = min(_MOST_THREADS, cpu_count()) if key[0].X.size > _CELLS_WORTH_THREADS else 1
        return self._memo.keep(
            "problem",
            key,
            lambda: replace(fitting.lexico_problem(*key, self.hold_out(study)[0]), n_threads=n_threads),
        )

    def _fitted(self, study: Study) -> Callable[..., FittedTree]:
        train, test = self.hold_out(study)
        return partial(
            FittedTree,
            cohort=self.cohort(study),
            train=train,
            test=test,
            is_balanced=self.settings(study).class_weight is not None,
            smallest_count=study.smallest_count,
            cutoff=fitting.cutoff_for(self._cohort_of(study), study.settings, train),
        )

    def lexico(self, study: Study) -> FittedTree:
        grown, gain = self._unedited(study), study.settings.threshold_gain
        return self._memo.keep(
            "bent", (grown, study.edits), lambda: bent(grown, self.problem(study), gain, study.edits)
        )

    def _unedited(self, study: Study) -> FittedTree:
        settings, rule = self.settings(study), lexicographic(study.settings.threshold_gain)
        return self._memo.keep(
            "ours",
            (self._cohort_of(study), settings, study.smallest_count),
            lambda: self._fitted(study)(
                LEXICO.key, style_of(settings).title, rule.grow(self.problem(study)), rule
            ),
        )

    def other(self, study: Study) -> Future[FittedTree]:
        """The second tree grows in the background, so that it never holds up ours."""
        cohort, train, fitted = self.cohort(study), self.hold_out(study)[0], self._fitted(study)
        model, settings = MODELS[study.settings.beside], replace(self.settings(study), threshold_gain=0)

        def grow() -> FittedTree:
            assert model.fit
            (tree,) = model.fit(Training(cohort, settings, with_family(study.plan, TREES), train))
            return fitted(model.key, model.title, tree, model.rule(settings))

        def start() -> Future[FittedTree]:
            if growing := self._memo.last("theirs"):
                growing.cancel()
            return self._background.submit(grow)

        return self._memo.keep("theirs", (cohort, model.as_ours(settings), study.smallest_count), start)

    def compare(self, study: Study) -> Comparison:
        pending, ours = self.other(study), self.lexico(study)
        return self._memo.keep(
            "comparison",
            (ours, pending),
            lambda: Comparison(
                self.settings(study), self.problem(study), ours, pending.result(), self._unedited(study)
            ),
        )

    def predictors(self, study: Study) -> dict[str, list[Tree]]:
        """Both models of the study's family, on the training people."""
        if not family_of(study.plan).is_ensemble:
            return {key: [fitted.tree] for key, fitted in self.compare(study).trees.items()}
        key = self.cohort(study), self.settings(study), study.plan
        training = Training(*key, self.hold_out(study)[0])
        return self._memo.keep("ensembles", key, lambda: pair_of(training))

    def columns_used(self, study: Study) -> list[int]:
        """Those that either of the `predictors` asks about. One that hides its trees may need any."""
        models = self.predictors(study).values()
        if not all(models):
            return list(range(len(self.cohort(study).features)))
        return columns_used(tree for trees in models for tree in trees)

    def forest_member(self, study: Study, index: int) -> tuple[FittedTree, Problem]:
        """One tree of the lexicographic forest on the training people. Its own people are those it drew."""
        settings, rule, n_trees = (
            self.settings(study),
            lexicographic(study.settings.threshold_gain),
            study.plan.n_trees,
        )
        problem = fitting.lexico_forest(
            self.cohort(study), settings, self.hold_out(study)[0], n_trees
        ).member(index)
        title = f"Tree {index + 1} of {n_trees}"
        return self._fitted(study)(
            LEXICO.key, title, rule.grow(problem), rule, train=problem.target.rows
        ), problem


def as_tuned(study: Study, comparison: Comparison, evaluation: Evaluation | None) -> Comparison:
    """The trees that a tuned evaluation is about."""
    if evaluation is None or evaluation.tuned in (None, comparison.settings):
        return comparison
    return Fitter(lambda _: comparison.cohort).compare(
        replace(study, settings=evaluation.tuned or study.settings)
    )
