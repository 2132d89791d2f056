"""Imports run one way, and what is private to Streamlit stays in one module."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Each may import those before it.
LAYERS = """errors text loading memo background reasons names engine estimators older study checking data
outcomes cohort evidence drafting migration applying splits rules models analysis fitter workspace
validation present export teaching command cli""".split()


def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    for path in set((ROOT / "lexico_core").rglob("*.py")) - {ROOT / "lexico_core" / "__init__.py"}:
        allowed = LAYERS[: LAYERS.index(path.relative_to(ROOT).parts[1].removesuffix(".py")) + 1]
        for name in imports_of(path):
            package, layer, *_ = [*name.split("."), ""]
            assert package != "pages", path
            assert package != "streamlit" or "cli" in allowed, path
            assert package != "lexico_core" or layer in allowed, f"{path} imports {name}"


def test_one_module_reaches_into_streamlit_whose_version_is_pinned():
    paths = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py"), *(ROOT / "lexico_core").rglob("*.py")]
    reaching = {p.name for p in paths if any(name.startswith("streamlit.") for name in imports_of(p))}
    assert reaching == {"server.py"}
    assert re.search(r'"streamlit>=[\d.]+,<[\d.]+"', (ROOT / "pyproject.toml").read_text("utf-8"))
