from libc.stdint cimport uint8_t, uint16_t, uint32_t

from .common cimport Matrix


cdef struct Column:
    const uint16_t* codes  # row r is at codes[r * LANES]; NULL for a sorted column
    const float* values  # the value of each bin, ascending
    Py_ssize_t first_bin  # in a histogram of all coded columns
    Py_ssize_t slot  # among the columns of its kind
    int first_code  # codes count from the first bin of the panel
    int n_bins
    bint has_missing  # in the last bin


cdef struct Panel:
    const uint16_t* codes
    Py_ssize_t first_bin


cdef inline bint fits_a_byte(const Column* column) noexcept nogil:
    return column.codes != NULL and column.n_bins <= 256


cdef class PreparedColumns:
    cdef readonly object X
    cdef readonly Py_ssize_t n_rows, n_columns, n_coded, n_sorted, n_bins
    cdef Matrix matrix
    cdef Column* columns
    cdef Panel* panels
    cdef Py_ssize_t n_panels
    cdef const uint32_t** orders
    cdef const uint8_t* by_column
    cdef list memory

    cdef const uint8_t* codes_by_column(self) except NULL
