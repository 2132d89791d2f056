from libc.stdint cimport int16_t, uint16_t

from .common cimport Matrix


cdef enum:
    ZERO = 16384  # what 0 is stored as; a missing value is -1
    NOT_WHOLE = 32767
    TILE_CELLS = 512


# Of the stored numbers of a panel: at first for each place in a tile, and in the end for each lane.
cdef struct Ranges:
    int16_t low[TILE_CELLS]
    int16_t high[TILE_CELLS]
    int16_t signs[TILE_CELLS]  # negative if a value is missing


cdef int likely_span(const Matrix* X, Py_ssize_t column) noexcept nogil
cdef void store_whole(
    const Matrix* X, const Py_ssize_t* columns, Py_ssize_t n_panels, uint16_t* panels, Ranges* ranges
) noexcept nogil
cdef void shift_codes(
    uint16_t* panel, Py_ssize_t n_rows, const int* shifts, const int* missing_codes, const int* are_kept
) noexcept nogil
