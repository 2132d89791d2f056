"""Work on threads that never keep the process alive, since compiled code cannot be interrupted."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, wait
from typing import Any, ClassVar, TypeVar
from weakref import WeakSet

Result = TypeVar("Result")


class Background:
    """One piece of work at a time. One that is cancelled while it waits never starts."""

    def __init__(self) -> None:
        self._turn = threading.Lock()

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()

        def run() -> None:
            with self._turn:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(work())
                    except Exception as error:
                        future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future


class Job:
    """Long work that reports its progress, and stops at the next report once it is cancelled."""

    _running: ClassVar[WeakSet[Job]] = WeakSet()

    def __init__(self, key: Hashable, work: Callable[[Callable[[float], None]], Any]) -> None:
        self.key, self.done, self.stop = key, 0.0, threading.Event()
        self.future = Background().submit(lambda: work(self._report))
        Job._running.add(self)

    def cancel(self) -> None:
        self.stop.set()

    def _report(self, done: float) -> None:
        if self.stop.is_set():
            raise CancelledError
        self.done = done

    @staticmethod
    def end_all(patience: float) -> None:
        jobs = list(Job._running)
        for job in jobs:
            job.cancel()
        wait([job.future for job in jobs], patience)
