from libc.stdint cimport int64_t, uint8_t, uint32_t

from .common cimport Matrix
from .scoring cimport Judge


cdef struct RowAmount:
    int64_t weight
    int64_t second  # the second plane's part of it; with more than two planes, the row's class


# A column's rows in ascending order, and where to look up what each one adds and is.
cdef struct SortedColumn:
    const uint32_t* entries
    const uint8_t* is_second_class  # if set, used in place of `amounts`
    bint has_class_bits  # then the entries say the same
    const RowAmount* amounts
    Matrix values
    # For numbers without weights: each row less the mean, and for i + 1 rows on one side, the factor that
    # turns the square of their sum into a gain.
    const double* residuals
    const double* scales


# A column's histogram: plane k of bin b is at cells[k * stride + b].
cdef struct BinnedColumn:
    const int64_t* cells
    Py_ssize_t stride
    Py_ssize_t n_bins
    bint has_missing


cdef void scan_bins(Judge* judge, const BinnedColumn* column, int n_planes) noexcept nogil
cdef void scan_sorted(Judge* judge, const SortedColumn* column, int n_planes) noexcept nogil
