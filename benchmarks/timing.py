"""Timing and reporting for all benchmarks."""

import time
from collections.abc import Callable
from pathlib import Path

BUDGET_SECONDS = 1.0


def best_time(work: Callable[[], object]) -> float:
    """The fastest of up to 200 runs within a second, and of at least two unless one takes five seconds."""
    times: list[float] = []
    while len(times) < 200 and sum(times) < (BUDGET_SECONDS if len(times) > 1 else 5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(field: str = "VmHWM") -> float:
    """This process's memory under Linux; by default its peak."""
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


def report(*cells: object) -> None:
    """One row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    report(*cells)
    report(*["---"] * len(cells))


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def race(case: str, ours: Callable[[], object], theirs: Callable[[], object]) -> float:
    """Report both times, and return how many times faster ours is."""
    our_time, their_time = best_time(ours), best_time(theirs)
    report(case, duration(our_time), duration(their_time), f"{their_time / our_time:.1f}×")
    return their_time / our_time
