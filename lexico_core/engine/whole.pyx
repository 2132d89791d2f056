"""Code columns of small whole numbers by subtraction, a panel at a time, in loops that vectorise.

Most survey columns are such. Any other needs a hash table or a sort, and takes several times as long.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from .common cimport LANES, MAX_BINS, prefetch, value_at, wide


cdef enum:
    TILE_ROWS = 32
    SAMPLE_ROWS = 64


cdef inline int32_t _stored(float value) noexcept nogil:
    # Adding 1.5 * 2**23 leaves a small whole number in the low bits, without a conversion that can overflow.
    cdef float magic = 12582912, shifted = value + magic
    cdef uint32_t bits
    memcpy(&bits, &shifted, 4)
    bits -= 0x4B400000U - <uint32_t> ZERO
    cdef uint32_t is_whole = 0U - <uint32_t> ((shifted - magic == value) & (bits < <uint32_t> NOT_WHOLE))
    cdef uint32_t is_missing = 0U - <uint32_t> (value != value)
    return <int32_t> ((bits & is_whole) | (<uint32_t> NOT_WHOLE & ~is_whole) | is_missing)


cdef int likely_span(const Matrix* X, Py_ssize_t column) noexcept nogil:
    """How many whole numbers a sample of the column spans; 0 if it has others, or would leave most unused."""
    cdef uint8_t is_seen[MAX_BINS]
    cdef int low = NOT_WHOLE, high = -1, n_seen = 0, stored
    cdef Py_ssize_t i
    memset(is_seen, 0, MAX_BINS)
    for i in range(SAMPLE_ROWS):
        stored = _stored(value_at(X, i * X.n_rows // <Py_ssize_t> SAMPLE_ROWS, column))
        if stored == NOT_WHOLE:
            return 0
        if stored >= 0:
            low, high = min(low, stored), max(high, stored)
            n_seen += not is_seen[stored % <int> MAX_BINS]
            is_seen[stored % <int> MAX_BINS] = True
    return high - low + 1 if 0 <= high - low < 5 * n_seen else 0


cdef void store_whole(
    const Matrix* X, const Py_ssize_t* columns, Py_ssize_t n_panels, uint16_t* panels, Ranges* ranges
) noexcept nogil:
    """Reads X once, from top to bottom. `columns` has one for every lane."""
    cdef Py_ssize_t top = 0, height, panel, i
    cdef int16_t* stored
    cdef Ranges* own
    for panel in range(n_panels):
        for i in range(TILE_CELLS):
            ranges[panel].low[i], ranges[panel].high[i], ranges[panel].signs[i] = NOT_WHOLE, -1, 0
    while top < X.n_rows:
        height = min(TILE_ROWS, X.n_rows - top)
        for panel in range(n_panels):
            stored = <int16_t*> panels + (panel * X.n_rows + top) * LANES
            _store_tile(X, columns + panel * LANES, top, height, stored, &ranges[panel])
        top += height
    for panel in range(n_panels):
        own = &ranges[panel]
        for i in range(TILE_CELLS - LANES - 1, -1, -1):
            own.low[i] = min(own.low[i], own.low[i + LANES])
            own.high[i] = max(own.high[i], own.high[i + LANES])
            own.signs[i] |= own.signs[i + LANES]


cdef wide _store_tile(
    const Matrix* X, const Py_ssize_t* columns, Py_ssize_t top, Py_ssize_t height,
    int16_t* stored, Ranges* ranges,
) noexcept nogil:
    cdef float tile[TILE_CELLS]
    cdef int32_t numbers[TILE_CELLS]
    cdef int16_t value, present
    cdef Py_ssize_t i
    _read_tile(X[0], columns, top, height, tile)
    for i in range(height * LANES):
        numbers[i] = _stored(tile[i])
    for i in range(height * LANES):
        stored[i] = value = <int16_t> numbers[i]
        present = value & 0x7FFF
        ranges.low[i], ranges.high[i] = min(ranges.low[i], present), max(ranges.high[i], value)
        ranges.signs[i] |= value


cdef inline void _read_tile(
    Matrix X, const Py_ssize_t* columns, Py_ssize_t top, Py_ssize_t height, float* tile
) noexcept nogil:
    cdef Py_ssize_t row, lane
    cdef const char* first = X.data + top * X.row_stride + columns[0] * X.column_stride
    cdef Py_ssize_t last = columns[LANES - 1]  # which spare lanes repeat
    cdef bint is_run = last - columns[0] == LANES - 1 and columns[LANES - 2] != last
    if is_run and not X.is_double and X.column_stride == 4:
        for row in range(height):
            prefetch(first + (row + TILE_ROWS) * X.row_stride)
            memcpy(tile + row * LANES, first + row * X.row_stride, LANES * 4)
    elif is_run and X.is_double and X.column_stride == 8:
        for row in range(height):
            for lane in range(LANES):
                tile[row * LANES + lane] = <float> (<const double*> (first + row * X.row_stride))[lane]
    else:
        for lane in range(LANES):
            for row in range(height):
                tile[row * LANES + lane] = value_at(&X, top + row, columns[lane])


cdef void shift_codes(
    uint16_t* panel, Py_ssize_t n_rows, const int* shifts, const int* missing_codes, const int* are_kept
) noexcept nogil:
    """Turn stored numbers into codes. In a lane that is not kept, every row gets the missing code."""
    cdef int16_t shift[TILE_CELLS]
    cdef int16_t missing[TILE_CELLS]
    cdef int16_t dropped[TILE_CELLS]
    cdef int16_t* codes = <int16_t*> panel
    cdef int16_t is_missing
    cdef Py_ssize_t i, start = 0, n = n_rows * LANES
    for i in range(TILE_CELLS):
        shift[i], missing[i], dropped[i] = shifts[i & 15], missing_codes[i & 15], are_kept[i & 15] - 1
    while start < n:
        for i in range(min(<Py_ssize_t> TILE_CELLS, n - start)):
            is_missing = codes[start + i] >> 15 | dropped[i]
            codes[start + i] = ((codes[start + i] + shift[i]) & ~is_missing) | (missing[i] & is_missing)
        start += TILE_CELLS
