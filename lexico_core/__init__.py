"""Recency-aware decision trees for longitudinal data."""

from importlib import import_module
from typing import Any

# Imported on first use: scikit-learn alone takes a second to load, and reading a file does not need it.
_HOMES = {
    "LexicoDecisionTreeClassifier": "estimators.trees",
    "LexicoDecisionTreeRegressor": "estimators.trees",
    "LexicoRandomForestClassifier": "estimators.forest",
    "LexicoRandomForestRegressor": "estimators.forest",
    "LexicoSurvivalTree": "estimators.survival",
    "LexicoSurvivalForest": "estimators.survival",
    "LexicoObliqueTreeClassifier": "estimators.oblique",
    "LexicoGradientBoostingClassifier": "estimators.boosting",
    "LexicoGradientBoostingRegressor": "estimators.boosting",
    "TpTDecisionTreeClassifier": "estimators.penalised",
    "TpTDecisionTreeRegressor": "estimators.penalised",
    "PreparedColumns": "engine.columns",
    "InputError": "errors",
    "read_table": "data.reading",
    "load_table": "data.reading",
    "detect_waves": "data.waves",
    "simulate_cohort": "data.simulation",
    "Study": "study",
    "Workspace": "workspace",
    "open_study": "workspace",
    "open_example": "workspace",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
