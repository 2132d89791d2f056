"""The lessons of the Learn page."""

from collections.abc import Callable
from dataclasses import dataclass

from lexico_core.cohort.cohort import Cohort
from lexico_core.teaching import tables

from . import basics, censoring, recency, size


@dataclass(frozen=True)
class Lesson:
    title: str
    takeaway: str
    show: Callable[[Cohort], None]
    table: Callable[[], Cohort] = tables.stroke
    suits_any_study: bool = True


LESSONS = {
    "anatomy": Lesson(
        "Anatomy",
        "A tree is nested questions: each person follows one path from the root to a leaf.",
        basics.anatomy,
    ),
    "split": Lesson(
        "Choosing a split",
        "The computer tries every cut and keeps the one that leaves the two sides purest.",
        basics.choosing,
    ),
    "growing": Lesson(
        "Growing",
        "A tree repeats one step in each part, until a reason to stop makes it a leaf.",
        basics.growing,
    ),
    "overfitting": Lesson(
        "Overfitting",
        "A bigger tree always fits its own people better; only held-out people show if it has learned more.",
        size.overfitting,
        tables.noisy,
    ),
    "instability": Lesson(
        "Instability",
        "A few other people can give another tree; a forest averages that chance away.",
        size.instability,
    ),
    "recency": Lesson(
        "Why recency",
        "When two waves nearly tie, the newer one can be had for a small, known loss of gain.",
        recency.why,
    ),
    "when": Lesson(
        "When does it help?",
        "Recency is a bet that the newest wave matters most: it pays when that is true, and costs when an "
        "old wave is the cause.",
        recency.when,
        suits_any_study=False,
    ),
    "oblique": Lesson(
        "Oblique splits",
        "A tree that asks about one column at a time needs a staircase where one oblique cut will do.",
        basics.oblique,
        tables.diagonal,
        suits_any_study=False,
    ),
    "censoring": Lesson(
        "Censoring",
        "When people are followed for different lengths, a yes or no partly measures the follow-up.",
        censoring.why,
        suits_any_study=False,
    ),
    "automatic": Lesson(
        "How wide?",
        "The automatic band takes the newer wave only while the people are too few to tell the waves apart.",
        recency.how_wide,
        suits_any_study=False,
    ),
}
