"""The description of a study: how to get from a file to two trees. It holds no data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from .data.reading import ReadOptions
from .errors import InputError

FORMAT = "lexico-study"
VERSION = 1
MAX_FILE_BYTES = 20_000_000
MAX_DEPTH = 50
MAX_CANDIDATES = 100_000

Kind = Literal["numeric", "ordered", "unordered"]
Repeats = Literal["first", "last", "mean"]
Task = Literal["classes", "one_class", "cut", "number"]
Splits = Literal["single", "random", "change"]
_Count = Annotated[int, Meta(ge=1, le=10**9)]
_Several = Annotated[int, Meta(ge=2, le=10**9)]


@dataclass(frozen=True)
class Source:
    name: str = ""
    digest: str = ""
    options: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)
    example: str | None = None


@dataclass(frozen=True)
class LongLayout:
    """How to turn one row for each visit into one row for each person."""

    ids: tuple[str, ...]
    time: str
    windows: tuple[float, ...] = ()  # the time at which each wave ends; none makes each distinct time a wave
    repeats: Repeats | None = None  # what to keep of two rows in one wave; None refuses them


@dataclass(frozen=True)
class Variable:
    """An attribute, with a column or None for each wave, or a static column."""

    name: str
    columns: tuple[str | None, ...]
    static: bool = False

    @property
    def measured(self) -> list[str]:
        return [column for column in self.columns if column is not None]


@dataclass(frozen=True)
class Treatment:
    """What the user has said about one variable. The rest is detected."""

    name: str
    kind: Kind | None = None
    order: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mapping:
    waves: tuple[str, ...] = ()  # oldest first
    attributes: tuple[Variable, ...] = ()
    ignored: tuple[tuple[str, str], ...] = ()  # a variable's name, and why
    treatments: tuple[Treatment, ...] = ()
    missing_codes: tuple[str, ...] = ()  # in every column

    def variables(self, columns: Iterable[str]) -> list[Variable]:
        """The attributes, then each other column as a static variable."""
        grouped = {column for attribute in self.attributes for column in attribute.columns}
        static = (Variable(column, (column,), static=True) for column in columns if column not in grouped)
        return [*self.attributes, *static]

    def treatment(self, name: str) -> Treatment:
        return next((treatment for treatment in self.treatments if treatment.name == name), Treatment(name))

    def codes_of(self, name: str) -> tuple[str, ...]:
        """The missing codes that hold for a variable."""
        return tuple(code.strip() for code in (*self.missing_codes, *self.treatment(name).missing_codes))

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
    followed_only: bool = False  # whether to leave out people last seen before the last wave used


@dataclass(frozen=True)
class Settings:
    """Both trees get the same ones. Most are named as the estimators' parameters."""

    threshold_gain: Annotated[float, Meta(ge=0, le=1)] = 0.01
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


@dataclass(frozen=True)
class Plan:
    """How the models are evaluated."""

    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    repeats: Annotated[int, Meta(ge=1, le=20)] = 3
    forests: bool = False
    tuned: bool = False  # choose threshold_gain and depth inside each fold
    n_trees: Annotated[int, Meta(ge=1, le=1000)] = 100


@dataclass(frozen=True)
class Study:
    source: Source
    mapping: Mapping
    outcome: Outcome | None
    long: LongLayout | None = None
    settings: Settings = Settings()
    plan: Plan = Plan()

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
            study = msgspec.json.decode(envelope.study, type=Study)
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


def checked_settings(values: dict[str, object]) -> Settings:
    """Settings from a link or a command line, where numbers may still be text."""
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"A setting is not valid: {error}.") from error
