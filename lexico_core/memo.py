"""The latest result of each step of some work."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


class Memo:
    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def keep(self, step: str, key: object, compute: Callable[[], Value]) -> Value:
        """The step's last result if it was for this key, or else a new one."""
        kept = self._kept.get(step)
        if kept is None or kept[0] != key:
            kept = self._kept[step] = key, compute()
        return kept[1]

    def last(self, step: str) -> Any:
        return self._kept.get(step, (None, None))[1]


class shared_property(cached_property[Value]):
    """Threads that ask at once wait for one result. From Python 3.12, `cached_property` lets each compute."""

    _turn = threading.RLock()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        with self._turn:
            return super().__get__(instance, owner)
