"""The description of a study: how to get from a file to two trees. It holds no data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from .errors import InputError
from .older import upgraded
from .reasons import Why
from .text import rounded

FORMAT = "lexico-study"
VERSION = 5
MAX_FILE_BYTES = 50_000_000
MAX_DEPTH = 50
MAX_CANDIDATES = 100_000

Kind = Literal["numeric", "ordered", "unordered"]
Repeats = Literal["first", "last", "mean", "any", "lowest", "highest"]
Notice = Literal["version_1", "guard_mended", "landmark_mended"]
When = Literal["start", "wave", "later", "waiting"]
WhyEarlier = Literal["few_people", "few_events", "change", "outcome_name", "no_times", "late_visits"]
Task = Literal["classes", "one_class", "cut", "number", "time"]
Sign = Literal["=", "!=", "<", "<=", ">", ">="]
Splits = Literal["single", "random", "change"]
Beside = Literal["sklearn", "zero", "automatic", "penalised"]
_Count = Annotated[int, Meta(ge=1, le=10**9)]
_Several = Annotated[int, Meta(ge=2, le=10**9)]
_Waves = Annotated[int, Meta(ge=0, le=10**9)]
_Time = Annotated[float, Meta(ge=0)]
_Span = Annotated[float, Meta(gt=0)]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. `None` means "work it out"; an option that the format has no use for is ignored."""

    sheet: str | None = None
    header_row: int | None = None  # counted from 1, as in `Table.first_rows`
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    as_stored: bool = False  # leave percentages, durations and unusual dates as version 1 did


@dataclass(frozen=True)
class Source:
    name: str = ""
    digest: str = ""
    options: ReadOptions = ReadOptions()
    example: str | None = None


@dataclass(frozen=True)
class LongLayout:
    """How to turn one row for each visit into one row for each person."""

    ids: tuple[str, ...]
    time: str
    windows: tuple[float, ...] = ()  # the time at which each wave ends; none makes each distinct time a wave
    repeats: Repeats | None = None  # what to keep of two rows in one wave; None refuses them
    as_version_1: bool = False  # reshape as the first release did, so that its studies keep their trees


@dataclass(frozen=True)
class Variable:
    """An attribute, with a column or None for each wave, or a static column: one outside the grid."""

    name: str
    columns: tuple[str | None, ...]
    static: bool = False

    @property
    def measured(self) -> list[str]:
        return [column for column in self.columns if column is not None]


@dataclass(frozen=True)
class Treatment:
    """How one variable's values are read. What is left open is detected."""

    name: str
    kind: Kind | None = None
    order: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()  # declared by the user
    found_codes: tuple[str, ...] = ()  # gaps too, because they stand apart from the values
    doubtful_codes: tuple[str, ...] = ()  # values until the user says, but never an outcome
    real_values: tuple[str, ...] = ()  # of those two lists, what the user says is no code
    is_class: bool = False  # a few whole numbers, which are never averaged

    @property
    def found_gaps(self) -> tuple[str, ...]:
        return tuple(code for code in self.found_codes if code not in self.real_values)


@dataclass(frozen=True)
class Placement:
    """When a column became known. A static one without a placement waits, and is no predictor meanwhile.

    A column in the grid needs none. It gets "waiting" when its values speak against its wave.
    """

    column: str
    when: When
    by: str  # a code of `reasons`, or of a rule of evidence
    wave: str = ""
    about: str = ""  # the attribute that it belongs to, or that gave the evidence
    outcome: str = ""  # if any, it holds only while this column is predicted
    is_backdated: bool = False  # whether a value counts even if a long file first has it after the moment


@dataclass(frozen=True)
class ColumnMapping:
    waves: tuple[str, ...] = ()  # oldest first
    attributes: tuple[Variable, ...] = ()
    ignored: tuple[tuple[str, Why], ...] = ()  # a variable or one of its columns, and why
    treatments: tuple[Treatment, ...] = ()
    missing_codes: tuple[str, ...] = ()  # in every column
    placements: tuple[Placement, ...] = ()
    not_waves: tuple[str, ...] = ()  # columns of the suggestions that the user has turned down
    known: tuple[str, ...] | None = None  # the columns that the study has seen; None takes in any
    confirmed: bool = False  # whether the user has had a hand in the grid
    ids: tuple[str, ...] = ()  # in a wide file, rows that share these are one person
    drop_identical: bool = False  # without ids: whether identical rows are one person
    maybe_long: LongLayout | None = None  # what the values suggest, until the user accepts or denies it
    in_file_order: bool = False  # whether people and columns are drawn by their places, not by id and name

    def variables(self, columns: Iterable[str]) -> list[Variable]:
        """The attributes, then each other column as a static variable."""
        grouped = {column for attribute in self.attributes for column in attribute.columns}
        static = (Variable(column, (column,), static=True) for column in columns if column not in grouped)
        return [*self.attributes, *static]

    def treatment(self, name: str) -> Treatment:
        return self._treatment_of.get(name) or Treatment(name)

    def placement(self, column: str, predicted: str = "") -> Placement | None:
        found = self._placement_of.get(column)
        return found if found and found.outcome in ("", predicted) else None

    @cached_property
    def _treatment_of(self) -> dict[str, Treatment]:
        return {treatment.name: treatment for treatment in self.treatments}

    @cached_property
    def _placement_of(self) -> dict[str, Placement]:
        return {placement.column: placement for placement in self.placements}

    @property
    def grouped(self) -> dict[str, int]:
        """The wave of each column in the grid."""
        return {c: wave for attribute in self.attributes for wave, c in enumerate(attribute.columns) if c}

    def codes_of(self, name: str) -> tuple[str, ...]:
        """The missing codes that hold for a variable."""
        own = self.treatment(name)
        return tuple(code.strip() for code in (*self.missing_codes, *own.missing_codes, *own.found_gaps))

    def open_codes(self, name: str) -> tuple[str, ...]:
        """The doubtful codes of a variable on which the user has not decided."""
        own = self.treatment(name)
        decided = {*own.real_values, *self.codes_of(name)}
        return tuple(code for code in own.doubtful_codes if code not in decided)

    def locate(self, column: str) -> tuple[Variable, int | None]:
        """A column's variable, and its wave unless it is static."""
        return self._place_of.get(column) or (Variable(column, (column,), static=True), None)

    @cached_property
    def _place_of(self) -> dict[str, tuple[Variable, int]]:
        return {c: (a, wave) for a in self.attributes for wave, c in enumerate(a.columns) if c}


@dataclass(frozen=True)
class Outcome:
    """What the user asks. Whatever is None is left to `Workspace.resolve`."""

    column: str  # in the table with one row for each person; an attribute's name leaves its wave open
    task: Task | None = None
    cut: float = 0.0  # the classes are below it, and at or above it
    positive: str | None = None
    ahead: _Waves | None = None  # how many waves lie between the moment and the outcome's wave, or the last
    keep_history: bool = True  # whether the outcome's own earlier waves are predictors
    followed_only: bool = True  # whether a later outcome is predicted only for people at the last wave used
    incident: bool | None = None  # only people who have not had the outcome by the moment
    # For a time to an event. Without a duration, it is the first wave at which the attribute has the event.
    duration: str | None = None  # the time to the event or to the end of follow-up, or its date
    start: str | None = None  # the date from which that counts
    landmark: _Time | None = None  # the moment of prediction, in the duration's unit
    horizon: _Span | None = None  # after the landmark

    def with_column(self, column: str) -> Outcome:
        """Another outcome, with only the choices that mean the same for any."""
        return Outcome(
            column, ahead=self.ahead, keep_history=self.keep_history, followed_only=self.followed_only
        )


@dataclass(frozen=True)
class RollCall:
    """Only people with a value in one of these columns were seen at the wave."""

    wave: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class VisitClock:
    """Where the file says when each visit was."""

    name: str  # a long file's own column, or an attribute of a wide one
    scale: float = 1.0  # from its unit to the duration's
    is_since_first: bool = False  # whether numbers count from each person's first visit, as dates do


@dataclass(frozen=True)
class Question:
    """An `Outcome` with nothing left open. It is stored, so that no later fact can change it."""

    column: str
    task: Task = "classes"
    cut: float = 0.0
    positive: str | None = None
    ahead: _Waves = 0
    keep_history: bool = True
    incident: bool = False
    duration: str | None = None
    start: str | None = None
    landmark: _Time = 0.0
    horizon: _Span | None = None
    unit: str = ""  # of the duration
    clock: VisitClock | None = None  # by which the visits after the landmark are left out
    first_visits_only: bool = False  # without a clock, a person's other rows in the first wave may be late
    roll_call: RollCall | None = None
    prevalent: str | None = None  # for `incident`, a yes or no that stands in for earlier waves
    same_answer: tuple[str, ...] = ()  # columns that only say the outcome again
    died: str | None = None  # a yes or no by which the flow tells the dead from others who are absent
    why_earlier: WhyEarlier | None = None  # if the moment was proposed, and is earlier than usual
    # What it was worked out for.
    asked: Outcome | None = None
    waves: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.column, self.duration, self.start) if name is not None]

    @property
    def since(self) -> str:
        """The landmark in words, unless it is the start."""
        return f"{self.unit or 'time'} {rounded(self.landmark, 6)}" if self.landmark else ""


@dataclass(frozen=True)
class Settings:
    """Both trees get the same ones. Most are named as the estimators' parameters."""

    threshold_gain: Annotated[float, Meta(ge=0, le=1)] | Literal["auto"] = 0.01
    max_depth: Annotated[int, Meta(ge=1, le=MAX_DEPTH)] = 3
    criterion: Literal["entropy", "gini", "gain_ratio"] = "entropy"
    min_samples_leaf: _Count = 10
    min_samples_split: _Several = 2
    max_leaf_nodes: _Several | None = None
    max_features: Annotated[int, Meta(ge=1, le=MAX_CANDIDATES)] | None = None
    min_impurity_decrease: Annotated[float, Meta(ge=0)] = 0.0
    class_weight: Literal["balanced"] | None = None
    ccp_alpha: Annotated[float, Meta(ge=0)] = 0.0
    splits: Splits = "single"  # of the lexicographic tree: on one column, a random sum or a change
    feature_combinations: Annotated[float, Meta(ge=1, le=10)] = 1.5
    test_share: Annotated[float, Meta(ge=0, le=0.5)] = 0.2
    seed: Annotated[int, Meta(ge=0, le=10**9)] = 0
    # Of two classes, the risk above which the positive one is predicted. By default its training share.
    cutoff: Annotated[float, Meta(gt=0, lt=1)] | None = None
    category_sets: bool = True  # whether a split may part several unordered categories from the rest
    beside: Beside = "sklearn"  # the model of the second tree
    gamma: Annotated[float, Meta(ge=0, le=100)] = 0.1  # of the time-penalised tree

    @property
    def band_in_words(self) -> str:
        if isinstance(self.threshold_gain, str):
            return "the automatic band"
        return f"threshold_gain {self.threshold_gain:g}"


@dataclass(frozen=True)
class Condition:
    column: str  # or an attribute, at the last wave used
    sign: Sign
    value: str

    def __str__(self) -> str:
        return f"{self.column} {self.sign} {self.value}"


@dataclass(frozen=True)
class Design:
    """Who is eligible, and how the people were sampled. The cluster and the weight are no predictors."""

    only: tuple[Condition, ...] = ()
    cluster: str | None = None  # households or sites, whose people are never parted
    weight: str | None = None
    subgroup: str | None = None  # by which the scores are also given


@dataclass(frozen=True)
class Plan:
    """How the models are evaluated."""

    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    repeats: Annotated[int, Meta(ge=1, le=20)] = 3
    forests: bool = False
    tuned: bool = False  # choose threshold_gain and depth inside each fold
    n_trees: Annotated[int, Meta(ge=1, le=1000)] = 100
    margin: Annotated[float, Meta(gt=0, le=1)] = 0.02  # the largest loss in the main score that is accepted
    undersample: bool = False  # each fold trains on as many of each class as the rarest has
    boosting: bool = False  # `n_trees` rounds, in place of trees or forests
    picked_size: _Several | None = None  # while this is `max_leaf_nodes`, each fold picks its own


@dataclass(frozen=True)
class Paper:
    """What the report adds to the evaluation."""

    title: str = ""
    notes: str = ""
    site: Condition | None = None  # the people on whom a model of all the others is validated
    next_wave: bool = False  # whether to validate one wave later
    other_outcomes: tuple[str, ...] = ()  # columns, for one table of several outcomes


@dataclass(frozen=True)
class Edit:
    """A change by hand to the lexicographic tree. It holds while the tree has its path."""

    outcome: str  # the column that was predicted
    path: tuple[tuple[str, bool], ...]  # each split's column, and whether the way goes left
    kind: Literal["split", "leaf", "grow"]
    column: str = ""
    level: str | None = None  # of an unordered column
    threshold: float | None = None  # None parts the missing values from the rest
    missing_left: bool = False


@dataclass(frozen=True)
class Study:
    """Every choice between a file and its trees. Change one with `dataclasses.replace`.

    Parameters
    ----------
    source : Source
        The file, and how it is read.
    mapping : ColumnMapping
        The waves, and how each column is used.
    outcome : Outcome or None
    long : LongLayout, default=None
        For a file with a row for each visit.
    settings : Settings
    plan : Plan
    design : Design
    paper : Paper
    smallest_count : int, default=5
        A count below this is hidden in whatever is made for sharing.

    Examples
    --------
    >>> study = Study(Source("cohort.csv"), ColumnMapping(), Outcome("stroke"))
    >>> Study.from_json(study.to_json()) == study
    True
    """

    source: Source
    mapping: ColumnMapping
    outcome: Outcome | None
    long: LongLayout | None = None
    settings: Settings = Settings()
    plan: Plan = Plan()
    smallest_count: _Count = 5
    notices: tuple[Notice, ...] = ()  # what opening an older study file has to tell the user
    design: Design = Design()
    paper: Paper = Paper()
    edits: tuple[Edit, ...] = ()  # in the order in which they were made
    question: Question | None = None  # from `Workspace.resolve`, until the outcome or the waves change
    older: str = ""  # the part of an older study file that only its data can translate

    def to_json(self) -> str:
        document = {"format": FORMAT, "version": VERSION, "study": self}
        return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"

    @staticmethod
    def from_json(text: str | bytes) -> Study:
        if len(text) > MAX_FILE_BYTES:
            raise InputError("This file is too large to be a study file.")
        try:
            envelope = msgspec.json.decode(_without_bom(text), type=_Envelope)
            if envelope.version > VERSION:
                raise InputError("A newer Lexico Explorer saved this study. Update to open it.")
            study = msgspec.json.decode(upgraded(envelope.study, envelope.version), type=Study)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"This is not a study file, or it is damaged ({error}).") from error
        columns = [column for attribute in study.mapping.attributes for column in attribute.measured]
        if len(set(columns)) < len(columns) or any(
            attribute.static or len(attribute.columns) != len(study.mapping.waves)
            for attribute in study.mapping.attributes
        ):
            raise InputError("The study file is damaged: its attributes do not fit its waves.")
        return study


class _Envelope(msgspec.Struct):
    format: Literal["lexico-study"]
    version: _Count
    study: msgspec.Raw


def _without_bom(text: str | bytes) -> str:
    return text.removeprefix("\ufeff") if isinstance(text, str) else text.decode("utf-8-sig")
