"""Gather the scores that the rule needs at a node.

Columns are scanned from the newest wave to the oldest, then the static ones. In that order the
rule sets a floor for each next column, and most cuts fall at the screen.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from .columns cimport PreparedColumns
from .common cimport TOLERANCE, below, mix, scratch
from .rule cimport choose, choose_top, discount_of, floor_for, is_in_band, set_scores
from .screen cimport screen_pays
from .sorting cimport key_of, keyed, sort_keyed
from .subsets cimport release
from .target cimport GAIN_RATIO, SQUARED_ERROR


@cython.final
cdef class Splitter:
    """Searches nodes for one thread. `waves` has a number for each column, negative if it is static."""

    def __init__(
        self, PreparedColumns prepared, Target target, waves, limits, Projector projector,
        bint is_automatic=False, gamma=None,
    ):
        self.target, self.projector = target, projector
        self.doubt, self.gamma = Doubt(target) if is_automatic else None, -1 if gamma is None else gamma
        cdef Py_ssize_t i, n = prepared.n_columns
        self.n_columns = n
        self.waves = waves = np.maximum(np.array(waves, dtype=np.float64), -1)
        if len(waves) != n or np.isnan(waves).any() or (projector is not None and projector.n_columns != n):
            raise ValueError(f"Expected a wave and a scale for each of {n} columns.")
        self.n_candidates = max(1, limits.max_features or n)
        if projector is None:
            self.n_candidates = min(self.n_candidates, n)
        self.min_impurity_decrease = limits.min_impurity_decrease
        self.scanner = Scanner(
            prepared, target, self.n_candidates, limits.min_samples_leaf,
            limits.min_weight_fraction_leaf * target.total_weight, projector is not None,
        )
        if projector is None and self.n_candidates == n and screen_pays(prepared, target):
            self.screen = Screen(self.scanner)
            if not is_automatic:  # that band scans many columns again
                self.scanner.partitioner.fewest_for_histogram = self.scanner.most_screened + 1
        self.memory = memory = []
        self.cuts = <Cut*> scratch(memory, self.n_candidates * sizeof(Cut))
        self.drawn = <Candidate*> scratch(memory, 2 * self.n_candidates * sizeof(Candidate))
        self.queue = self.drawn + self.n_candidates
        self.run_ends = <Py_ssize_t*> scratch(memory, self.n_candidates * sizeof(Py_ssize_t))
        self.sort_space = <uint64_t*> scratch(memory, 2 * self.n_candidates * sizeof(uint64_t))
        self.terms = <Term*> scratch(memory, n * sizeof(Term))
        self.deck = <Py_ssize_t*> scratch(memory, 2 * n * sizeof(Py_ssize_t))
        self.swaps = self.deck + n
        for i in range(n):
            self.deck[i] = i
        if self.n_candidates == n:
            for i in range(n):
                self.drawn[i] = Candidate(i, i, self.waves[i])
            self.sort_drawn(n)
        if self.screen is not None:
            self.screen.take(self.queue)

    cdef int search(self, Subset* subset, uint64_t seed, bint exhaustive) except -1 nogil:
        """Fill `cuts`. Unless `exhaustive`, columns that cannot win are left out."""
        cdef bint use_gain_ratio = self.target.criterion == GAIN_RATIO
        cdef Py_ssize_t i
        # Under a time penalty, a lower score can have the higher gain that a split needs.
        exhaustive |= use_gain_ratio or (self.gamma >= 0 and self.min_impurity_decrease > 0)
        self.scanner.open_node(subset)
        self.n_cuts = self.n_drawn = 0
        if self.projector is None and self.n_candidates == self.n_columns:
            self.scan(subset, seed, self.n_columns, exhaustive)
        else:
            self.draw(seed, self.n_candidates)
            self.scan(subset, seed, self.n_candidates, exhaustive)
            # As in scikit-learn, a draw of constant columns does not end the branch.
            while self.n_cuts == 0 and self.n_drawn < self.n_columns:
                self.draw(seed, 1)
                self.scan(subset, seed, 1, exhaustive)
            if self.projector is None:
                for i in range(self.n_drawn - 1, -1, -1):
                    self.deck[i], self.deck[self.swaps[i]] = self.deck[self.swaps[i]], self.deck[i]
        set_scores(
            self.cuts, self.n_cuts, use_gain_ratio, self.min_impurity_decrease / self.worth_of_gain(subset)
        )
        for i in range(self.n_cuts if self.gamma >= 0 else 0):
            if self.cuts[i].score > 0:
                self.cuts[i].score *= discount_of(self.cuts[i].wave, subset.since, self.gamma)
        if self.doubt is not None and exhaustive:
            self.weigh_all(subset, seed)
        elif self.doubt is not None and self.n_drawn <= self.n_candidates:
            self.widen(subset, seed)
        return 0

    cdef Choice decide(self, double threshold_gain) noexcept nogil:
        if self.gamma >= 0:
            return choose_top(self.cuts, self.n_cuts)
        cdef Choice choice = choose(self.cuts, self.n_cuts, threshold_gain)
        if self.doubt is not None:
            choice.next_change = INFINITY
        return choice

    cdef void widen(self, const Subset* subset, uint64_t seed) noexcept nogil:
        """With the top score known, scan the newer waves again until one has a cut in the automatic band."""
        cdef Py_ssize_t i, winner = choose(self.cuts, self.n_cuts, 0).winner
        cdef double floor = TOLERANCE, min_gain = self.min_impurity_decrease / self.worth_of_gain(subset)
        cdef const Candidate* candidate = self.queue
        cdef Cut* top = self.cuts
        cdef Cut* cut
        if winner < 0 or not 0 <= self.cuts[winner].wave < candidate.wave:
            return
        top[0], self.n_cuts = self.cuts[winner], 1
        self.doubt.take_top(subset.rows, subset.n, top, self.sides_of(subset, seed, top))
        for i in range(self.n_candidates):
            candidate, cut = &self.queue[i], &self.cuts[self.n_cuts]
            if candidate.wave <= top.wave or (self.n_cuts > 1 and candidate.wave < self.cuts[1].wave):
                return
            self.load(subset, seed, candidate.column)
            if not self.scanner.best_cut(candidate, floor, cut):
                continue
            set_scores(cut, 1, False, min_gain)
            if cut.score > 0 and top.score - cut.score <= self.doubt.most_error(cut) + TOLERANCE:
                cut.allowance = self.doubt.standard_error(cut, self.sides_of(subset, seed, cut))
                if is_in_band(cut, top.score, 0):
                    floor = cut.gain + TOLERANCE
                    self.n_cuts += 1

    cdef void weigh_all(self, const Subset* subset, uint64_t seed) noexcept nogil:
        cdef Py_ssize_t i, top = choose(self.cuts, self.n_cuts, 0).winner
        if top < 0:
            return
        cdef Cut* cut = &self.cuts[top]
        self.doubt.take_top(subset.rows, subset.n, cut, self.sides_of(subset, seed, cut))
        for i in range(self.n_cuts):
            cut = &self.cuts[i]
            if i != top and cut.score > 0:
                cut.allowance = self.doubt.standard_error(cut, self.sides_of(subset, seed, cut))

    cdef const uint8_t* sides_of(self, const Subset* subset, uint64_t seed, const Cut* cut) noexcept nogil:
        self.load(subset, seed, cut.column)
        self.scanner.partitioner.mark_sides(subset, cut)
        return self.scanner.partitioner.goes_right

    cdef void draw(self, uint64_t seed, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(count):
            self.drawn[i] = self.draw_column(seed) if self.projector is None else self.draw_projection(seed)
            self.n_drawn += 1
            self.scanner.expect(self.drawn[i].column)
        self.scanner.finish_expecting()
        self.sort_drawn(count)

    cdef Candidate draw_column(self, uint64_t seed) noexcept nogil:
        cdef Py_ssize_t position = self.n_drawn
        cdef Py_ssize_t other = position + below(mix(seed + position), self.n_columns - position)
        cdef Py_ssize_t column = self.deck[other]
        self.deck[position], self.deck[other] = column, self.deck[position]
        self.swaps[position] = other
        return Candidate(column, position, self.waves[column])

    cdef Candidate draw_projection(self, uint64_t seed) noexcept nogil:
        cdef Py_ssize_t i, n_waves = 0, n_terms = self.projector.draw(seed, self.n_drawn, self.terms)
        cdef double total = 0
        for i in range(n_terms):
            if self.waves[self.terms[i].column] >= 0:
                total += self.waves[self.terms[i].column]
                n_waves += 1
        # One term divides the rows as its column does, and that column is already prepared.
        return Candidate(
            self.terms[0].column if n_terms == 1 else self.n_columns + self.n_drawn,
            self.n_drawn,
            total / n_waves if n_waves else -1,
        )

    cdef void sort_drawn(self, Py_ssize_t count) noexcept nogil:
        """Newest wave first, or under a time penalty last; and in draw order within a wave."""
        cdef Py_ssize_t i
        cdef bint joins_waves = self.gamma < 0 and self.screen is None  # one long run is quicker to scan
        cdef double sign = 1 if self.gamma >= 0 else -1
        for i in range(count):
            self.sort_space[i] = keyed(key_of(sign * self.drawn[i].wave), i)
        cdef const uint64_t* order = sort_keyed(self.sort_space, self.sort_space + count, count)
        for i in range(count - 1, -1, -1):
            self.queue[i] = self.drawn[<uint32_t> order[i]]
            self.run_ends[i] = i + 1
            if i + 1 < count and (
                self.queue[i].wave == self.queue[i + 1].wave or (joins_waves and self.queue[i + 1].wave >= 0)
            ):
                self.run_ends[i] = self.run_ends[i + 1]

    cdef void scan(
        self, const Subset* subset, uint64_t seed, Py_ssize_t count, bint exhaustive
    ) noexcept nogil:
        cdef double ceiling = self.scanner.ceiling() + TOLERANCE / 2, top = -1, floor, discount = 1, wave
        cdef Py_ssize_t start, stop = 0, n_before
        cdef bint is_screened = self.screen is not None and not exhaustive and self.screen.bound()
        while stop < count:
            start, stop, n_before = stop, self.run_ends[stop], self.n_cuts
            wave = self.queue[start].wave
            if self.gamma >= 0:
                discount = discount_of(wave, subset.since, self.gamma)
                if discount < 1e-300:
                    continue
            floor = floor_for(wave, top, False) / discount
            if exhaustive:
                self.scan_run(subset, seed, start, stop, -INFINITY, INFINITY)
            elif is_screened:
                self.scan_screened(start, stop, floor, ceiling)
            else:
                self.scan_run(subset, seed, start, stop, floor, ceiling)
            if self.n_cuts > n_before:
                top = self.cuts[self.n_cuts - 1].gain * discount

    cdef void scan_run(
        self, const Subset* subset, uint64_t seed, Py_ssize_t start, Py_ssize_t stop,
        double floor, double ceiling,
    ) noexcept nogil:
        """Each cut that is found raises the floor, if there is one."""
        cdef Py_ssize_t i
        for i in range(start, stop):
            if floor > ceiling:
                return
            self.load(subset, seed, self.queue[i].column)
            if self.scanner.best_cut(&self.queue[i], max(-1, floor), &self.cuts[self.n_cuts]):
                if floor > -INFINITY:
                    floor = self.cuts[self.n_cuts].gain + TOLERANCE
                self.n_cuts += 1

    cdef void scan_screened(
        self, Py_ssize_t start, Py_ssize_t stop, double floor, double ceiling
    ) noexcept nogil:
        """The column with the highest bound is scanned first. Few others can then come near its gain."""
        cdef const float* bounds = self.screen.bounds
        cdef Py_ssize_t i, leader = start
        cdef float highest = -1
        cdef Cut leading
        if floor > ceiling:
            return
        for i in range(start, stop):
            highest, leader = max(highest, bounds[i]), i if bounds[i] > highest else leader
        if highest < floor:
            return
        cdef bint leads = self.scanner.best_cut(&self.queue[leader], floor, &leading)
        if leads:
            floor = max(floor, leading.gain - 1000 * TOLERANCE)
        for i in range(start, stop):
            if bounds[i] < floor:
                continue
            if i == leader and leads and leading.gain >= floor:
                self.cuts[self.n_cuts] = leading
            elif i == leader or not self.scanner.best_cut(&self.queue[i], floor, &self.cuts[self.n_cuts]):
                continue
            floor = self.cuts[self.n_cuts].gain + TOLERANCE
            self.n_cuts += 1
            if floor > ceiling:
                return

    cdef void load(self, const Subset* subset, uint64_t seed, Py_ssize_t column) noexcept nogil:
        """If the column is a projection, work out its values for the node's rows."""
        cdef Py_ssize_t n_terms
        if column >= self.n_columns:
            n_terms = self.projector.draw(seed, column - self.n_columns, self.terms)
            self.scanner.partitioner.take_up(subset, self.terms, n_terms)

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

    def survey(self, rows, uint64_t seed, double threshold_gain, double since=0):
        """Every candidate's best cut on these rows, as dictionaries, and the index of the winner or -1."""
        cdef Subset subset
        memset(&subset, 0, sizeof(Subset))
        try:
            if not self.open_rows(&subset, rows):
                return [], -1
            subset.since = since
            with nogil:
                self.search(&subset, seed, True)
            winner = self.decide(max(0, threshold_gain)).winner
            return [self.cuts[i] for i in range(self.n_cuts)], winner
        finally:
            release(&subset)

    def gain_curve(self, rows, uint64_t seed, Py_ssize_t column):
        """Each allowed cut of a column on these rows: thresholds, gains, and whether missing goes left."""
        if column < 0 or (column >= self.n_columns and self.projector is None):
            raise ValueError(f"There is no column {column}.")
        cdef Subset subset
        memset(&subset, 0, sizeof(Subset))
        try:
            if not self.open_rows(&subset, rows):
                return np.empty(0), np.empty(0), np.empty(0, dtype=bool)
            self.scanner.open_node(&subset)
            self.load(&subset, seed, column)
            return self.scanner.gain_curve(column)
        finally:
            release(&subset)
