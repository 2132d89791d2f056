"""The description of a study: how to get from a file to two trees. It holds no data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from .errors import InputError
from .reasons import Reason, Why, from_version_1

FORMAT = "lexico-study"
VERSION = 4
MAX_FILE_BYTES = 50_000_000
MAX_DEPTH = 50
MAX_CANDIDATES = 100_000

Kind = Literal["numeric", "ordered", "unordered"]
Repeats = Literal["first", "last", "mean", "any", "lowest", "highest"]
Notice = Literal["version_1", "guard_mended"]
Task = Literal["classes", "one_class", "cut", "number", "time"]
Sign = Literal["=", "!=", "<", "<=", ">", ">="]
Splits = Literal["single", "random", "change"]
Beside = Literal["sklearn", "zero", "automatic", "penalised"]
_Count = Annotated[int, Meta(ge=1, le=10**9)]
_Several = Annotated[int, Meta(ge=2, le=10**9)]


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
class Timing:
    """When a column became known, where the grid does not say so. One without a timing is from the start."""

    column: str
    reason: Reason
    wave: str | None = None  # None is after follow-up
    earlier: bool = False  # between that wave and the one before it
    about: str = ""  # the attribute that it belongs to, or that gave the evidence
    series: str = ""  # columns that may be waves of their own share this, and are in the order of `step`
    step: int = 0
    outcomes: tuple[str, ...] = ()  # if any, it holds only when one of these columns is predicted
    kept: bool = False  # the user says that it was known at the start all the same


@dataclass(frozen=True)
class ColumnMapping:
    waves: tuple[str, ...] = ()  # oldest first
    attributes: tuple[Variable, ...] = ()
    ignored: tuple[tuple[str, Why], ...] = ()  # a variable or one of its columns, and why
    treatments: tuple[Treatment, ...] = ()
    missing_codes: tuple[str, ...] = ()  # in every column
    timings: tuple[Timing, ...] = ()
    known: tuple[str, ...] | None = None  # the columns that the study has seen; None takes in any
    confirmed: bool = False  # whether the user has had a hand in the grid
    ids: tuple[str, ...] = ()  # in a wide file, rows that share these are one person
    drop_identical: bool = False  # without ids: whether identical rows are one person

    def variables(self, columns: Iterable[str]) -> list[Variable]:
        """The attributes, then each other column as a static variable."""
        grouped = {column for attribute in self.attributes for column in attribute.columns}
        static = (Variable(column, (column,), static=True) for column in columns if column not in grouped)
        return [*self.attributes, *static]

    def treatment(self, name: str) -> Treatment:
        return self._treatment_of.get(name) or Treatment(name)

    def timing(self, column: str) -> Timing | None:
        return self._timing_of.get(column)

    def timing_for(self, column: str, predicted: str) -> Timing | None:
        """The column's timing, if it holds while that other column is predicted."""
        timing = self.timing(column)
        return None if timing and timing.outcomes and predicted not in timing.outcomes else timing

    @cached_property
    def _treatment_of(self) -> dict[str, Treatment]:
        return {treatment.name: treatment for treatment in self.treatments}

    @cached_property
    def _timing_of(self) -> dict[str, Timing]:
        return {timing.column: timing for timing in self.timings}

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
        for attribute in self.attributes:
            if column in attribute.columns:
                return attribute, attribute.columns.index(column)
        return Variable(column, (column,), static=True), None


@dataclass(frozen=True)
class Outcome:
    column: str  # in the table with one row for each person
    task: Task = "classes"
    cut: float = 0.0  # the classes are below it, and at or above it
    positive: str | None = None
    ahead: Annotated[int, Meta(ge=0)] = 0  # waves before the outcome's that are not used either
    keep_history: bool = True  # whether the outcome's own earlier waves are predictors
    followed_only: bool = True  # whether a later outcome is predicted only for people at the last wave used
    proposed_ahead: Annotated[int, Meta(ge=0)] = 0  # `ahead` is the product's proposal while it equals this
    incident: bool = False  # only people who have not had the outcome at an earlier wave that is used
    # For a time to an event. Without a duration, it is the first wave at which the attribute has the event.
    duration: str | None = None  # the time to the event or to the end of follow-up, or its date
    start: str | None = None  # the date from which that counts
    landmark: Annotated[float, Meta(ge=0)] | None = None  # by default the end of the last wave used
    horizon: Annotated[float, Meta(gt=0)] | None = None  # after the landmark
    same_answer: tuple[str, ...] = ()  # columns that hold it in other codes or units, or its other categories
    prevalent: str | None = None  # for `incident`, a yes or no that stands in for earlier waves

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.column, self.duration, self.start) if name is not None]

    @property
    def needs_presence(self) -> bool:
        """For a time to an event it is enough to be at risk."""
        return self.followed_only and self.task != "time"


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
            content = _with_codes(envelope.study) if envelope.version == 1 else envelope.study
            study = msgspec.json.decode(content, type=Study)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"This is not a study file, or it is damaged ({error}).") from error
        columns = [column for attribute in study.mapping.attributes for column in attribute.measured]
        if len(set(columns)) < len(columns) or any(
            attribute.static or len(attribute.columns) != len(study.mapping.waves)
            for attribute in study.mapping.attributes
        ):
            raise InputError("The study file is damaged: its attributes do not fit its waves.")
        if envelope.version < 3:
            study = replace(study, settings=replace(study.settings, category_sets=False))
        if envelope.version == 1:  # the rest of its migration needs the data: see `drafting/migration.py`
            long = study.long and replace(study.long, as_version_1=True)
            source = replace(study.source, options=replace(study.source.options, as_stored=True))
            # It predicted the commoner class, which under class weights is the default cut-off's choice.
            settings = replace(study.settings, cutoff=None if study.settings.class_weight else 0.5)
            return replace(study, source=source, long=long, settings=settings, notices=("version_1",))
        return study


class _Envelope(msgspec.Struct):
    format: Literal["lexico-study"]
    version: _Count
    study: msgspec.Raw


def _with_codes(version_1: msgspec.Raw) -> bytes:
    study = msgspec.json.decode(version_1, type=dict[str, Any])
    mapping = msgspec.convert(study.get("mapping"), dict[str, Any])
    ignored = msgspec.convert(mapping.get("ignored", []), list[tuple[str, str]])
    mapping["ignored"] = [(name, from_version_1(sentence)) for name, sentence in ignored]
    return msgspec.json.encode(study | {"mapping": mapping})


def _without_bom(text: str | bytes) -> str:
    return text.removeprefix("\ufeff") if isinstance(text, str) else text.decode("utf-8-sig")
