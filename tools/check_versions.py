"""Run the tests with the lowest versions that pyproject.toml allows, or with the newest of everything.

python -m tools.check_versions oldest|newest [PYTEST ARGUMENTS]

The checkout is copied, and compiled for that Python, in a temporary folder.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

_LEFT_OUT = shutil.ignore_patterns(
    ".*_cache", ".git", ".venv", "build", "dist", "*.egg-info", "*.so", "*.pyd"
)


def main() -> None:
    which, *arguments = sys.argv[1:]
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    needed = [*project["dependencies"], *project["optional-dependencies"]["pictures"]]
    pins = {"oldest": [entry.replace(">=", "==").split(",")[0] for entry in needed], "newest": []}[which]
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(".", Path(name) / "project", ignore=_LEFT_OUT)
        python = Path(name) / "env" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
        subprocess.run([sys.executable, "-m", "venv", Path(name) / "env"], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "-e", ".[pictures,dev]", *pins], cwd=folder, check=True
        )
        tests: list[str | Path] = [
            python,
            "-m",
            "pytest",
            "-q",
            "-n",
            "auto",
            "--maxprocesses",
            "4",
            "--dist",
            "loadfile",
        ]
        sys.exit(subprocess.call([*tests, *arguments], cwd=folder))


if __name__ == "__main__":
    main()
