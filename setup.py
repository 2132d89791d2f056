"""Compiles the Cython core. The package's description is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_namespace_packages, setup
from setuptools.command.build_py import build_py

# `make sanitize` sets this to turn Cython's own checks on.
CHECKED = bool(os.environ.get("LEXICO_CHECKED"))
# A fused multiply-add would round differently on different processors.
FLAGS = [] if sys.platform == "win32" or CHECKED else ["-O3", "-g0", "-ffp-contract=off"]
ENGINE = Path("lexico_core/engine")


class BuildWithoutSetup(build_py):
    """The top folder ships as `lexico_app`, which must not take this file along."""

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        modules = super().find_package_modules(package, package_dir)
        return [module for module in modules if module[:2] != ("lexico_app", "setup")]


setup(
    packages=[
        *find_namespace_packages(include=["lexico_core*"], exclude=["*__pycache__"]),
        "lexico_app",
        *(
            f"lexico_app.{name}"
            for name in find_namespace_packages(include=["pages*"], exclude=["*__pycache__"])
        ),
    ],
    package_dir={"lexico_app": ".", "lexico_app.pages": "pages", "lexico_core": "lexico_core"},
    ext_modules=cythonize(
        [
            Extension(f"lexico_core.engine.{source.stem}", [source.as_posix()], extra_compile_args=FLAGS)
            for source in sorted(ENGINE.glob("*.pyx"))
        ],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    cmdclass={"build_py": BuildWithoutSetup},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
