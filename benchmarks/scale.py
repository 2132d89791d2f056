"""Time and peak memory of whole commands as the people grow: python -m benchmarks.scale"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .cohorts import sample
from .timing import heading, report

SIZES = (500, 30_000, 300_000)
OPTIONS = (
    "",
    "--threshold-gain auto --beside penalised",
    "--duration days --landmark 0.5",
    "--evaluate",
    "--evaluate --boosting",
    "--report report.html",
)
# The peak that Linux reports to a parent includes the parent's own, so the command reads its own.
_COMMAND = """
import atexit, os
from benchmarks.timing import megabytes
atexit.register(lambda: print(megabytes()))
os.chdir({!r})
from lexico_core.cli import main
main()
"""


def measure(arguments: list[str], folder: str) -> str:
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", _COMMAND.format(folder), *arguments])
    return f"{time.perf_counter() - start:.2f} s, {float(output.split()[-1]):.0f} MB"


def write(folder: str, n_people: int) -> None:
    data = sample(n_people, 32, "survey")
    frame, follow_up = data.frame(), data.follow_up()
    frame["baseline region"] = [f"region {person % 20}" for person in range(n_people)]
    frame.to_csv(Path(folder) / f"{n_people}.csv", index=False)
    timed = frame.assign(outcome=follow_up["event"].astype(int), days=follow_up["time"])
    timed.to_csv(Path(folder) / f"{n_people}-timed.csv", index=False)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(f"`lexico compare --help`: {measure(['compare', '--help'], folder)}")
        for n_people in SIZES:
            write(folder, n_people)
        heading("`lexico compare`, 33 columns", *(f"{n_people:,}" for n_people in SIZES))
        for options in OPTIONS:
            ending = "-timed.csv" if "--duration" in options else ".csv"
            commands = (["compare", f"{n}{ending}", "--target", "outcome", *options.split()] for n in SIZES)
            report(options, *(measure(command, folder) for command in commands))


if __name__ == "__main__":
    main()
