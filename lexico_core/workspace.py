"""From a table and a study to results, redoing only the steps that a change touches."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from .analysis.comparison import Comparison
from .analysis.explanation import Explanation, explain
from .analysis.waiting import Waiting, weighed
from .cohort.cohort import Cohort
from .cohort.people import People
from .cohort.recipe import cohort_of, timeline_of
from .cohort.timeline import Timeline
from .data.editing import with_kept
from .data.examples import EXAMPLES, example_table, table_for
from .data.reading import Table, load_table
from .drafting.drafter import Drafter
from .drafting.layouts import check_layout, guess_layout
from .drafting.question import check_answerable
from .errors import InputError
from .fitter import Fitter
from .memo import Memo
from .migration.version_4 import migrated
from .models import LEXICO
from .study import MAX_FILE_BYTES, ColumnMapping, LongLayout, Study


class Workspace:
    """One table, and the latest result of each step. Use it from one thread.

    Parameters
    ----------
    table : Table
        From `load_table`.

    Examples
    --------
    >>> workspace = Workspace(load_table(b"id,bmi_w1,bmi_w2\\n1,24,25\\n2,31,29\\n"))
    >>> workspace.draft().mapping.attributes[0].columns
    ('bmi_w1', 'bmi_w2')
    """

    def __init__(self, table: Table) -> None:
        self.table, self.memo = table, Memo()
        self.drafter, self.fitter = Drafter(table), Fitter(self._unranked)

    def draft(self) -> Study:
        """A first study of the table, long or wide as its values say. If they leave that open, it asks."""
        guess = guess_layout(self.table.frame)
        if guess is None or guess.is_sure:
            return self.draft_as(guess and guess.layout)
        return self.drafter.draft(None, ColumnMapping(maybe_long=guess.layout))

    def draft_as(self, long: LongLayout | None) -> Study:
        """A first study with a layout of your own.

        Parameters
        ----------
        long : LongLayout or None
            None says that the file has one row for each person.

        Examples
        --------
        >>> workspace = Workspace(load_table(b"id,year,bmi\\n1,1990,24\\n1,1995,25\\n2,1990,31\\n"))
        >>> workspace.draft_as(LongLayout(("id",), "year")).mapping.attributes[0].columns
        ('bmi_1990', 'bmi_1995')
        """
        return self.drafter.draft(long)

    def with_mapping(self, study: Study, mapping: ColumnMapping) -> Study:
        """The study with an edited mapping, and with whatever follows from the edit.

        Parameters
        ----------
        study : Study
        mapping : ColumnMapping
            From a function of `lexico_core.data.editing`.

        Examples
        --------
        >>> from lexico_core.data.editing import with_ignored
        >>> workspace, study = open_example("liver")
        >>> study = workspace.with_mapping(study, with_ignored(study.mapping, ["sex"], "not of interest"))
        >>> "sex" in workspace.cohort(study).predictors
        False
        """
        return self.drafter.with_mapping(study, mapping)

    def resolve(self, study: Study) -> Study:
        """The study with its `question`: the outcome, with whatever the user left open filled in.

        Every other method does this first. Save the resolved study, so that it keeps these proposals.

        Parameters
        ----------
        study : Study

        Examples
        --------
        >>> from lexico_core.study import Outcome
        >>> workspace, study = open_example("wages")
        >>> question = workspace.resolve(replace(study, outcome=Outcome("married"))).question
        >>> question.column, question.ahead
        ('married_1987', 1)
        """
        return self.memo.keep("resolved", study, lambda: self.drafter.resolve(self.adopt(study)))

    def adopt(self, study: Study) -> Study:
        """Finish opening a study that an older version saved."""
        if not study.older:
            return study
        found = self.people(study), self.drafter.groupings(study.long), self.has_data_of(study)
        return self.memo.keep("adopted", study, lambda: migrated(study, *found))

    def timeline(self, study: Study) -> Timeline:
        """On which side of the moment each column falls. One outcome must not predict another."""
        study = self.resolve(study)
        assert study.question
        asked = self.people(study), study.mapping, study.question, study.design, study.paper.other_outcomes
        return self.memo.keep("timeline", asked, lambda: timeline_of(*asked))

    def hints(self, study: Study) -> dict[str, list[str]]:
        """What speaks against each of the waiting columns that has a hint."""
        timeline = self.timeline(study)
        return self.memo.keep(
            "hints", timeline, lambda: self.drafter.hints(self.resolve(study), timeline.waiting)
        )

    def waiting(self, study: Study) -> list[Waiting]:
        """The columns that are no predictors until they are placed in time, the strongest first.

        Parameters
        ----------
        study : Study

        Examples
        --------
        >>> workspace = Workspace(load_table(b"age,los,died\\n70,3,0\\n80,9,1\\n75,4,0\\n60,8,1\\n"))
        >>> [waiting.column for waiting in workspace.waiting(workspace.draft())]
        ['los']
        """
        study = self.resolve(study)
        timeline, settings = self.timeline(study), replace(study.settings, threshold_gain=0)

        def weigh() -> list[Waiting]:
            widened = replace(study, mapping=with_kept(study.mapping, timeline.waiting))
            return weighed(timeline.waiting, self.hints(study), lambda: self._built(widened), settings)

        return self.memo.keep("waiting", (timeline, settings), weigh)

    def has_data_of(self, study: Study) -> bool:
        return self.table.digest == study.source.digest

    def people(self, study: Study) -> People:
        return self.drafter.people(study.long, study.mapping)

    def cohort(self, study: Study) -> Cohort:
        """The study's people and predictors as numbers: `X`, `y` and the `features` that describe X.

        A set of categories is in order of the outcome of the people who are not held out.
        `cohort.ranked_on(rows)` orders it anew, as a cross-validation of your own must.

        Parameters
        ----------
        study : Study

        Examples
        --------
        >>> workspace, study = open_example("liver")
        >>> cohort = workspace.cohort(study)
        >>> cohort.X.shape == (len(cohort.y), len(cohort.features))
        True
        """
        return self.fitter.cohort(study)

    def _unranked(self, study: Study) -> Cohort:
        key = self.timeline(study), study.settings.category_sets, study.settings.splits == "random"
        return self.memo.keep("cohort", key, lambda: self._built(self.resolve(study)))

    def _built(self, study: Study) -> Cohort:
        people, mapping, question = self.people(study), study.mapping, study.question
        assert question
        check_layout(mapping)
        check_answerable(people, mapping, question)
        timeline = timeline_of(people, mapping, question, study.design, study.paper.other_outcomes)
        # A category's rank is no amount that could be added to another.
        has_sets = study.settings.category_sets and study.settings.splits != "random"
        return cohort_of(people, mapping, question, study.design, timeline, has_sets)

    def compare(self, study: Study) -> Comparison:
        """Grow both trees on the same people, and find where they part.

        Parameters
        ----------
        study : Study

        Examples
        --------
        >>> workspace, study = open_example("liver")
        >>> list(workspace.compare(study).trees)
        ['lexico', 'sklearn']
        """
        return self.fitter.compare(study)

    def explain(self, study: Study, node: int = 0, tree: str = LEXICO.key) -> Explanation:
        """Why a node splits as it does, with every candidate and its score.

        Parameters
        ----------
        study : Study
        node : int, default=0, the root
        tree : str, default="lexico"
            Or the second tree's key, which is "sklearn" unless `settings.beside` names another.

        Examples
        --------
        >>> workspace, study = open_example("liver")
        >>> root = workspace.explain(study)
        >>> root.candidates[0].score - root.winner.score <= study.settings.threshold_gain
        True
        """
        fitter = self.fitter
        fitted = fitter.lexico(study) if tree == LEXICO.key else fitter.other(study).result()
        return self.memo.keep(
            "explanation",
            (fitted, node),
            lambda: explain(fitted, node, fitter.settings(study), fitter.problem(study)),
        )


def open_example(key: str) -> tuple[Workspace, Study]:
    """A workspace and a study of data that comes with the package.

    Parameters
    ----------
    key : {"ageing", "wages", "liver"}

    Examples
    --------
    >>> open_example("wages")[1].source.example
    'wages'
    """
    if key not in EXAMPLES:
        raise InputError(f"There is no example “{key}”. The examples are {', '.join(EXAMPLES)}.")
    example, workspace = EXAMPLES[key], Workspace(example_table(key))
    draft = workspace.drafter.draft(example.long, ColumnMapping(treatments=example.treatments))
    study = replace(
        draft,
        source=replace(draft.source, example=key),
        outcome=example.outcome,
        settings=example.settings,
    )
    return workspace, workspace.resolve(study)


def open_study(path: str | Path, data: str | Path | None = None) -> tuple[Workspace, Study]:
    """A saved study, with a workspace of its data.

    Parameters
    ----------
    path : str or Path
    data : str or Path, default=None
        By default, the file that the study names, in the same folder.

    Examples
    --------
    >>> _ = Path("study.json").write_text(open_example("liver")[1].to_json(), "utf-8")
    >>> open_study("study.json")[1].source.example
    'liver'
    """
    study = read_study(path)
    if data is None and study.source.example:
        workspace = Workspace(table_for(study.source))
    else:
        workspace = Workspace(load_table(data or data_beside(path, study), study.source.options))
    return workspace, workspace.adopt(study)


def read_study(path: str | Path) -> Study:
    with Path(path).expanduser().open("rb") as file:
        return Study.from_json(file.read(MAX_FILE_BYTES + 1))


def data_beside(path: str | Path, study: Study) -> Path:
    return Path(path).parent / Path(study.source.name).name
