"""Thirty tabs on one server on this machine, for one minute: python -m benchmarks.classroom

Each tab moves a slider every three to seven seconds. The browser shares the server's cores.
"""

import random
import time
from statistics import median, quantiles

from lexico_core.data.simulation import simulate_cohort

from .browser import Visitor, launch, serve
from .page import WATCH, slide
from .timing import duration, heading, report

N_TABS = 30
SECONDS = 60
PLACES = [
    ("?example=ageing", "threshold_gain"),
    ("?example=wages", "threshold_gain"),
    ("?example=liver", "threshold_gain"),
    ("learn?lesson=growing", "Step"),
    ("learn?lesson=overfitting", "Depth"),
]
_PRIVATE = "private_measure"


def main() -> None:
    rng = random.Random(0)
    with serve() as server, launch() as browser:
        uploader = Visitor(browser, f"{server.url}/data")
        frame = simulate_cohort(500).frame.rename(
            columns=lambda name: name.replace("blood_pressure", _PRIVATE)
        )
        uploader.upload(
            {"name": "private.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
        )
        uploader.go("Trees")
        tabs = []
        for index in range(N_TABS):
            path, label = PLACES[index % len(PLACES)]
            tabs.append((Visitor(browser, f"{server.url}/{path}"), label))
            tabs[-1][0].nodes().first.wait_for()

        start = time.monotonic()
        due, moves, times = [start + rng.uniform(0, 5) for _ in tabs], [0] * N_TABS, []
        while min(due) < start + SECONDS and time.monotonic() < start + 3 * SECONDS:
            index = due.index(min(due))
            time.sleep(max(0, due[index] - time.monotonic()))
            visitor, label = tabs[index]
            if moves[index]:
                times.append(visitor.page.evaluate("window.watched"))
            visitor.page.locator('[data-tree="lexico"] > svg').evaluate(WATCH)
            slide(visitor, label, (1.0, 0.0)[moves[index] % 2])
            moves[index] += 1
            due[index] += rng.uniform(3, 7)
        elapsed = time.monotonic() - start
        times += [visitor.page.evaluate("window.watched") for visitor, _ in tabs]

        failures = times.count(float("inf")) + sum(
            v.page.locator(".lexico-note.fault").count() for v, _ in tabs
        )
        leaks = sum(visitor.page.get_by_text(_PRIVATE).count() > 0 for visitor, _ in tabs)
        assert uploader.page.get_by_text(_PRIVATE).count() > 0
        heading(
            "tabs", "moves a second", "median", "95th percentile", "failures", "tabs that show the upload"
        )
        report(
            N_TABS,
            f"{len(times) / elapsed:.1f}",
            duration(median(times)),
            duration(quantiles(times, n=20)[-1]),
            failures,
            leaks,
        )


if __name__ == "__main__":
    main()
