"""All that the app holds for one visitor. Loading another table replaces it whole."""

from __future__ import annotations

import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lexico_core.analysis.person import Person
from lexico_core.background import Job
from lexico_core.data.reading import Table
from lexico_core.models import LEXICO
from lexico_core.study import LongLayout, Outcome, ReadOptions, Study
from lexico_core.workspace import Workspace

_MOST_UNDONE = 50


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    options: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)


@dataclass
class Visitor:
    workspace: Workspace
    study: Study
    # Each study before an edit, with the outcome after it.
    history: deque[tuple[Study, Outcome | None]] = field(default_factory=lambda: deque(maxlen=_MOST_UNDONE))
    jobs: dict[str, Job] = field(default_factory=dict)

    upload: Upload | None = None
    refused: Upload | None = None  # while its reading can be corrected
    refused_layout: tuple[LongLayout | None, str] | None = None  # with the cause
    waiting_study: Study | None = None  # until its data arrives
    last_study: Study | None = None  # from before a reload, for when the same file is uploaded
    may_come_back: bool = False  # until the browser has said whether this tab had an upload
    token: str = field(default_factory=secrets.token_urlsafe)
    to_score: Table | None = None
    to_validate: Table | None = None
    guessed_outcome: str | None = None  # until the Outcome page is seen
    accepted_giveaways: list[str] = field(default_factory=list)

    ticked: tuple[str, ...] = ()  # on Known when: the ends of a run of columns
    view: str = "both"
    last_threshold: float = 0.01  # for when the automatic band is switched off
    panel: str = "split"
    tab: str = ""  # of Evaluate, unless it is the first
    selected: tuple[str, str | None] = LEXICO.key, None  # a tree and a node's address
    candidate: int | None = None
    person: Person | None = None
    folds: dict[tuple[str, str], dict[str, bool]] = field(default_factory=dict)  # by view and tree
    lesson_values: dict[str, Any] = field(default_factory=dict)
    leave_for: str | None = None

    callbacks: dict[str, Callable[[], object]] = field(default_factory=dict)
    drawn: dict[str, dict[str, Any]] = field(default_factory=dict)  # what each component was last sent

    @property
    def has_guessed_outcome(self) -> bool:
        return self.study.outcome is not None and self.study.outcome.column == self.guessed_outcome
