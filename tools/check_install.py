"""Install the product in a clean environment outside the checkout, and use it there.

python -m tools.check_install [SOURCE] [--python PYTHON]

SOURCE is anything that pip installs, such as an sdist or a git URL. By default it is a wheel,
built from a fresh sdist.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.browser import Visitor, launch, serve

_PRINT_EXAMPLE = "import lexico_core.data.examples as e; print(e.__path__[0] + '/wages.csv')"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("source", nargs="?")
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), options.source
        if source is None:
            subprocess.run(
                [sys.executable, "-m", "build", "--outdir", name], check=True, stdout=subprocess.DEVNULL
            )
            (source,) = folder.glob("*.whl")
        subprocess.run([options.python, "-m", "venv", folder / "env"], check=True)
        programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
        subprocess.run([programs / "pip", "install", "-q", source], check=True)

        wages = subprocess.check_output(
            [programs / "python", "-c", _PRINT_EXAMPLE], cwd=folder, text=True
        ).strip()
        compare: list[str | Path] = [
            programs / "lexico",
            "compare",
            wages,
            "--target",
            "union",
            "--id",
            "person",
            "--time",
            "year",
        ]
        result = json.loads(
            subprocess.check_output([*compare, "--json", "--report", "report.html"], cwd=folder)
        )
        if result["subjects"] != 545:
            sys.exit(f"lexico compare gave {result}")
        with serve([str(programs / "lexico")], folder) as server, launch() as browser:
            for path in ("learn?lesson=growing", "?example=ageing", "?example=wages", "?example=liver"):
                Visitor(browser, f"{server.url}/{path}").nodes().first.wait_for()
    print("The installed product starts and compares.")


if __name__ == "__main__":
    main()
