"""Divide a node's rows between its children, and with them its sorted orders and its histogram.

The larger child takes over the parent's buffers: its orders are compacted in place, and its
histogram is the parent's minus the smaller child's.
"""

from concurrent.futures import wait

cimport cython
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from .columns cimport fits_a_byte
from .common cimport CLASS_BIT, LANES, MISSING_BIT, ROW_MASK, allocate, prefetch, scratch, value_at, wide
from .projections cimport project


cdef enum:
    FEWEST_TO_SHARE = 50000  # rows of panels; waking a thread costs as much as counting a few thousand
    # In such a node of such a table, a byte for each row outgrows the cache, and a bit does not.
    FEWEST_TO_PACK = 2048
    MOST_IN_CACHE = 300000


cdef void release(Subset* subset) noexcept nogil:
    free(subset.rows)
    free(subset.orders)
    free(subset.histogram)
    subset.rows = subset.orders = subset.histogram = NULL


@cython.final
cdef class Partitioner:
    def __init__(self, PreparedColumns prepared, Target target, Py_ssize_t n_candidates, bint counted):
        if prepared.n_rows != target.n_rows:
            raise ValueError(f"X has {prepared.n_rows} rows, but y has {target.n_rows}.")
        self.prepared, self.target, self.counted = prepared, target, counted
        # With few candidates at each node, working on those alone beats keeping every column ready.
        self.keeps_orders = prepared.n_sorted > 0 and 10 * n_candidates >= prepared.n_columns
        self.keeps_histograms = prepared.n_coded > 0 and 6 * n_candidates >= prepared.n_columns
        if not self.keeps_histograms:
            self.codes_by_column = prepared.codes_by_column()
        self.n_planes = target.n_planes + counted
        self.memory = []
        deposits_per_row = 1 + (target.labels == NULL) + counted
        self.deposits = <Deposit*> scratch(self.memory, deposits_per_row * len(target.rows) * sizeof(Deposit))
        self.goes_right = <uint8_t*> scratch(self.memory, prepared.n_rows)
        self.right_bits = <uint8_t*> scratch(self.memory, prepared.n_rows // 8 + 1)
        self.discarded = <uint32_t*> scratch(self.memory, (prepared.n_rows + 1) * sizeof(uint32_t))
        values = <char*> scratch(self.memory, prepared.n_rows * sizeof(float))
        self.projected = Matrix(values, prepared.n_rows, 1, sizeof(float), 0, False)

    cdef int start(self, Subset* root, const int32_t* rows, Py_ssize_t n) except -1 nogil:
        """Fill an empty subset with these distinct rows."""
        cdef Subset everyone
        cdef Subset sides[2]
        cdef bint[2] needed = [True, False]
        cdef Py_ssize_t i
        root.n = n
        root.rows = <int32_t*> allocate(n * sizeof(int32_t))
        memcpy(root.rows, rows, n * sizeof(int32_t))
        if self.keeps_orders and n < self.prepared.n_rows:
            memset(self.goes_right, 1, self.prepared.n_rows)
            for i in range(n):
                self.goes_right[rows[i]] = 0
            everyone.n, everyone.orders = self.prepared.n_rows, NULL
            sides[0].n, sides[1].n = n, everyone.n - n
            self.divide_orders(&everyone, sides, needed, False)
            root.orders = sides[0].orders
        return 0

    cdef const uint32_t* entries(self, const Subset* subset, Py_ssize_t slot) noexcept nogil:
        if subset.orders == NULL:
            return self.prepared.orders[slot]
        return subset.orders + slot * subset.n

    cdef void take_up(self, const Subset* subset, const Term* terms, Py_ssize_t n_terms) noexcept nogil:
        """Make these terms the projection in hand."""
        cdef float* values = <float*> self.projected.data
        cdef Matrix X = self.prepared.matrix
        cdef Py_ssize_t i
        for i in range(subset.n):
            values[subset.rows[i]] = project(&X, subset.rows[i], terms, n_terms)

    cdef Matrix values_of(self, Py_ssize_t column) noexcept nogil:
        """One column of X, or past the last one the projection in hand."""
        cdef Matrix values = self.prepared.matrix
        if column >= values.n_columns:
            return self.projected
        values.data += column * values.column_stride
        return values

    cdef Codes codes_of(self, const Column* column) noexcept nogil:
        if self.codes_by_column == NULL or not fits_a_byte(column):
            return Codes(NULL, column.codes, column.first_code)
        return Codes(self.codes_by_column + column.slot * self.prepared.n_rows, NULL, 0)

    cdef bint histogram_pays(self, Py_ssize_t n) noexcept nogil:
        """Whether n rows are enough to be worth a pass over every bin."""
        cdef Py_ssize_t cost = self.prepared.n_bins * (self.n_planes // 2)
        return self.keeps_histograms and n >= self.fewest_for_histogram and n * self.prepared.n_coded >= cost

    cdef void list_deposits(self, const Subset* subset) noexcept nogil:
        self.n_deposits = self.target.list_deposits(
            subset.rows, subset.n, &subset.scale, self.counted, self.deposits
        )

    cdef int fill_histogram(self, Subset* subset) except -1 nogil:
        cdef size_t n_bytes = self.n_planes * self.prepared.n_bins * sizeof(int64_t)
        self.filling = subset.histogram = <int64_t*> allocate(n_bytes)
        memset(subset.histogram, 0, n_bytes)
        self.list_deposits(subset)
        if self.n_helpers > 0 and self.n_deposits * self.prepared.n_panels >= FEWEST_TO_SHARE:
            with gil:
                self.fill_with_helpers()
        else:
            self.fill_part(0, 1)
        return 0

    cdef fill_with_helpers(self):
        n_parts = self.n_helpers + 1
        jobs = [self.helpers.submit(_fill_part, self, part, n_parts) for part in range(1, n_parts)]
        try:
            _fill_part(self, 0, n_parts)
        finally:
            wait(jobs)

    cdef void fill_part(self, Py_ssize_t part, Py_ssize_t n_parts) noexcept nogil:
        cdef Py_ssize_t n_bins = self.prepared.n_bins, n_panels = self.prepared.n_panels
        cdef Py_ssize_t panel, i, lane, n = self.n_deposits
        cdef const Deposit* deposits = self.deposits
        cdef const uint16_t* panel_codes
        cdef const uint16_t* codes
        cdef int64_t* panel_cells
        cdef int64_t* cells
        cdef int64_t amount
        cdef uint32_t pair
        for panel in range(part * n_panels // n_parts, (part + 1) * n_panels // n_parts):
            panel_codes = self.prepared.panels[panel].codes
            panel_cells = self.filling + self.prepared.panels[panel].first_bin
            for i in range(n):
                prefetch(panel_codes + <Py_ssize_t> deposits[min(i + 32, n - 1)].row * LANES)
                codes = panel_codes + <Py_ssize_t> deposits[i].row * LANES
                cells = panel_cells + deposits[i].plane * n_bins
                amount = deposits[i].amount
                for lane in range(LANES // 2):  # one read for two codes
                    memcpy(&pair, codes + 2 * lane, 4)
                    cells[pair & 0xFFFF] += amount
                    cells[pair >> 16] += amount

    cdef Py_ssize_t mark_sides(self, const Subset* parent, const Cut* cut) noexcept nogil:
        """Set `goes_right` for the rows, and count those that do."""
        cdef const Column* column = &self.prepared.columns[min(cut.column, self.prepared.n_columns)]
        cdef Matrix values = self.values_of(cut.column)
        cdef const int32_t* rows = parent.rows
        cdef uint8_t* goes_right = self.goes_right
        cdef Py_ssize_t i, n = parent.n, n_right = 0
        cdef Codes codes = self.codes_of(column)
        cdef Py_ssize_t b, last_bin = cut.last_bin, missing_bin = -1
        cdef float value
        cdef uint8_t right
        cdef const uint32_t* entries
        if self.keeps_orders and column.codes == NULL and cut.column < self.prepared.n_columns:
            entries = self.entries(parent, column.slot)
            # If X was changed this fails, and the long way shows it.
            if not value_at(&values, entries[cut.last_bin + 1] & ROW_MASK, 0) <= cut.threshold:
                return _mark_in_order(entries, n, cut[0], goes_right)
        if column.has_missing and cut.missing_left:
            missing_bin = column.n_bins - 1
        for i in range(n):
            if column.codes != NULL:
                b = bin_of(codes, rows[i])
                right = (b > last_bin) & (b != missing_bin)
            else:
                value = value_at(&values, rows[i], 0)
                right = (value > cut.threshold) | ((value != value) & (not cut.missing_left))
            goes_right[rows[i]] = right
            n_right += right
        return n_right

    cdef int divide_rows(self, const Subset* parent, const Cut* cut, Subset* children) except -1 nogil:
        """Give two empty subsets their rows. `hand_down` completes them."""
        cdef Py_ssize_t i, n = parent.n, n_right = self.mark_sides(parent, cut)
        if n_right == 0 or n_right == n:
            raise RuntimeError("X was changed after its columns were prepared.")
        children[0].n, children[1].n = n - n_right, n_right
        for i in range(2):
            children[i].rows = <int32_t*> allocate((children[i].n + 1) * sizeof(int32_t))
            children[i].since = max(parent.since, cut.wave)
        partition(
            <uint32_t*> parent.rows, n, self.goes_right, False,
            <uint32_t*> children[0].rows, <uint32_t*> children[1].rows,
        )
        return 0

    cdef int hand_down(
        self, Subset* parent, Subset* children, const bint* needed, bint spend
    ) except -1 nogil:
        """Make the `needed` children ready to search. With `spend` they may take the parent's buffers."""
        cdef int larger = children[1].n > children[0].n
        cdef Subset* small = &children[1 - larger]
        cdef Subset* large = &children[larger]
        cdef Py_ssize_t n_cells = self.n_planes * self.prepared.n_bins
        cdef const int64_t* whole = parent.histogram
        if self.keeps_orders and (needed[0] or needed[1]):
            self.divide_orders(parent, children, needed, spend)
        if whole == NULL or not needed[larger] or not self.histogram_pays(large.n):
            return 0
        small.scale = large.scale = parent.scale
        self.fill_histogram(small)
        if spend:
            large.histogram, parent.histogram = parent.histogram, NULL
        else:
            large.histogram = <int64_t*> allocate(n_cells * sizeof(int64_t))
        _subtract(whole, small.histogram, large.histogram, n_cells)
        return 0

    cdef bint pack_sides(self, const Subset* parent) noexcept nogil:
        cdef Py_ssize_t i
        cdef uint32_t row, others
        if parent.n < FEWEST_TO_PACK or self.prepared.n_rows <= MOST_IN_CACHE:
            return False
        for i in range(parent.n):
            row = i if parent.n == self.prepared.n_rows else parent.rows[i]
            others = self.right_bits[row >> 3] & ~(1 << (row & 7))
            self.right_bits[row >> 3] = others | self.goes_right[row] << (row & 7)
        return True

    cdef int divide_orders(
        self, Subset* parent, Subset* children, const bint* needed, bint spend
    ) except -1 nogil:
        cdef Py_ssize_t n_sorted = self.prepared.n_sorted, slot
        cdef int side, heir = -1
        cdef uint32_t* starts[2]
        cdef Py_ssize_t steps[2]
        if spend and parent.orders != NULL:
            heir = needed[1] and (children[1].n > children[0].n or not needed[0])
        for side in range(2):
            if not needed[side]:
                starts[side], steps[side] = self.discarded, 0
            elif side == heir:
                starts[side], steps[side] = parent.orders, children[side].n
            else:
                children[side].orders = <uint32_t*> allocate((n_sorted * children[side].n + 1) * 4)
                starts[side], steps[side] = children[side].orders, children[side].n
        cdef bint is_packed = self.pack_sides(parent)
        for slot in range(n_sorted):
            left, right = starts[0] + slot * steps[0], starts[1] + slot * steps[1]
            if is_packed:
                partition(self.entries(parent, slot), parent.n, self.right_bits, True, left, right)
            else:
                partition(self.entries(parent, slot), parent.n, self.goes_right, False, left, right)
            for side in range(2 if parent.orders == NULL and self.target.is_second_class != NULL else 0):
                _mark_classes(starts[side] + slot * steps[side], steps[side], self.target.is_second_class)
        if heir >= 0:
            children[heir].orders = <uint32_t*> realloc(parent.orders, n_sorted * children[heir].n * 4)
            if children[heir].orders == NULL:
                raise MemoryError()
            parent.orders = NULL
        return 0


def _fill_part(Partitioner partitioner, Py_ssize_t part, Py_ssize_t n_parts):
    with nogil:
        partitioner.fill_part(part, n_parts)


cdef Py_ssize_t _mark_in_order(
    const uint32_t* entries, Py_ssize_t n, Cut cut, uint8_t* goes_right
) noexcept nogil:
    """This needs no look at X, which is seldom in the cache."""
    cdef Py_ssize_t i, n_right = 0
    cdef uint8_t right
    for i in range(n):
        right = (i > cut.last_bin) & ~(entries[i] >> <int> MISSING_BIT & (cut.missing_left != 0))
        goes_right[entries[i] & ROW_MASK] = right
        n_right += right
    return n_right


cdef void _mark_classes(uint32_t* entries, Py_ssize_t n, const uint8_t* is_second_class) noexcept nogil:
    """Once for a tree, so that no later scan has to look a row up."""
    cdef Py_ssize_t i
    for i in range(n):
        entries[i] |= <uint32_t> is_second_class[entries[i] & ROW_MASK] << <int> CLASS_BIT


cdef wide _subtract(const int64_t* whole, const int64_t* part, int64_t* rest, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        rest[i] = whole[i] - part[i]
