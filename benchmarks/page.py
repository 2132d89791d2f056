"""The app in a real browser, from input to repaint: python -m benchmarks.page [CREDIT_CSV]

CREDIT_CSV is the UCI credit default file, whose suggested waves are accepted and reversed.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser

from .browser import LEXICO, Server, Visitor, launch, serve
from .cohorts import sample
from .timing import duration, heading, report

# Resolves to the seconds from the next key or click to the first frame after the element has changed.
WATCH = """element => {
    window.watched = new Promise(resolve => {
        let start;
        const begin = event => { start ??= event.timeStamp; };
        const first = { capture: true, once: true };
        for (const type of ["keydown", "pointerdown"]) addEventListener(type, begin, first);
        const observer = new MutationObserver(() => {
            if (start === undefined) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
        });
        observer.observe(element, { childList: true });
        setTimeout(() => resolve(Infinity), 10000);
    });
}"""
_TREE = '[data-tree="lexico"] > svg'
_INSPECTOR = "section:has([data-explanation])"


def slide(visitor: Visitor, label: str, share: float) -> None:
    """Click the slider's track, which moves it and reports at once."""
    track = visitor.page.get_by_test_id("stSlider").filter(has_text=label).first.bounding_box()
    thumb = visitor.slider(label).bounding_box()
    assert track and thumb
    visitor.page.mouse.click(track["x"] + 8 + share * (track["width"] - 16), thumb["y"] + thumb["height"] / 2)


def timed_slide(visitor: Visitor, label: str, share: float, watched: str) -> float:
    visitor.page.locator(watched).first.evaluate(WATCH)
    slide(visitor, label, share)
    return visitor.page.evaluate("window.watched")


def responses(visitor: Visitor) -> dict[str, float]:
    times: dict[str, list[float]] = {
        "`threshold_gain` move": [],
        "node click": [],
        "depth move, our tree": [],
        "edit": [],
    }
    for turn in range(15):
        times["`threshold_gain` move"].append(
            timed_slide(visitor, "threshold_gain", (0.99, 0.1)[turn % 2], _TREE)
        )
        visitor.settle()
    for turn in range(15):
        visitor.page.locator(_INSPECTOR).evaluate(WATCH)
        visitor.node(("rn", "ry", "r")[turn % 3], ("sklearn", "lexico")[turn % 2]).click()
        times["node click"].append(visitor.page.evaluate("window.watched"))
        visitor.settle()
    for turn in range(6):
        times["depth move, our tree"].append(timed_slide(visitor, "Depth", (3 / 11, 2 / 11)[turn % 2], _TREE))
        visitor.settle()
    visitor.node("rn").click()
    for _ in range(5):
        visitor.press("Change this node")
        visitor.page.locator(_TREE).evaluate(WATCH)
        visitor.press("Make it a leaf")
        times["edit"].append(visitor.page.evaluate("window.watched"))
        visitor.page.keyboard.press("Escape")
        visitor.press("Undo edit")
    return {name: median(values) for name, values in times.items()}


def session(browser: Browser, server: Server, path: Path, is_credit: bool) -> dict[str, float]:
    visitor = Visitor(browser, f"{server.url}/data")
    visitor.settle()
    start = time.perf_counter()
    visitor.upload(path)
    times = {"upload": time.perf_counter() - start - Visitor.QUIET_SECONDS}
    for name in ("Waves", "Columns", "Outcome", "Known when", "Overview", "Trees", "Export"):
        start = time.perf_counter()
        visitor.go(name)
        times[f"open {name}"] = time.perf_counter() - start - Visitor.QUIET_SECONDS
        if is_credit and name == "Waves":
            visitor.press("Accept")
            visitor.press("Reverse the order")
        if name == "Trees":
            times |= responses(visitor)
    visitor.page.context.close()
    return times


def memory(browser: Browser) -> None:
    heading("server memory", "resident")
    with (
        serve([*LEXICO, "--server.disconnectedSessionTTL", "20"]) as server,
        tempfile.TemporaryDirectory() as folder,
    ):

        def note(moment: str) -> None:
            report(moment, f"{psutil.Process(server.process.pid).memory_info().rss / 2**20:.0f} MB")

        visitor = Visitor(browser, server.url)
        visitor.settle()
        for move in range(1, 551):
            timed_slide(visitor, "threshold_gain", (0.99, 0.1)[move % 2], _TREE)
            if move in (50, 550):
                note(f"after {move} slider moves")
        sample(100_000, 104, "survey").frame().to_csv(Path(folder) / "large.csv", index=False)
        visitor.go("Data")
        visitor.upload(Path(folder) / "large.csv")
        visitor.go("Trees")
        note("with 100,000 × 104 loaded")
        visitor.page.context.close()
        time.sleep(25)
        note("after the visitor has left")


def main() -> None:
    with launch() as browser:
        start = time.perf_counter()
        with serve() as server, tempfile.TemporaryDirectory() as folder:
            first = Visitor(browser, server.url)
            first.nodes("sklearn").first.wait_for()
            print(f"Cold start to both trees: {duration(time.perf_counter() - start)}")
            first.page.context.close()
            cases = {}
            for n_rows, n_columns in ((500, 24), (300_000, 32)):
                path = Path(folder) / f"{n_rows}.csv"
                sample(n_rows, n_columns, "survey").frame().to_csv(path, index=False)
                cases[f"{n_rows:,} × {n_columns}"] = session(browser, server, path, False)
            for name in sys.argv[1:]:
                cases["credit, 30,000 × 25"] = session(browser, server, Path(name), True)
        heading("in the browser", *cases)
        for step in next(iter(cases.values())):
            report(step, *(duration(times[step]) for times in cases.values()))
        memory(browser)


if __name__ == "__main__":
    main()
