"""Compile the core for another system, into a copy of the package that can be tried there or in an emulator.

python -m tools.cross_compile windows|arm64 PYTHON_FOLDER OUTPUT_FOLDER

PYTHON_FOLDER is a Python installation for that system, such as conda-forge's. It needs Debian's
gcc-mingw-w64-x86-64 or gcc-aarch64-linux-gnu, and the C files that any earlier build leaves in build/cython.
"""

import shutil
import subprocess
import sys
from pathlib import Path

_FLAGS = ["-O3", "-ffp-contract=off", "-shared", "-Werror=implicit-function-declaration", "-Werror=overflow"]


def main() -> None:
    system, python, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    headers = next(python.glob("include/**/Python.h")).parent
    compiler, ending, libraries = {
        "windows": (["x86_64-w64-mingw32-gcc"], "pyd", list(python.glob("python3??.dll"))),
        "arm64": (["aarch64-linux-gnu-gcc", "-fPIC"], "so", []),
    }[system]
    left_out = shutil.ignore_patterns("*.so", "__pycache__")
    for folder in ("lexico_core", "tests", "benchmarks"):
        shutil.copytree(folder, output / folder, ignore=left_out, dirs_exist_ok=True)
    for source in sorted(Path("build/cython/lexico_core/engine").glob("*.c")):
        module = output / "lexico_core" / "engine" / f"{source.stem}.{ending}"
        command: list[str | Path] = [*compiler, *_FLAGS, f"-I{headers}", source, *libraries, "-o", module]
        subprocess.run(command, check=True)
    print(f"The core compiles and links for {system}, in {output}.")


if __name__ == "__main__":
    main()
