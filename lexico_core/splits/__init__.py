"""The kinds of split. A split alone knows who goes left, and how to put that into words and code."""

from ..cohort.cohort import Cohort
from ..engine.tree import Terms
from .base import Question, Split
from .columns import Category, CategorySet, Cut, Missing
from .sums import Change, Sum

# The first that fits is the one.
SPLIT_TYPES: tuple[type[Split], ...] = (Missing, Change, Sum, Cut, CategorySet, Category)
__all__ = ["Question", "Split", "name_of", "split_of"]


def split_of(cohort: Cohort, terms: Terms, threshold: float, missing_left: bool) -> Split:
    kind = next(kind for kind in SPLIT_TYPES if kind.fits(cohort, terms, threshold))
    return kind(cohort, terms, float(threshold), bool(missing_left))


def name_of(cohort: Cohort, terms: Terms) -> str:
    """What a split on these terms is about, such as "cholesterol at wave 4"."""
    return split_of(cohort, terms, 0.0, False).name
