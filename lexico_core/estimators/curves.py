"""Nelson-Aalen, Kaplan-Meier and Aalen-Johansen curves, for many groups of people at once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ..engine.tree import Floats, Indices, Mask

Curve = Literal["hazard", "incidence"]


@dataclass(frozen=True, eq=False)
class FollowUp:
    """How long each person was followed, and whether that ended with the event or with a competing one."""

    event: Mask
    time: Floats
    competing: Mask | None = None
    weights: Floats | None = None

    @cached_property
    def _distinct(self) -> tuple[Floats, Indices]:
        return np.unique(self.time, return_inverse=True)

    @property
    def _weights(self) -> Floats:
        return np.ones(len(self.time)) if self.weights is None else self.weights

    @property
    def _ended(self) -> Mask:
        return self.event if self.competing is None else self.event | self.competing

    @property
    def times(self) -> Floats:
        return self._distinct[0]

    def exposure(self, weights: Floats) -> Floats:
        """The Nelson-Aalen cumulative hazard at each person's own time.

        Someone who leaves before the first event gets half of its first step, so that everyone counts.
        """
        places = self._distinct[1]
        at_risk = np.cumsum(np.bincount(places, weights)[::-1])[::-1]
        events = np.bincount(places, weights * self.event)
        hazard = np.cumsum(events / np.where(events > 0, at_risk, 1))
        return np.maximum(hazard, hazard[np.argmax(hazard > 0)] / 2 or 1.0)[places]

    def steps(
        self, curve: Curve, groups: NDArray[np.integer], n_groups: int, at: Floats, weights: Any = None
    ) -> csr_array:
        """Groups × `at`, which ascends: by how much each group's curve has risen since the time before.

        Without competing events the incidence is one minus the Kaplan-Meier curve.
        """
        weights = self._weights if weights is None else self._weights * weights
        rows = np.flatnonzero(weights)
        times, places = self._distinct
        keys, cells = np.unique(groups[rows].astype(np.intp) * len(times) + places[rows], return_inverse=True)
        group, place = np.divmod(keys, len(times))
        leaving, events, endings = (
            np.bincount(cells, (weights * m)[rows]) for m in (1, self.event, self._ended)
        )
        at_risk = leaving + _sum_before(leaving[::-1], group[::-1])[::-1]
        rise = events / at_risk
        if curve == "incidence":
            # Everyone can leave only at a group's last time, after which nothing is needed.
            log_staying = np.log1p(-np.where(endings < at_risk, endings / at_risk, 0))
            rise *= np.exp(_sum_before(log_staying, group))
        column = np.searchsorted(at, times[place])
        kept = (events > 0) & (column < len(at))
        return csr_array((rise[kept], (group[kept], column[kept])), shape=(n_groups, len(at)))

    def incidence(self, groups: Indices, n_groups: int, at: Floats) -> Floats:
        return self.steps("incidence", groups, n_groups, at).toarray().cumsum(axis=1).clip(max=1)

    def still_followed(self, at: Floats) -> Floats:
        """The Kaplan-Meier curve of censoring, in which an event at the same time comes first."""
        times, places = self._distinct
        censored = np.bincount(places, self._weights * ~self._ended)
        staying = np.r_[np.cumsum(np.bincount(places, self._weights)[:0:-1])[::-1], 0]
        curve = np.cumprod(np.where(censored > 0, staying / np.maximum(staying + censored, 1e-300), 1))
        return np.r_[1, curve][np.searchsorted(times, at, side="right")]


def _sum_before(values: NDArray[Any], groups: Indices) -> Floats:
    """Over the earlier values of the same group. Each group's values stand together."""
    totals = np.r_[0, np.cumsum(values)[:-1]]
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return totals - np.repeat(totals[starts], np.diff(starts, append=len(groups)))


@dataclass(frozen=True, eq=False)
class StepFunction:
    """One person's curve: `y` from each time in `x` on, and `start` before the first."""

    x: Floats
    y: Floats
    start: float

    @property
    def domain(self) -> tuple[float, float]:
        return 0.0, float(self.x[-1])

    def __call__(self, times: ArrayLike) -> Any:
        return np.r_[self.start, self.y][np.searchsorted(self.x, np.asarray(times), side="right")]
