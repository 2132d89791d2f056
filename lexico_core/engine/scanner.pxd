cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from .columns cimport Column, PreparedColumns
from .cuts cimport RowAmount
from .rule cimport Candidate, Cut
from .scoring cimport Judge
from .subsets cimport Partitioner, Subset
from .target cimport Target


cdef enum:
    TOGETHER = 4


@cython.final
cdef class Scanner:
    cdef PreparedColumns prepared
    cdef Target target
    cdef Partitioner partitioner
    cdef Py_ssize_t min_samples_leaf
    cdef double min_weight_leaf
    cdef bint scans_rows  # not only histograms
    cdef Py_ssize_t most_screened  # rows; 0 without a screen
    cdef Judge judge
    cdef const Subset* subset
    cdef RowAmount* amounts
    cdef double* residuals  # NULL unless sorted columns are scanned for numbers without weights
    cdef double* scales
    cdef int64_t* cells  # one column's histogram; all zero between columns
    cdef int64_t* packed_cells  # its occupied bins
    cdef int* packed_bins
    cdef int64_t* counted_ahead  # a histogram that is filled for the drawn columns only
    cdef Py_ssize_t* counted_at  # for each coded column, the value of `n_opened` then
    cdef Py_ssize_t n_opened
    cdef const Column* expected[TOGETHER]
    cdef int n_expected
    cdef uint64_t* items
    cdef uint32_t* entries
    cdef list memory

    cdef int open_node(self, Subset* subset) except -1 nogil
    cdef RowAmount amount_of(self, Py_ssize_t place) noexcept nogil
    cdef void sum_planes(self) noexcept nogil
    cdef void set_up_judge(self) noexcept nogil
    cdef void list_residuals(self) noexcept nogil
    cdef double ceiling(self) noexcept nogil
    cdef bint best_cut(self, const Candidate* candidate, double floor, Cut* cut) noexcept nogil
    cdef void expect(self, Py_ssize_t column) noexcept nogil
    cdef void finish_expecting(self) noexcept nogil
    cdef inline void count_expected(self, int count) noexcept nogil
    cdef void scan_coded(self, const Column* column, Cut* cut) noexcept nogil
    cdef Py_ssize_t pack_bins(self, const Column* column) noexcept nogil
    cdef const uint32_t* sort_here(self, Py_ssize_t column) noexcept nogil
    cdef void scan_entries(self, Py_ssize_t column, const uint32_t* entries, Cut* cut) noexcept nogil
    cdef gain_curve(self, Py_ssize_t column)
