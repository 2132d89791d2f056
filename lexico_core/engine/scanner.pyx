"""Find the best cut of a column at a node, by the cheapest route that the node allows."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, M_LN2, ceil, sqrt
from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from .columns cimport fits_a_byte
from .common cimport MAX_BINS, ROW_MASK, Matrix, lowest_bit, scratch, value_at
from .cuts cimport BinnedColumn, SortedColumn, scan_bins, scan_sorted
from .scoring cimport entropy_term, gain_of, set_floor
from .sorting cimport key_of, sort_values, write_entries
from .subsets cimport Codes, bin_of
from .target cimport ENTROPY, GAIN_RATIO, POISSON, SQUARED_ERROR, Deposit


cdef enum:
    STRIDE = MAX_BINS + 8  # between the planes of one column's histogram


@cython.final
cdef class Scanner:
    def __init__(
        self, PreparedColumns prepared, Target target,
        Py_ssize_t n_candidates, Py_ssize_t min_samples_leaf, double min_weight_leaf, bint projects,
    ):
        # Without weights the planes already count the rows.
        counted = (target.weights != NULL or target.criterion == POISSON) and min_samples_leaf > 1
        self.prepared, self.target = prepared, target
        self.partitioner = Partitioner(prepared, target, n_candidates, counted)
        self.min_samples_leaf, self.min_weight_leaf = min_samples_leaf, min_weight_leaf
        self.scans_rows = projects or prepared.n_sorted > 0
        cdef Py_ssize_t n_planes = self.partitioner.n_planes
        self.memory = memory = []
        self.amounts = <RowAmount*> scratch(memory, prepared.n_rows * sizeof(RowAmount))
        if self.scans_rows and target.criterion == SQUARED_ERROR and target.weights == NULL:
            self.residuals = <double*> scratch(memory, 2 * prepared.n_rows * sizeof(double))
            self.scales = self.residuals + prepared.n_rows
        self.cells = <int64_t*> scratch(memory, 2 * n_planes * STRIDE * 8)
        self.packed_cells = self.cells + n_planes * STRIDE
        self.counted_ahead = <int64_t*> scratch(memory, n_planes * prepared.n_bins * 8)
        self.counted_at = <Py_ssize_t*> scratch(memory, prepared.n_coded * sizeof(Py_ssize_t))
        self.packed_bins = <int*> scratch(memory, MAX_BINS * sizeof(int))
        self.items = <uint64_t*> scratch(memory, 2 * prepared.n_rows * 8)
        self.entries = <uint32_t*> scratch(memory, prepared.n_rows * 4)

        cdef Judge* judge = &self.judge
        judge.total = <int64_t*> scratch(memory, 4 * n_planes * 8)
        judge.left = judge.total + n_planes
        judge.missing = judge.left + n_planes
        judge.joined = judge.missing + n_planes
        judge.share = <double*> scratch(memory, 2 * n_planes * 8)
        judge.spread = judge.share + n_planes
        judge.present = <int*> scratch(memory, n_planes * sizeof(int))
        judge.uses_entropy = target.criterion in (ENTROPY, GAIN_RATIO)
        judge.is_regression = target.criterion in (SQUARED_ERROR, POISSON)
        judge.n_log_n = target.n_log_n
        judge.min_count = min_samples_leaf if counted else 1

    cdef int open_node(self, Subset* subset) except -1 nogil:
        """Get ready to scan this node, which is not pure."""
        self.subset = subset
        self.n_opened += 1
        if subset.histogram != NULL and not self.target.scale_suits(&subset.scale, &subset.summary):
            free(subset.histogram)
            subset.histogram = NULL
        if subset.histogram == NULL:
            subset.scale = self.target.scale_for(&subset.summary)
            if self.partitioner.histogram_pays(subset.n):
                self.partitioner.fill_histogram(subset)
        self.sum_planes()
        self.set_up_judge()
        if self.residuals != NULL:
            self.list_residuals()
        set_floor(&self.judge, -1)
        return 0

    cdef RowAmount amount_of(self, Py_ssize_t place) noexcept nogil:
        """What a row of a small node adds."""
        if self.target.is_second_class != NULL:
            return RowAmount(1, self.target.is_second_class[self.subset.rows[place]])
        return self.amounts[self.subset.rows[place]]

    cdef void sum_planes(self) noexcept nogil:
        """Find the node's totals and, if a scan will need them, what each row adds."""
        cdef const Subset* subset = self.subset
        cdef int64_t* total = self.judge.total
        cdef const Deposit* deposit
        cdef int64_t whole = 0, second = 0
        cdef Py_ssize_t i
        cdef int n_planes = self.target.n_planes
        cdef bint reads_rows = self.scans_rows or subset.n <= self.most_screened or self.judge.trace != NULL
        cdef bint by_row = reads_rows and self.target.is_second_class == NULL
        if self.target.is_second_class == NULL or (subset.histogram == NULL and self.prepared.n_coded > 0):
            self.partitioner.list_deposits(subset)
        memset(total, 0, self.partitioner.n_planes * sizeof(int64_t))
        if self.target.is_second_class != NULL:
            total[1] = _count_second(self.target.is_second_class, subset)
            total[0] = subset.n - total[1]
            return
        if self.partitioner.n_planes == 2 and not by_row:  # the same sums, kept in registers
            for i in range(self.partitioner.n_deposits):
                deposit = &self.partitioner.deposits[i]
                whole += deposit.amount
                second += deposit.amount * deposit.plane
            total[0], total[1] = whole - second, second
            return
        for i in range(self.partitioner.n_deposits):
            deposit = &self.partitioner.deposits[i]
            total[deposit.plane] += deposit.amount
            if not by_row or deposit.plane == n_planes:
                continue
            if i < subset.n:
                self.amounts[deposit.row].weight = deposit.amount
                self.amounts[deposit.row].second = deposit.plane * (deposit.amount if n_planes == 2 else 1)
            else:
                self.amounts[deposit.row].weight += deposit.amount
                self.amounts[deposit.row].second = deposit.amount

    cdef void set_up_judge(self) noexcept nogil:
        cdef Judge* judge = &self.judge
        cdef const Subset* subset = self.subset
        cdef double deviation
        cdef int k
        judge.count = subset.n
        judge.weight = judge.n_present = 0
        for k in range(self.target.n_planes):
            judge.weight += judge.total[k]
        judge.pair_spread = 0
        judge.entropy_term = entropy_term(judge, judge.weight) if judge.uses_entropy else 0
        for k in range(judge.is_regression, self.target.n_planes):
            if judge.total[k] == 0 and not judge.is_regression:
                continue
            judge.present[judge.n_present] = k
            judge.n_present += 1
            judge.share[k] = judge.total[k] / <double> judge.weight
            judge.spread[k] = 1
            if self.target.criterion == POISSON:
                judge.event_share = subset.summary.events / subset.summary.weight
                judge.spread[k] = judge.event_share / (judge.share[k] * judge.share[k] * M_LN2)
            elif judge.is_regression:
                deviation = sqrt(subset.summary.impurity) * subset.scale.y
                judge.spread[k] = 1 / (deviation * deviation)
            elif judge.uses_entropy:
                judge.spread[k] = 1 / (judge.share[k] * M_LN2)
                judge.entropy_term -= entropy_term(judge, judge.total[k])
            judge.pair_spread += judge.spread[k]
        # A side that has just the least weight passes, however its sum was rounded.
        judge.min_weight = <int64_t> min(4e18, ceil(self.min_weight_leaf * subset.scale.weight * (1 - 1e-12)))
        judge.min_weight = max(judge.min_weight, 1 if self.partitioner.counted else self.min_samples_leaf)

    cdef void list_residuals(self) noexcept nogil:
        cdef const Judge* judge = &self.judge
        cdef Py_ssize_t i, row, n = self.subset.n
        for i in range(n):
            row = self.subset.rows[i]
            self.residuals[row] = self.amounts[row].second - judge.share[1]
        for i in range(1, n // 2 + 1):
            self.scales[i - 1] = judge.spread[1] / (<double> i * (n - i)) if i >= judge.min_weight else 0

    cdef double ceiling(self) noexcept nogil:
        """A gain that no cut of the open node exceeds. In a small node some column soon reaches it."""
        cdef Judge* judge = &self.judge
        cdef const Deposit* deposits = self.partitioner.deposits
        cdef Py_ssize_t i, other, classes, n = self.subset.n
        cdef int64_t weight
        cdef double best = 0
        cdef bint goes_left
        if self.target.criterion == POISSON:
            return self.subset.summary.impurity
        if n > 12 or judge.n_present > 6:
            return 1 if judge.is_regression else self.subset.summary.impurity
        if judge.is_regression:  # the best cut of the target itself
            for i in range(n):
                weight = judge.left[1] = 0
                for other in range(n):
                    goes_left = self.target.y[deposits[other].row] <= self.target.y[deposits[i].row]
                    weight += goes_left * (deposits[other].amount + deposits[n + other].amount)
                    judge.left[1] += goes_left * deposits[n + other].amount
                best = max(best, gain_of(judge, judge.left, weight))
            return best
        for classes in range(1, 1 << (judge.n_present - 1)):  # the best way to keep each class whole
            weight = 0
            for i in range(judge.n_present):
                judge.left[judge.present[i]] = (classes >> i & 1) * judge.total[judge.present[i]]
                weight += judge.left[judge.present[i]]
            best = max(best, gain_of(judge, judge.left, weight))
        return best

    cdef bint best_cut(self, const Candidate* candidate, double floor, Cut* cut) noexcept nogil:
        """Describe the column's best cut, if it has one that gains at least `floor`."""
        cdef Py_ssize_t column = candidate.column
        cdef const Column* stored = &self.prepared.columns[min(column, self.prepared.n_columns)]
        cdef Judge* judge = &self.judge
        if floor != judge.floor:
            set_floor(judge, floor)
        if stored.codes != NULL:
            self.scan_coded(stored, cut)
        elif self.partitioner.keeps_orders and column < self.prepared.n_columns:
            self.scan_entries(column, self.partitioner.entries(self.subset, stored.slot), cut)
        else:
            self.scan_entries(column, self.sort_here(column), cut)
        if judge.position < 0:
            return False
        cut.column, cut.drawn_as, cut.wave, cut.gain = column, candidate.drawn_as, candidate.wave, judge.gain
        cut.left_share = judge.left_weight / <double> judge.weight
        cut.missing_left, cut.saw_missing = judge.missing_left, judge.missing_weight > 0
        return True

    cdef void expect(self, Py_ssize_t column) noexcept nogil:
        """Announce a drawn column. Counting four at a time takes half as long as one by one."""
        cdef const Column* stored = &self.prepared.columns[min(column, self.prepared.n_columns)]
        if self.partitioner.codes_by_column == NULL or not fits_a_byte(stored):
            return
        if self.subset.n < max(16, stored.n_bins) or self.counted_at[stored.slot] == self.n_opened:
            return
        self.counted_at[stored.slot] = self.n_opened
        self.expected[self.n_expected] = stored
        self.n_expected += 1
        if self.n_expected == TOGETHER:
            self.count_expected(TOGETHER)

    cdef void finish_expecting(self) noexcept nogil:
        if self.n_expected > 0:
            self.count_expected(self.n_expected)

    cdef inline void count_expected(self, int count) noexcept nogil:
        cdef const Deposit* deposits = self.partitioner.deposits
        cdef const uint8_t* codes[TOGETHER]
        cdef int64_t* cells[TOGETHER]
        cdef const Column* column
        cdef Py_ssize_t i, k, stride = self.prepared.n_bins, n_deposits = self.partitioner.n_deposits
        cdef Deposit deposit
        for i in range(count):
            column = self.expected[i]
            codes[i] = self.partitioner.codes_of(column).by_column
            cells[i] = self.counted_ahead + column.first_bin
            for k in range(self.partitioner.n_planes):
                memset(self.counted_ahead + k * stride + column.first_bin, 0, column.n_bins * sizeof(int64_t))
        for k in range(n_deposits):
            deposit = deposits[k]
            for i in range(TOGETHER):
                if i < count:
                    cells[i][deposit.plane * stride + codes[i][deposit.row]] += deposit.amount
        self.n_expected = 0

    cdef void scan_coded(self, const Column* column, Cut* cut) noexcept nogil:
        cdef BinnedColumn bins = BinnedColumn(self.cells, STRIDE, column.n_bins, column.has_missing)
        cdef const Deposit* deposits = self.partitioner.deposits
        cdef int64_t* cells = self.cells
        cdef Codes codes = self.partitioner.codes_of(column)
        cdef Py_ssize_t i, k, low, high, n_deposits = self.partitioner.n_deposits
        if self.subset.histogram != NULL:
            bins.cells, bins.stride = self.subset.histogram + column.first_bin, self.prepared.n_bins
        elif self.counted_at[column.slot] == self.n_opened:
            bins.cells, bins.stride = self.counted_ahead + column.first_bin, self.prepared.n_bins
        elif column.n_bins <= self.subset.n + 8:
            for i in range(n_deposits):
                cells[deposits[i].plane * STRIDE + bin_of(codes, deposits[i].row)] += deposits[i].amount
        else:
            bins.cells, bins.n_bins = self.packed_cells, self.pack_bins(column)
            bins.has_missing &= self.packed_bins[bins.n_bins - 1] == column.n_bins - 1
        scan_bins(&self.judge, &bins, self.target.n_planes)

        low = self.judge.position
        if low >= 0:
            high = low + 1
            while high < bins.n_bins and _is_empty(&bins, high, self.target.n_planes):
                high += 1
            if bins.cells == self.packed_cells:
                low, high = self.packed_bins[low], self.packed_bins[high]
            cut.last_bin = low
            cut.threshold = _between(column.values[low], column.values[high])
        if bins.cells == cells:
            for k in range(self.partitioner.n_planes):
                memset(cells + k * STRIDE, 0, column.n_bins * sizeof(int64_t))

    cdef Py_ssize_t pack_bins(self, const Column* column) noexcept nogil:
        """Count a node with fewer rows than the column has bins, without a look at the empty ones."""
        cdef uint64_t occupied[MAX_BINS >> 6]
        cdef const Deposit* deposits = self.partitioner.deposits
        cdef int64_t* cells = self.cells
        cdef int64_t* packed = self.packed_cells
        cdef int* packed_bins = self.packed_bins
        cdef Codes codes = self.partitioner.codes_of(column)
        cdef Py_ssize_t i, k, b, n_packed = 0, n_deposits = self.partitioner.n_deposits
        cdef uint64_t word
        memset(occupied, 0, sizeof(occupied))
        for i in range(n_deposits):
            b = bin_of(codes, deposits[i].row)
            cells[deposits[i].plane * STRIDE + b] += deposits[i].amount
            occupied[b >> 6] |= <uint64_t> 1 << (b & 63)
        for i in range((column.n_bins + 63) >> 6):
            word = occupied[i]
            while word:
                b = (i << 6) + lowest_bit(word)
                word &= word - 1
                packed_bins[n_packed] = b
                packed[n_packed], packed[STRIDE + n_packed] = cells[b], cells[STRIDE + b]
                cells[b] = cells[STRIDE + b] = 0
                n_packed += 1
        for k in range(2, self.partitioner.n_planes):
            if self.judge.total[k] != 0:
                for i in range(n_packed):
                    packed[k * STRIDE + i] = cells[k * STRIDE + packed_bins[i]]
                    cells[k * STRIDE + packed_bins[i]] = 0
        return n_packed

    cdef const uint32_t* sort_here(self, Py_ssize_t column) noexcept nogil:
        cdef Py_ssize_t i, n = self.subset.n
        cdef const int32_t* rows = self.subset.rows
        cdef Matrix values = self.partitioner.values_of(column)
        for i in range(n):
            self.entries[i] = key_of(value_at(&values, rows[i], 0))
        write_entries(sort_values(self.entries, rows, n, self.items), n, self.entries)
        return self.entries

    cdef void scan_entries(self, Py_ssize_t column, const uint32_t* entries, Cut* cut) noexcept nogil:
        cdef SortedColumn ordered = SortedColumn(
            entries, self.target.is_second_class, entries != self.entries and self.subset.orders != NULL,
            self.amounts, self.partitioner.values_of(column), self.residuals, self.scales,
        )
        scan_sorted(&self.judge, &ordered, self.target.n_planes)
        cdef Py_ssize_t low = self.judge.position
        if low >= 0:
            cut.last_bin, cut.threshold = low, _after_entry(&ordered.values, entries + low)

    cdef gain_curve(self, Py_ssize_t column):
        """Every allowed cut of the column at the open node: thresholds, gains, and where missing goes."""
        cdef Py_ssize_t i, n = self.subset.n
        cdef Cut unused
        cdef Matrix values = self.partitioner.values_of(column)
        gains = np.full((n, 2), -1.0)
        thresholds = np.full(n, INFINITY)
        cdef double[:, ::1] trace = gains
        cdef double[::1] between = thresholds
        cdef const uint32_t* entries = self.sort_here(column)
        self.judge.trace = &trace[0, 0]
        self.sum_planes()
        self.scan_entries(column, entries, &unused)
        self.judge.trace = NULL
        for i in range(n - 1):
            between[i] = _after_entry(&values, entries + i)
        best = np.maximum(gains[:, 0], gains[:, 1])
        allowed = best >= 0
        return thresholds[allowed], best[allowed], (gains[:, 1] > gains[:, 0])[allowed]


cdef inline int64_t _count_second(const unsigned char* is_second_class, const Subset* subset) noexcept nogil:
    cdef int64_t count = 0
    cdef Py_ssize_t i
    for i in range(subset.n):
        count += is_second_class[subset.rows[i]]
    return count


cdef inline bint _is_empty(const BinnedColumn* bins, Py_ssize_t b, int n_planes) noexcept nogil:
    cdef int k
    for k in range(n_planes):
        if bins.cells[k * bins.stride + b] != 0:
            return False
    return True


cdef inline double _after_entry(const Matrix* values, const uint32_t* entry) noexcept nogil:
    return _between(value_at(values, entry[0] & ROW_MASK, 0), value_at(values, entry[1] & ROW_MASK, 0))


cdef inline double _between(float low, float high) noexcept nogil:
    """The midpoint, which in double precision is strictly between; infinity if `high` is missing."""
    return <double> low / 2 + <double> high / 2 if high == high else INFINITY
