"""Grow one round's tree on binned columns, by least squares on the residuals (Friedman, 2001).

A cell of the histogram is one integer: the weight in its low bits, and weight times residual above
them. So a row costs one addition for each column, and histograms can be subtracted exactly.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, ceil, fabs, ldexp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .common cimport LANES, TOLERANCE, address_of, apart, below, mix, prefetch, scratch
from .cuts cimport BinnedColumn, scan_bins
from .doubt cimport Doubt
from .nodes cimport Node, NodeStore, value_of
from .rule cimport Choice, Cut, choose, floor_for, is_in_band, set_scores
from .scoring cimport Judge, set_floor
from .subsets cimport partition
from .target cimport Target


cdef enum:
    # Between columns in a histogram. At 256 they would all fall into the same cache sets.
    STRIDE = 264


cdef struct Binned:
    const uint8_t* codes  # row r is at codes[r * LANES]
    const double* edges
    Py_ssize_t column
    double wave
    int n_bins
    bint has_missing  # in the last bin


cdef struct Totals:
    double weight
    double residual
    double squares
    double curvature


@cython.final
cdef class Booster:
    """`target` has the weights of the binned rows. Each round writes its residuals over the target's y."""

    cdef readonly object residuals
    cdef public double share  # of a node's top score, which a split may give up for a newer wave
    cdef Target target
    cdef Doubt doubt  # only under the automatic band
    cdef NodeStore store
    cdef Binned* columns  # from the newest wave to the oldest, then the static ones
    cdef Cut* cuts
    cdef Judge judge
    cdef Py_ssize_t n_rows, n_columns, n_cuts, n_drawn, max_depth, histogram_size
    cdef double weight_scale, largest_step, learning_rate, ridge
    cdef int weight_bits
    cdef const uint8_t* codes
    cdef const double* curvatures
    cdef double* steps
    cdef int64_t* amounts
    cdef int64_t* ordered_amounts
    cdef int64_t* histograms
    cdef int32_t* rows
    cdef int32_t* spare_rows
    cdef uint8_t* goes_right
    cdef list memory

    def __init__(
        self, bins, Target target, waves, limits,
        double learning_rate, double ridge, double largest_step, bint is_automatic,
    ):
        cdef Py_ssize_t n = target.n_rows, place
        if bins.codes.shape[1] != n or len(target.rows) != n or len(waves) != len(bins.edges):
            raise ValueError("The bins, the target and the waves do not fit each other.")
        self.target, self.doubt = target, Doubt(target) if is_automatic else None
        self.n_rows, self.n_columns, self.codes = n, len(waves), <uint8_t*> address_of(bins.codes)
        self.n_drawn, self.max_depth = limits.max_features or self.n_columns, limits.max_depth
        self.learning_rate, self.largest_step = learning_rate, largest_step
        self.residuals, self.memory = np.zeros(n), [bins]
        target.y = <const double*> address_of(self.residuals)
        target.memory.append(self.residuals)
        # A row of the mean weight counts as one person, unless whole weights stand for repeated rows.
        person = 1 if target.has_whole_weights else target.total_weight / n
        self.weight_scale = 1 if target.has_whole_weights else 2.0 ** 30 / target.total_weight
        self.weight_bits = int(target.total_weight * self.weight_scale + n).bit_length()
        self.ridge = ridge * person

        memory = self.memory
        self.columns = <Binned*> scratch(memory, self.n_columns * sizeof(Binned))
        for place, column in enumerate(np.argsort(-np.asarray(waves), kind="stable").tolist()):
            edges, has_missing = bins.edges[column], bins.has_missing[column]
            self.columns[place] = Binned(
                self.codes + <Py_ssize_t> (column // LANES * LANES * n + column % LANES),
                <double*> address_of(edges), column, waves[column], len(edges) + 1 + has_missing, has_missing,
            )
        self.cuts = <Cut*> scratch(memory, self.n_columns * sizeof(Cut))
        self.histogram_size = len(bins.codes) * LANES * STRIDE
        n_histograms = min(self.max_depth, int(n).bit_length() + 1)
        self.histograms = <int64_t*> scratch(memory, n_histograms * self.histogram_size * 8)
        self.amounts = <int64_t*> scratch(memory, 2 * n * 8)
        self.ordered_amounts = self.amounts + n
        self.rows = <int32_t*> scratch(memory, (2 * n + 1) * 4)
        self.spare_rows = self.rows + n
        self.goes_right = <uint8_t*> scratch(memory, n)

        cdef Judge* judge = &self.judge
        judge.total = <int64_t*> scratch(memory, 8 * 8)
        judge.left, judge.missing, judge.joined = judge.total + 2, judge.total + 4, judge.total + 6
        judge.share = <double*> scratch(memory, 4 * 8)
        judge.spread = judge.share + 2
        judge.present = <int*> scratch(memory, sizeof(int))
        judge.present[0], judge.n_present, judge.is_regression, judge.min_count = 1, 1, True, 1
        least = limits.min_samples_leaf * person * self.weight_scale
        judge.min_weight = max(1, <int64_t> min(4e18, ceil(least * (1 - 1e-4 * (person != 1)))))

    def top_score(self):
        """At the root, as a fraction of the residuals' squared error."""
        cdef int64_t total
        self.take_rows(self.target.rows)
        with nogil:
            total = self.pack(self.n_rows)
            self.fill(self.histograms, self.rows, self.n_rows)
            self.search(self.histograms, total, 0, self.n_columns)
        return self.top_of_cuts()

    def grow(self, const double[::1] curvatures, rows, uint64_t seed, double[::1] steps):
        """The tree of these rows. It writes each one's prediction to `steps`."""
        cdef Py_ssize_t n = self.take_rows(rows)
        cdef int64_t total
        cdef Totals totals = Totals(0, 0, 0, 0)
        if not curvatures.shape[0] == steps.shape[0] == self.n_rows:
            raise ValueError("Expected a curvature and a step for each row.")
        self.curvatures, self.steps = &curvatures[0], &steps[0]
        self.store = NodeStore(1, self.target.weight_unit)
        with nogil:
            total = self.pack(n)
            self.fill(self.histograms, self.rows, n)
            self.grow_node(self.store.add(NULL), self.rows, n, self.histograms, total, 0, seed, &totals)
        return self.store.arrays(0)

    cdef Py_ssize_t take_rows(self, rows) except -1:
        cdef const int32_t[::1] given = rows
        if not 0 < len(rows) <= self.n_rows or rows.min() < 0 or rows.max() >= self.n_rows:
            raise ValueError("Expected some of the binned rows.")
        memcpy(self.rows, &given[0], given.shape[0] * 4)
        return given.shape[0]

    cdef int64_t pack(self, Py_ssize_t n) noexcept nogil:
        """Turn the rows into integers, and set the unit of the gains. Returns their sum."""
        cdef const double* weights = self.target.weights
        cdef const double* residuals = self.target.y
        cdef double weight = 1, size = 0, total = 0, spread = 0, squares = 0, scale
        cdef int64_t packed = 0, unit = <int64_t> 1 << self.weight_bits
        cdef Py_ssize_t i, row
        for i in range(n):
            row = self.rows[i]
            if weights != NULL:
                weight = weights[row]
            size, total = size + weight, total + weight * residuals[row]
            spread += weight * fabs(residuals[row])
            squares += weight * residuals[row] * residuals[row]
        squares = squares / size - (total / size) ** 2
        scale = ldexp(1, 62 - self.weight_bits) / spread if squares > 1e-280 else 0
        for i in range(n):
            row = self.rows[i]
            if weights != NULL:
                weight = weights[row]
            self.amounts[row] = <int64_t> (weight * residuals[row] * scale) * unit
            self.amounts[row] += max(1, <int64_t> (weight * self.weight_scale))
            packed += self.amounts[row]
        self.judge.spread[1] = (self.weight_scale / scale) ** 2 / squares if scale > 0 else 1
        self.judge.pair_spread = self.judge.spread[1]
        return packed

    cdef void fill(self, int64_t* histogram, const int32_t* rows, Py_ssize_t n) noexcept nogil:
        cdef Py_ssize_t i, first = 0
        cdef const uint8_t* codes
        for i in range(self.n_columns):
            memset(histogram + self.columns[i].column * STRIDE, 0, self.columns[i].n_bins * 8)
        for i in range(n):
            self.ordered_amounts[i] = self.amounts[rows[i]]
        while first < self.n_columns:
            codes = self.codes + first * self.n_rows
            _count_panel(
                histogram + first * STRIDE, codes, rows, self.ordered_amounts, n, self.n_columns - first
            )
            first += LANES
        for i in range(self.n_columns, first):  # so that the unused lanes do not overflow
            histogram[i * STRIDE] = 0

    cdef void search(
        self, const int64_t* histogram, int64_t total, uint64_t seed, Py_ssize_t n_wanted
    ) noexcept nogil:
        cdef int64_t planes[2 * STRIDE]
        cdef int64_t mask = (<int64_t> 1 << self.weight_bits) - 1
        cdef Judge* judge = &self.judge
        cdef const Binned* column
        cdef const int64_t* cells
        cdef BinnedColumn bins
        cdef Cut* cut
        cdef double top = 0
        cdef bint static_leads = False
        cdef Py_ssize_t place, b
        cdef int bits = self.weight_bits
        judge.weight, judge.total[1] = total & mask, total >> bits
        judge.total[0], judge.share[1] = judge.weight - judge.total[1], judge.total[1] / <double> judge.weight
        self.n_cuts = 0
        for place in range(self.n_columns):
            if below(mix(seed + place), self.n_columns - place) >= n_wanted:
                continue
            n_wanted -= 1
            column = &self.columns[place]
            cells = histogram + column.column * STRIDE
            for b in range(column.n_bins):
                planes[STRIDE + b] = cells[b] >> bits
                planes[b] = (cells[b] & mask) - planes[STRIDE + b]
            bins = BinnedColumn(&planes[0], STRIDE, column.n_bins, column.has_missing)
            set_floor(judge, max(TOLERANCE, floor_for(column.wave, top, static_leads)))
            scan_bins(judge, &bins, 2)
            if judge.position < 0:
                continue
            cut = &self.cuts[self.n_cuts]
            cut.column, cut.drawn_as, cut.wave, cut.gain = column.column, place, column.wave, judge.gain
            cut.last_bin, cut.missing_left = judge.position, judge.missing_left
            cut.saw_missing = judge.missing_weight > 0
            self.n_cuts += 1
            if self.doubt is None:  # which needs every column's best cut
                top, static_leads = cut.gain, cut.wave < 0
        set_scores(self.cuts, self.n_cuts, False, 0)

    cdef double top_of_cuts(self) noexcept nogil:
        cdef Py_ssize_t top = choose(self.cuts, self.n_cuts, 0).winner
        return 0 if top < 0 else self.cuts[top].score

    cdef void weigh(self, const int32_t* rows, Py_ssize_t n) noexcept nogil:
        """Give standard errors to those cuts that may win by them."""
        cdef Py_ssize_t i, first = choose(self.cuts, self.n_cuts, 0).winner
        if first < 0 or not 0 <= self.cuts[first].wave < self.cuts[0].wave:
            return
        cdef const Cut* top = &self.cuts[first]
        cdef const Cut* best = top
        cdef Cut* cut
        self.mark_sides(top, rows, n)
        self.doubt.take_top(rows, n, top, self.goes_right)
        for i in range(self.n_cuts):
            cut = &self.cuts[i]
            if cut.wave > best.wave or (cut.wave == best.wave and cut.score > best.score):
                self.mark_sides(cut, rows, n)
                cut.allowance = self.doubt.standard_error(cut, self.goes_right)
                if is_in_band(cut, top.score, 0):
                    best = cut

    cdef Py_ssize_t mark_sides(self, const Cut* cut, const int32_t* rows, Py_ssize_t n) noexcept nogil:
        cdef const Binned* column = &self.columns[cut.drawn_as]
        cdef const uint8_t* codes = column.codes
        cdef uint8_t* goes_right = self.goes_right
        cdef int last_bin = cut.last_bin, missing_bin = column.n_bins - 1 if cut.missing_left else -1, b
        cdef Py_ssize_t i, n_right = 0
        for i in range(n):
            b = codes[<Py_ssize_t> rows[i] * LANES]
            goes_right[rows[i]] = b = (b > last_bin) & (b != missing_bin)
            n_right += b
        return n_right

    cdef bint can_split(self, int64_t total, Py_ssize_t depth) noexcept nogil:
        cdef int64_t weight = total & ((<int64_t> 1 << self.weight_bits) - 1)
        return depth < self.max_depth and weight // 2 >= self.judge.min_weight

    cdef int grow_node(
        self, Node* node, int32_t* rows, Py_ssize_t n, int64_t* histogram, int64_t total,
        Py_ssize_t depth, uint64_t seed, Totals* parent,
    ) except -1 nogil:
        """It adds the node's totals to its parent's."""
        cdef Choice choice = Choice(-1, 0, INFINITY)
        cdef Totals totals = Totals(0, 0, 0, 0)
        cdef Py_ssize_t i
        node.n_rows, node.seed = n, seed
        if self.can_split(total, depth):
            self.search(histogram, total, seed, self.n_drawn)
            if self.doubt is not None:
                self.weigh(rows, n)
            choice = choose(self.cuts, self.n_cuts, self.share * self.top_of_cuts())
        if choice.winner < 0:
            totals = self.add_up(rows, n)
        else:
            node.given_up = choice.given_up
            self.split(node, self.cuts[choice.winner], rows, histogram, total, depth, &totals)
        cdef double step = totals.residual / max(totals.curvature + self.ridge, 1e-150)
        value_of(node)[0] = step = self.learning_rate * min(max(step, -self.largest_step), self.largest_step)
        node.weight = totals.weight
        node.impurity = max(0, totals.squares / totals.weight - (totals.residual / totals.weight) ** 2)
        for i in range(n if choice.winner < 0 else 0):
            self.steps[rows[i]] = step
        parent.weight += totals.weight
        parent.residual += totals.residual
        parent.squares += totals.squares
        parent.curvature += totals.curvature
        return 0

    cdef int split(
        self, Node* node, Cut cut, int32_t* rows, int64_t* histogram, int64_t total,
        Py_ssize_t depth, Totals* totals,
    ) except -1 nogil:
        cdef const Binned* column = &self.columns[cut.drawn_as]
        cdef const int64_t* cells = histogram + cut.column * STRIDE
        cdef int64_t* other = histogram + self.histogram_size
        cdef Py_ssize_t i, b, first, n = node.n_rows, n_right
        cdef int64_t left = cells[column.n_bins - 1] if cut.missing_left else 0
        for b in range(cut.last_bin + 1):
            left += cells[b]
        n_right = self.mark_sides(&cut, rows, n)
        partition(<uint32_t*> rows, n, self.goes_right, False, <uint32_t*> rows, <uint32_t*> self.spare_rows)
        memcpy(rows + n - n_right, self.spare_rows, n_right * 4)
        node.column, node.missing_left = cut.column, cut.missing_left if cut.saw_missing else 2 * n_right < n
        cdef bint is_apart = cut.last_bin + 1 + column.has_missing == column.n_bins
        node.threshold = INFINITY if is_apart else column.edges[cut.last_bin]

        cdef int32_t* starts[2]
        cdef Py_ssize_t[2] sizes = [n - n_right, n_right]
        cdef int64_t[2] sums = [left, total - left]
        cdef int side, smaller = 2 * n_right < n
        starts[0], starts[1] = rows, rows + sizes[0]
        if self.can_split(sums[0], depth + 1) or self.can_split(sums[1], depth + 1):
            self.fill(other, starts[smaller], sizes[smaller])
            for i in range(self.n_columns):
                first = self.columns[i].column * STRIDE
                for b in range(first, first + self.columns[i].n_bins):
                    histogram[b] -= other[b]
        for i in range(2):  # the smaller side first, so that few histograms are in use at once
            side = smaller ^ i
            node.children[side] = self.store.add(NULL)
            self.grow_node(
                node.children[side], starts[side], sizes[side], histogram if i else other, sums[side],
                depth + 1, mix(~node.seed - side), totals,
            )
        return 0

    cdef Totals add_up(self, const int32_t* rows, Py_ssize_t n) noexcept nogil:
        cdef Totals totals = Totals(0, 0, 0, 0)
        cdef const double* weights = self.target.weights
        cdef double weight = 1, residual
        cdef Py_ssize_t i
        for i in range(n):
            if weights != NULL:
                weight = weights[rows[i]]
            residual = self.target.y[rows[i]]
            totals.weight += weight
            totals.residual += weight * residual
            totals.squares += weight * residual * residual
            totals.curvature += weight * self.curvatures[rows[i]]
        return totals


cdef apart _count_panel(
    int64_t* cells, const uint8_t* panel, const int32_t* rows, const int64_t* amounts, Py_ssize_t n,
    Py_ssize_t n_columns,
) noexcept nogil:
    if n_columns > LANES // 2:
        _count(cells, panel, rows, amounts, n, LANES)
    else:
        _count(cells, panel, rows, amounts, n, LANES // 2)


cdef inline void _count(
    int64_t* cells, const uint8_t* panel, const int32_t* rows, const int64_t* amounts, Py_ssize_t n, int width
) noexcept nogil:
    cdef const uint8_t* codes
    cdef Py_ssize_t i, lane
    cdef int64_t amount
    for i in range(n):
        prefetch(panel + <Py_ssize_t> rows[min(i + 32, n - 1)] * LANES)
        codes, amount = panel + <Py_ssize_t> rows[i] * LANES, amounts[i]
        for lane in range(width):
            cells[lane * STRIDE + codes[lane]] += amount
