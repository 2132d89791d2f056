"""Gather the scores that the rule needs at a node.

Columns are scanned from the newest wave to the oldest, then the static ones. In that order a wave
column can win, at any threshold_gain, only by beating every column before it. So the top gain so
far is a floor for the next column, and most cuts fall at the screen.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset

from .columns cimport PreparedColumns
from .common cimport TOLERANCE, scratch
from .rule cimport choose, set_scores
from .scoring cimport set_floor
from .subsets cimport release
from .target cimport GAIN_RATIO, SQUARED_ERROR


@cython.final
cdef class Splitter:
    """Searches nodes for one thread. `waves` has a number for each column, negative if it is static."""

    def __init__(self, PreparedColumns prepared, Target target, waves, limits):
        self.target = target
        self.n_columns = prepared.n_columns
        self.waves = waves = np.array(waves, dtype=np.float64)
        if len(waves) != self.n_columns or np.isnan(waves).any():
            raise ValueError(f"Expected a wave for each of {self.n_columns} columns.")
        self.n_candidates = max(1, min(limits.max_features or self.n_columns, self.n_columns))
        self.min_impurity_decrease = limits.min_impurity_decrease
        self.scanner = Scanner(
            prepared, target, self.n_candidates,
            limits.min_samples_leaf, limits.min_weight_fraction_leaf * target.total_weight,
        )
        lists = np.tile(np.arange(self.n_columns, dtype=np.intp), (3, 1))
        lists[0] = np.argsort(-np.maximum(waves, -1), kind="stable")
        cdef Py_ssize_t[:, ::1] view = lists
        self.candidates, self.deck, self.swaps = &view[0, 0], &view[1, 0], &view[2, 0]
        self.memory = [lists]
        self.cuts = <Cut*> scratch(self.memory, self.n_columns * sizeof(Cut))

    cdef int search(self, Subset* subset, uint64_t seed, bint exhaustive) except -1 nogil:
        """Fill `cuts`. Unless `exhaustive`, columns that cannot win are left out."""
        cdef bint use_gain_ratio = self.target.criterion == GAIN_RATIO
        cdef double ceiling = 1 if self.target.criterion == SQUARED_ERROR else subset.summary.impurity
        cdef Py_ssize_t i
        exhaustive |= use_gain_ratio
        self.scanner.open_node(subset)
        set_floor(&self.scanner.judge, -1)
        self.n_cuts = self.n_drawn = 0
        if self.n_candidates == self.n_columns:
            self.scan(self.n_columns, ceiling, exhaustive)
        else:
            self.draw(seed, self.n_candidates)
            self.scan(self.n_candidates, ceiling, exhaustive)
            # As in scikit-learn, a draw of constant columns does not end the branch.
            while self.n_cuts == 0 and self.n_drawn < self.n_columns:
                self.draw(seed, 1)
                self.scan(1, ceiling, exhaustive)
            for i in range(self.n_drawn - 1, -1, -1):
                self.deck[i], self.deck[self.swaps[i]] = self.deck[self.swaps[i]], self.deck[i]
        set_scores(
            self.cuts, self.n_cuts, use_gain_ratio, self.min_impurity_decrease / self.worth_of_gain(subset)
        )
        return 0

    cdef void draw(self, uint64_t seed, Py_ssize_t count) noexcept nogil:
        """Draw further candidates: newest wave first, and in draw order within a wave."""
        cdef Py_ssize_t i, place, position, other, column
        for i in range(count):
            position = self.n_drawn
            other = position + <Py_ssize_t> (
                (mix(seed + position) >> 32) * <uint64_t> (self.n_columns - position) >> 32
            )
            column = self.deck[other]
            self.deck[position], self.deck[other] = column, self.deck[position]
            self.swaps[position] = other
            self.n_drawn += 1
            place = i
            while place > 0 and self.waves[self.candidates[place - 1]] < self.waves[column]:
                self.candidates[place] = self.candidates[place - 1]
                place -= 1
            self.candidates[place] = column

    cdef void scan(self, Py_ssize_t count, double ceiling, bint exhaustive) noexcept nogil:
        cdef double top = -1, floor = -1, wave
        cdef bint static_leads = False
        cdef Py_ssize_t i
        cdef Cut* cut
        for i in range(count):
            wave = self.waves[self.candidates[i]]
            if not exhaustive:
                # The first static column needs only to tie.
                floor = top - TOLERANCE if wave < 0 and not static_leads else top + TOLERANCE
                if floor > ceiling + TOLERANCE / 2:
                    continue
            cut = &self.cuts[self.n_cuts]
            if self.scanner.best_cut(self.candidates[i], floor, cut):
                cut.wave = wave
                top, static_leads = cut.gain, wave < 0
                self.n_cuts += 1

    cdef double worth_of_gain(self, const Subset* subset) noexcept nogil:
        """By how much one unit of gain at this node lowers the impurity of the whole tree."""
        cdef double share = subset.summary.weight / self.target.total_weight
        return share * subset.summary.impurity if self.target.criterion == SQUARED_ERROR else share

    cdef int open_rows(self, Subset* subset, rows) except -1:
        """Fill an empty subset with those of `rows` that take part. Returns whether it can be searched."""
        members = np.zeros(self.target.n_rows, dtype=bool)
        members[rows] = True
        cdef const int32_t[::1] used = self.target.rows[members[self.target.rows]]
        cdef double[::1] value = np.empty(self.target.n_values)
        if len(used) == 0:
            return False
        self.scanner.partitioner.start(subset, &used[0], len(used))
        subset.summary = self.target.summarise(subset.rows, subset.n, &value[0])
        return not subset.summary.is_pure

    def survey(self, rows, uint64_t seed, double threshold_gain):
        """Every candidate's best cut on these rows, as dictionaries, and the index of the winner or -1."""
        cdef Subset subset
        memset(&subset, 0, sizeof(Subset))
        try:
            if not self.open_rows(&subset, rows):
                return [], -1
            with nogil:
                self.search(&subset, seed, True)
            winner = choose(self.cuts, self.n_cuts, max(0, threshold_gain)).winner
            return [self.cuts[i] for i in range(self.n_cuts)], winner
        finally:
            release(&subset)

    def gain_curve(self, rows, Py_ssize_t column):
        """Each allowed cut of a column on these rows: thresholds, gains, and whether missing goes left."""
        if not 0 <= column < self.n_columns:
            raise ValueError(f"There is no column {column}.")
        cdef Subset subset
        memset(&subset, 0, sizeof(Subset))
        try:
            if not self.open_rows(&subset, rows):
                return np.empty(0), np.empty(0), np.empty(0, dtype=bool)
            self.scanner.open_node(&subset)
            return self.scanner.gain_curve(column)
        finally:
            release(&subset)
