"""From a table and a study to results, redoing only the steps that a change touches."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from .analysis.comparison import Comparison
from .analysis.explanation import Explanation, explain
from .cohort.cohort import Cohort
from .cohort.people import People
from .cohort.recipe import cohort_by, resolve
from .data.examples import EXAMPLES, example_table, table_for
from .data.reading import Table, load_table
from .drafting.drafter import Drafter
from .drafting.layouts import suggest_layout
from .errors import InputError
from .fitter import Fitter
from .memo import Memo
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
        """A first study of the table, long or wide as it seems to be."""
        return self.draft_as(suggest_layout(self.table.frame))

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
        study = self.drafter.adopt(study)

        # A category's rank is no amount that could be added to another.
        has_sets = study.settings.category_sets and study.settings.splits != "random"
        # One outcome must not predict another.
        asked = study.mapping, study.outcome, study.design, study.paper.other_outcomes, has_sets

        def build() -> Cohort:
            people = self.people(study)
            return cohort_by(resolve(people, *asked), people.n_copies)

        return self.memo.keep("cohort", (study.long, *asked), build)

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
    return workspace, replace(
        draft,
        source=replace(draft.source, example=key),
        outcome=example.outcome,
        settings=example.settings,
    )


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
    return workspace, workspace.drafter.adopt(study)


def read_study(path: str | Path) -> Study:
    with Path(path).expanduser().open("rb") as file:
        return Study.from_json(file.read(MAX_FILE_BYTES + 1))


def data_beside(path: str | Path, study: Study) -> Path:
    return Path(path).parent / Path(study.source.name).name
