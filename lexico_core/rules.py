"""The rules that choose a node's split among its candidates, each with its own explanation.

The choice itself and the floor that lets the scan skip columns are compiled, in `engine/rule`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from . import text
from .engine.growing import AUTOMATIC, Band, Problem, just_below
from .engine.tree import Indices, Terms, Tree

TIE = 1e-12


@dataclass(frozen=True)
class Candidate:
    """A column, or a sum of columns, with its best cut at a node."""

    name: str
    terms: Terms
    wave: float  # -1 if it is static
    gain: float
    score: float  # NaN if it does not compete
    threshold: float
    missing_left: bool
    number: int  # by which the engine knows it
    error: float = 0.0  # under the automatic band: the standard error of its shortfall from the top score


@dataclass(frozen=True)
class Contest:
    """A node at which a rule has chosen."""

    candidates: list[Candidate]  # from the top score down
    winner: Candidate
    top: Candidate
    rival: str  # the top candidate, as it is called beside the winner
    newest_wave: float
    unit: str

    def amount(self, score: float, beside: float | None = None) -> str:
        """With the digits that show on which side of another number it lies."""
        for digits in range(2, 13):
            written = np.format_float_positional(score, digits, fractional=False, trim="-")
            if beside is None or np.sign(float(written) - beside) == np.sign(score - beside):
                break
        return f"{written} {self.unit}".strip()

    @property
    def tied(self) -> list[str]:
        return [
            c.name
            for c in self.candidates
            if c.name != self.winner.name and c.score >= self.winner.score - TIE
        ]

    @property
    def lead(self) -> str:
        lead = f"{self.winner.name} has the top score, {self.amount(self.winner.score)}"
        return f"{lead}, tied with {text.listed(self.tied, 2)}" if self.tied else lead


class Rule(ABC):
    figure_title: ClassVar[str] = "Each column's score"

    @property
    def in_methods(self) -> str:
        return ""

    @abstractmethod
    def survey(self, problem: Problem, tree: Tree, node: int, rows: Indices) -> tuple[list[Any], int]:
        """Each candidate's best cut at a node, and the place among them of the one that the tree took."""

    @abstractmethod
    def explain(self, contest: Contest) -> str: ...

    def band(self, top: Candidate) -> float | None:
        """The lowest score with which a newer wave wins; None if none can."""
        return None


@dataclass(frozen=True)
class TopScore(Rule):
    """scikit-learn's: the top score wins, and a tie is settled at random."""

    def survey(self, problem: Problem, tree: Tree, node: int, rows: Indices) -> tuple[list[Any], int]:
        cuts, _ = problem.splitter().survey(rows, int(tree.seed[node]), 0)
        chosen = next((i for i, cut in enumerate(cuts) if cut["column"] == tree.feature[node]), -1)
        if chosen >= 0:  # among equal cuts of a column, scikit-learn may take another
            cuts[chosen] |= {
                "threshold": tree.threshold[node],
                "missing_left": bool(tree.missing_go_to_left[node]),
            }
        return cuts, chosen

    def explain(self, contest: Contest) -> str:
        winner, top = contest.winner, contest.top
        if winner is not top:
            gap = contest.amount(top.score - winner.score)
            return f"scikit-learn took {winner.name}, {gap} below {top.name}, which it did not see."
        habit = "settles a tie at random" if contest.tied else "always takes the top"
        return f"{contest.lead}; scikit-learn {habit}."


@dataclass(frozen=True)
class ByHand(Rule):
    """The user chose this node's split."""

    gain: float

    def survey(self, problem: Problem, tree: Tree, node: int, rows: Indices) -> tuple[list[Any], int]:
        cuts, _ = problem.splitter().survey(rows, int(tree.seed[node]), 0)
        if not tree.is_split[node]:
            return cuts, -1
        column = int(tree.feature[node])
        own = {"column": column, "wave": problem.waves[column], "gain": self.gain, "score": self.gain}
        own |= {"threshold": tree.threshold[node], "missing_left": bool(tree.missing_go_to_left[node])}
        return [own, *(cut for cut in cuts if cut["column"] != column)], 0

    def explain(self, contest: Contest) -> str:
        winner, top = contest.winner, contest.top
        behind = "" if winner is top else f", {contest.amount(top.score - winner.score)} behind {top.name}"
        return f"{winner.name} was chosen by hand. It scores {contest.amount(winner.score)}{behind}."


@dataclass(frozen=True)
class TimePenalty(Rule):
    """Valla's: a gain is discounted by the waves since the split above, and no split goes back."""

    gamma: float
    figure_title = "Each column's score, after the time penalty"

    def grow(self, problem: Problem) -> Tree:
        return problem.penalised_tree(self.gamma)

    def survey(self, problem: Problem, tree: Tree, node: int, rows: Indices) -> tuple[list[Any], int]:
        splitter = replace(problem, gamma=self.gamma).splitter()
        cuts, chosen = splitter.survey(rows, int(tree.seed[node]), 0, problem.since(tree)[node])
        return cuts, chosen if tree.is_split[node] else -1

    def explain(self, contest: Contest) -> str:
        winner, richest = contest.winner, max(contest.candidates, key=lambda candidate: candidate.gain)
        if richest.gain <= winner.gain + TIE or not richest.score >= 0:
            return f"After the time penalty, {contest.lead}, of the columns that do not go back in time."
        return (
            f"After the time penalty, {contest.lead}. {richest.name} gains more, "
            f"{contest.amount(richest.gain, winner.gain)}, but waiting for it cuts that to "
            f"{contest.amount(richest.score, winner.score)}."
        )

    @property
    def in_methods(self) -> str:
        return (
            f"The time-penalised tree (Valla, 2024) multiplied each gain by exp(−{self.gamma:g} × the waves "
            "since the split above it), and never went back to an earlier wave."
        )


class Lexicographic(Rule):
    """The newest wave wins among the candidates in a band below the top score."""

    threshold_gain: Band
    within: ClassVar[str] = " of"

    def grow(self, problem: Problem) -> Tree:
        return problem.tree(self.threshold_gain)

    @abstractmethod
    def allowance(self, contest: Contest, candidate: Candidate) -> tuple[float, str]:
        """How far the candidate may fall short, and that in words."""

    @abstractmethod
    def outlook(self, problem: Problem) -> str:
        """What to add when recency has changed nothing."""

    def explain(self, contest: Contest) -> str:
        winner = contest.winner
        if winner is not contest.top:
            limit, allowed = self.allowance(contest, winner)
            given_up = contest.amount(contest.top.score - winner.score, limit)
            return (
                f"{winner.name} was chosen over {contest.rival}, giving up {given_up}{self.within} {allowed}."
            )
        if winner.wave < 0:
            return f"{contest.lead}. It is static, and a static leader always wins."
        if winner.wave == contest.newest_wave:
            return f"{contest.lead}, and it is from the newest wave."
        newer = next((c for c in contest.candidates if c.wave > winner.wave and c.score > 0), None)
        if newer is None:
            return f"{contest.lead}, and nothing newer competes."
        limit, allowed = self.allowance(contest, newer)
        gap = contest.amount(winner.score - newer.score, limit)
        return f"{contest.lead}. The best newer one, {newer.name}, is {gap} behind: more than {allowed}."


def lexicographic(threshold_gain: Band) -> Lexicographic:
    return AutomaticBand() if isinstance(threshold_gain, str) else FixedBand(threshold_gain)


@dataclass(frozen=True)
class AutomaticBand(Lexicographic):
    """Each candidate may fall short by one standard error of its own shortfall."""

    threshold_gain = AUTOMATIC
    within = ", which is within"
    figure_title = "Scores plus one standard error; at the dashed line, it is too close to call"
    in_methods = (
        "Unless a static column had the top score, the lexicographic tree split on the newest wave among "
        "the candidates whose shortfall from it was at most one standard error of that shortfall. This "
        "automatic band is Lexico Explorer's own proposal, and not Ribeiro and Freitas's."
    )

    def survey(self, problem: Problem, tree: Tree, node: int, rows: Indices) -> tuple[list[Any], int]:
        cuts, chosen = replace(problem, is_automatic=True).splitter().survey(rows, int(tree.seed[node]), 0)
        return cuts, chosen if tree.is_split[node] else -1

    def allowance(self, contest: Contest, candidate: Candidate) -> tuple[float, str]:
        shortfall, error = contest.top.score - candidate.score, candidate.error
        digits = next((n for n in range(2, 12) if f"{error:.{n}g}" != f"{shortfall:.{n}g}"), 12)
        written = np.format_float_positional(error, digits, fractional=False, trim="-")
        verdict = ": too close to call" if candidate is contest.winner else ""
        return float(written), f"one standard error ({written}){verdict}"

    def outlook(self, problem: Problem) -> str:
        return "no newer wave comes within one standard error of the top score"


@dataclass(frozen=True)
class FixedBand(Lexicographic):
    threshold_gain: float

    def survey(self, problem: Problem, tree: Tree, node: int, rows: Indices) -> tuple[list[Any], int]:
        cuts, chosen = problem.splitter().survey(rows, int(tree.seed[node]), self.threshold_gain)
        return cuts, chosen if tree.is_split[node] else -1

    def band(self, top: Candidate) -> float | None:
        return max(0.0, top.score - self.threshold_gain) if top.wave >= 0 else None

    def allowance(self, contest: Contest, candidate: Candidate) -> tuple[float, str]:
        return self.threshold_gain, f"the {text.number(self.threshold_gain)} allowed"

    @property
    def in_methods(self) -> str:
        return (
            "Unless a static column had the top score, the lexicographic tree split on the newest wave among "
            f"the candidates within {self.threshold_gain:g} of it."
        )

    def outlook(self, problem: Problem) -> str:
        """Where a wider band would first give another tree."""
        change = problem.next_change(self.threshold_gain) if problem.waves.max() > 0 else None
        if change is None:
            return "no larger threshold changes that"
        return f"the lexicographic tree first changes at a threshold of {_rounded_up(change)}"

    def step(self, problem: Problem, forward: bool) -> float | None:
        """A short threshold_gain that gives the next tree, or the previous one; None if there is none."""
        if forward:
            start = problem.next_change(self.threshold_gain, 1.0)
        else:
            end = problem.last_change(self.threshold_gain)
            start = None if end is None else problem.last_change(just_below(end)) or 0.0
        if not start:
            return start
        short = float(_rounded_up(start))
        return short if problem.next_change(start, short) is None else start


def _rounded_up(threshold_gain: float) -> str:
    """So that typing it in gives the tree after the change."""
    short = float(f"{threshold_gain:.3g}")
    if short < threshold_gain - TIE:
        short += 10 ** (np.floor(np.log10(threshold_gain)) - 2)
    return np.format_float_positional(short, 3, fractional=False, trim="-")
