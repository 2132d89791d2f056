"""Prepare each column once: codes where it has few distinct values, a sorted order where it has many."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport NAN, isinf
from libc.stdint cimport int64_t, uint64_t

from .common cimport LANES, MAX_BINS, ROW_MASK, address_of, matrix_of, mix, prefetch, scratch, value_at
from .sorting cimport is_missing, key_of, keyed, sort_keyed, sort_values, value_of, write_entries
from .whole cimport NOT_WHOLE, ZERO, Ranges, likely_span, shift_codes, store_whole


cdef enum:
    HASH_BITS = 13
    TILE_ROWS = 256
    # Keeps the columns of a strip from falling into the same cache sets.
    PADDING = 48
    FEWEST_TO_SAMPLE = 256


@cython.final
cdef class PreparedColumns:
    """The columns of `X`, ready for any number of fits on any subsets of its rows.

    Parameters
    ----------
    X : ndarray of float32 or float64, in any layout
        It is not copied and must not change afterwards.
    order : ndarray of X's shape, default=None
        Each column's argsort, if that is known.

    Examples
    --------
    >>> from lexico_core import LexicoDecisionTreeRegressor
    >>> prepared = PreparedColumns(np.array([[1.0], [2.0], [3.0]]))
    >>> LexicoDecisionTreeRegressor().fit(prepared, [5, 6, 9], [1, 1, 0]).predict([[3.0]]).tolist()
    [6.0]
    """

    def __init__(self, X, order=None, n_threads=1):
        self.X = X
        self.matrix = matrix_of(X)
        self.n_rows, self.n_columns = X.shape
        if not 0 < self.n_rows <= ROW_MASK or self.n_columns == 0:
            raise ValueError(f"X needs at least one column and 1 to {ROW_MASK} rows; its shape is {X.shape}.")
        if order is not None:
            order = np.asarray(order)
            if order.shape != X.shape or order.dtype.kind not in "iu":
                raise ValueError(f"X_idx_sorted must hold integers and have the shape of X, {X.shape}.")
            order = np.require(order, np.int64, "A")
        self.memory = []
        # The last one, which has no codes, stands for any projection.
        self.columns = <Column*> scratch(self.memory, (self.n_columns + 1) * sizeof(Column))
        self.panels = <Panel*> scratch(self.memory, 2 * self.n_columns * sizeof(Panel))
        self.orders = <const uint32_t**> scratch(self.memory, self.n_columns * sizeof(void*))

        n_parts = min(n_threads, self.n_columns)
        edges = [self.n_columns * part // n_parts for part in range(n_parts + 1)]
        parts = [_Part(self, edges[part], edges[part + 1], order) for part in range(n_parts)]
        if n_parts == 1:
            parts[0].prepare()
        else:
            with ThreadPoolExecutor(n_parts) as pool:
                list(pool.map(_Part.prepare, parts))
        for part in parts:
            part.register()

    def __reduce__(self):
        return PreparedColumns, (self.X,)

    cdef const uint8_t* codes_by_column(self) except NULL:
        """The codes that fit a byte, copied on first use, for searches that read few columns of each row."""
        cdef Py_ssize_t index, row, n = self.n_rows
        cdef const Column* column
        cdef uint8_t* copy
        if self.by_column == NULL:
            copy = <uint8_t*> _reserve(self.memory, self.n_coded * n)
            for index in range(self.n_columns):
                column = &self.columns[index]
                for row in range(n if fits_a_byte(column) else 0):
                    copy[column.slot * n + row] = column.codes[row * LANES] - column.first_code
            self.by_column = copy
        return self.by_column

    def row_hashes(self):
        """A number for each row that depends on its values alone."""
        result = np.zeros(self.n_rows, dtype=np.uint64)
        cdef uint64_t[::1] hashes = result
        cdef uint64_t total
        cdef Py_ssize_t row, column
        with nogil:
            for row in range(self.n_rows):
                total = 0
                for column in range(self.n_columns):
                    total += mix(keyed(key_of(value_at(&self.matrix, row, column)), column))
                hashes[row] = total
        return result


@cython.final
cdef class _Part:
    """The work of one thread: a range of columns, read in strips as wide as a panel."""

    cdef PreparedColumns prepared
    cdef Py_ssize_t start, stop, n_rows, stride, n_lanes, n_sorted, n_bins
    cdef Panel* panels  # those that are complete
    cdef const int64_t[:, :] given_order
    cdef bint has_order
    cdef int bin_limit, next_code
    cdef list memory
    # Results, kept by `prepared`.
    cdef uint16_t* panel  # the one in the making
    cdef uint32_t* orders
    cdef float* values
    # The strip and the panel in the making, column by column.
    cdef uint32_t* keys
    cdef uint16_t* codes
    cdef uint64_t* items
    cdef uint32_t* hashed_keys  # 0, which no value has, marks a free slot
    cdef uint16_t* hashed_codes

    def __init__(self, PreparedColumns prepared, Py_ssize_t start, Py_ssize_t stop, order):
        cdef Py_ssize_t n = prepared.n_rows, width = stop - start
        self.prepared, self.start, self.stop, self.n_rows = prepared, start, stop, n
        self.stride = n + PADDING
        self.has_order = order is not None
        self.given_order = order
        # A histogram pays only where several rows share each bin.
        self.bin_limit = min(MAX_BINS, max(8, n // 8))
        self.values = <float*> _reserve(prepared.memory, width * self.bin_limit * 4)
        self.memory = []
        # A column that only seemed to hold whole numbers takes a second lane.
        self.panels = <Panel*> scratch(self.memory, (2 * width + 1) * sizeof(Panel))

    cdef make_room(self, Py_ssize_t width):
        """For the columns that need a hash table or a sort."""
        cdef Py_ssize_t n = self.n_rows, n_lanes = (width + LANES - 1) // LANES * LANES
        self.panel = <uint16_t*> _reserve(self.prepared.memory, n_lanes * n * 2)
        self.orders = <uint32_t*> _reserve(self.prepared.memory, width * n * 4)
        self.keys = <uint32_t*> _reserve(self.memory, min(width, LANES) * self.stride * 4)
        self.codes = <uint16_t*> _reserve(self.memory, LANES * self.stride * 2)
        self.items = <uint64_t*> _reserve(self.memory, 2 * n * 8)
        self.hashed_keys = <uint32_t*> scratch(self.memory, 4 << HASH_BITS)
        self.hashed_codes = <uint16_t*> scratch(self.memory, 2 << HASH_BITS)

    def prepare(self):
        cdef Py_ssize_t first, lane, width
        self.code_whole_numbers()
        cdef const Py_ssize_t[::1] others = np.array(
            [i for i in range(self.start, self.stop) if self.prepared.columns[i].codes == NULL], dtype=np.intp
        )
        if others.shape[0]:
            self.make_room(others.shape[0])
        for first in range(0, others.shape[0], LANES):
            width = min(LANES, others.shape[0] - first)
            with nogil:
                self.read_strip(&others[first], width)
                for lane in range(width):
                    if not self.code_column(others[first + lane], self.keys + lane * self.stride):
                        self.sort_column(others[first + lane], self.keys + lane * self.stride)
            PyErr_CheckSignals()
        if self.n_lanes % LANES:
            with nogil:
                self.write_panel(self.n_lanes % LANES)

    def register(self):
        """Give each column its place in the histogram, or among the sorted columns."""
        cdef PreparedColumns prepared = self.prepared
        cdef Column* column
        cdef Py_ssize_t index, n_sorted = 0
        for index in range(self.start, self.stop):
            column = &prepared.columns[index]
            if column.codes == NULL:
                column.slot = prepared.n_sorted
                prepared.orders[column.slot] = self.orders + n_sorted * self.n_rows
                prepared.n_sorted += 1
                n_sorted += 1
            else:
                column.slot = prepared.n_coded
                column.first_bin += prepared.n_bins
                prepared.n_coded += 1
        for index in range(self.n_lanes // LANES):
            prepared.panels[prepared.n_panels] = self.panels[index]
            prepared.panels[prepared.n_panels].first_bin += prepared.n_bins
            prepared.n_panels += 1
        prepared.n_bins += self.n_bins

    cdef code_whole_numbers(self):
        cdef const Matrix* X = &self.prepared.matrix
        cdef Py_ssize_t index, n_likely = 0, width = self.stop - self.start
        cdef Py_ssize_t* likely = <Py_ssize_t*> scratch(self.memory, (width + LANES) * sizeof(Py_ssize_t))
        cdef int* spans = <int*> scratch(self.memory, (width + LANES) * sizeof(int))
        with nogil:
            for index in range(self.start, self.stop if self.n_rows >= FEWEST_TO_SAMPLE else 0):
                likely[n_likely], spans[n_likely] = index, likely_span(X, index)
                n_likely += 0 < spans[n_likely] < self.bin_limit
            if n_likely < width:  # the rest can share a panel with other columns
                n_likely -= n_likely % LANES
            while n_likely % LANES:
                likely[n_likely], spans[n_likely] = likely[n_likely - 1], 0
                n_likely += 1
        cdef Ranges* ranges = <Ranges*> scratch(self.memory, n_likely // LANES * sizeof(Ranges))
        self.panel = <uint16_t*> _reserve(self.prepared.memory, n_likely * self.n_rows * 2)
        with nogil:
            store_whole(X, likely, n_likely // LANES, self.panel, ranges)
            for index in range(n_likely // LANES):
                self.finish_whole_panel(likely + index * LANES, spans + index * LANES, &ranges[index])

    cdef void finish_whole_panel(
        self, const Py_ssize_t* columns, const int* spans, const Ranges* ranges
    ) noexcept nogil:
        """Every number from a column's lowest to its highest gets a bin, whether or not anybody has it."""
        cdef int shifts[LANES]
        cdef int missing_codes[LANES]
        cdef int are_kept[LANES]
        cdef int lane, b, span
        cdef bint has_missing
        for lane in range(LANES):
            span, has_missing = ranges.high[lane] - ranges.low[lane] + 1, ranges.signs[lane] < 0
            are_kept[lane] = spans[lane] > 0 and ranges.high[lane] < NOT_WHOLE and (
                span < min(self.bin_limit, 3 * spans[lane] + 8)
            )
            shifts[lane] = self.next_code - ranges.low[lane]
            missing_codes[lane] = self.next_code + span * are_kept[lane]
            if not are_kept[lane]:
                self.next_code, self.n_lanes = self.next_code + 1, self.n_lanes + 1
                continue
            for b in range(span + has_missing):
                self.values[b] = ranges.low[lane] + b - <int> ZERO if b < span else NAN
            self.take_lane(columns[lane], span + has_missing, has_missing)
        shift_codes(self.panel, self.n_rows, shifts, missing_codes, are_kept)
        self.close_panel()

    cdef void take_lane(self, Py_ssize_t index, int n_bins, bint has_missing) noexcept nogil:
        """The values of the column's bins are written already."""
        cdef Column* column = &self.prepared.columns[index]
        column.codes = self.panel + self.n_lanes % LANES
        column.values, column.n_bins, column.has_missing = self.values, n_bins, has_missing
        column.first_code, column.first_bin = self.next_code, self.n_bins + self.next_code
        self.values += n_bins
        self.next_code += n_bins
        self.n_lanes += 1

    cdef void close_panel(self) noexcept nogil:
        self.panels[self.n_lanes // LANES - 1] = Panel(self.panel, self.n_bins)
        self.panel += LANES * self.n_rows
        self.n_bins, self.next_code = self.n_bins + self.next_code, 0

    cdef void read_strip(self, const Py_ssize_t* columns, Py_ssize_t width) noexcept nogil:
        cdef Matrix X = self.prepared.matrix
        cdef float tile[LANES][TILE_ROWS]
        cdef const char* ahead
        cdef uint32_t* keys
        cdef Py_ssize_t top = 0, height, row, lane
        while top < X.n_rows:
            height = min(TILE_ROWS, X.n_rows - top)
            if X.row_stride <= X.column_stride:
                for lane in range(width):
                    for row in range(height):
                        tile[lane][row] = value_at(&X, top + row, columns[lane])
            else:
                for row in range(height):
                    ahead = X.data + min(top + row + 24, X.n_rows - 1) * X.row_stride
                    prefetch(ahead + columns[0] * X.column_stride)
                    prefetch(ahead + columns[width // 2] * X.column_stride)
                    prefetch(ahead + columns[width - 1] * X.column_stride)
                    for lane in range(width):
                        tile[lane][row] = value_at(&X, top + row, columns[lane])
            for lane in range(width):
                keys = self.keys + lane * self.stride + top
                for row in range(height):
                    keys[row] = key_of(tile[lane][row])
            top += height

    cdef int code_column(self, Py_ssize_t index, const uint32_t* keys) except -1 nogil:
        """Code the column by hashing. Returns 0, early, if it has too many distinct values."""
        cdef uint64_t found[2 * MAX_BINS]
        cdef uint16_t* codes = self.codes + self.n_lanes % LANES * self.stride
        cdef uint32_t* hashed_keys = self.hashed_keys
        cdef uint16_t* hashed_codes = self.hashed_codes
        cdef uint32_t key, slot
        cdef Py_ssize_t row, i, n = self.n_rows
        cdef int n_bins = 0
        cdef bint fits = True
        for row in range(n):
            key = keys[row]
            slot = key * 0x9E3779B1U >> (32 - HASH_BITS)
            if hashed_keys[slot] != key:
                while hashed_keys[slot] != key and hashed_keys[slot] != 0:
                    slot = (slot + 1) & ((1 << HASH_BITS) - 1)
                if hashed_keys[slot] == 0:
                    if n_bins == self.bin_limit:
                        fits = False
                        break
                    hashed_keys[slot] = key
                    found[n_bins] = keyed(key, slot)
                    n_bins += 1
            codes[row] = slot
        for i in range(n_bins):
            hashed_keys[<uint32_t> found[i]] = 0
        if not fits:
            return 0

        cdef const uint64_t* bins = sort_keyed(found, found + n_bins, n_bins)
        _refuse_infinity(bins, n_bins)
        for i in range(n_bins):
            self.values[i] = value_of(bins[i] >> 32)
            hashed_codes[<uint32_t> bins[i]] = self.next_code + i
        for row in range(n):
            codes[row] = hashed_codes[codes[row]]
        self.take_lane(index, n_bins, is_missing(bins[n_bins - 1] >> 32))
        if self.n_lanes % LANES == 0:
            self.write_panel(LANES)
        return 1

    cdef void write_panel(self, int n_used) noexcept nogil:
        cdef Py_ssize_t row, lane, n = self.n_rows, stride = self.stride
        cdef uint16_t* panel = self.panel
        cdef uint16_t* codes = self.codes
        # An unused lane counts into a spare bin, so that the histogram loop has a fixed length.
        for lane in range(n_used, LANES):
            for row in range(n):
                codes[lane * stride + row] = self.next_code
            self.next_code, self.n_lanes = self.next_code + 1, self.n_lanes + 1
        for row in range(n):
            for lane in range(LANES):
                panel[row * LANES + lane] = codes[lane * stride + row]
        self.close_panel()

    cdef int sort_column(self, Py_ssize_t index, uint32_t* keys) except -1 nogil:
        cdef Py_ssize_t i, n = self.n_rows
        cdef uint64_t* items = self.items
        cdef int64_t row
        if self.has_order:
            for i in range(n):
                row = self.given_order[i, index]
                if not 0 <= row < n or keys[row] == 0 or (i > 0 and keys[row] < items[i - 1] >> 32):
                    raise ValueError(f"X_idx_sorted is not the argsort of column {index}.")
                items[i] = keyed(keys[row], row)
                keys[row] = 0
        else:
            items = sort_values(keys, NULL, n, items)
        _refuse_infinity(items, n)
        write_entries(items, n, self.orders + self.n_sorted * n)
        self.n_sorted += 1
        return 0


cdef void* _reserve(list owner, size_t n_bytes) except NULL:
    """Like `scratch`, but not zeroed, and aligned to a cache line."""
    block = np.empty(n_bytes + 64, dtype=np.uint8)
    owner.append(block)
    return <void*> ((<size_t> address_of(block) + 63) // 64 * 64)


cdef int _refuse_infinity(const uint64_t* ascending, Py_ssize_t n) except -1 nogil:
    while n > 1 and is_missing(ascending[n - 1] >> 32):
        n -= 1
    if isinf(value_of(ascending[0] >> 32)) or isinf(value_of(ascending[n - 1] >> 32)):
        raise ValueError("Input X contains infinity or a value too large for float32.")
    return 0
