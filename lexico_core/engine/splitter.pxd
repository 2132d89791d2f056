from libc.stdint cimport uint64_t

from .rule cimport Cut
from .scanner cimport Scanner
from .subsets cimport Subset
from .target cimport Target


cdef inline uint64_t mix(uint64_t state) noexcept nogil:
    """The SplitMix64 step: the next number of a random sequence."""
    state += 0x9E3779B97F4A7C15ULL
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9ULL
    state = (state ^ state >> 27) * 0x94D049BB133111EBULL
    return state ^ state >> 31


cdef class Splitter:
    cdef Scanner scanner
    cdef Target target
    cdef const double[::1] waves
    cdef Py_ssize_t n_columns, n_candidates, n_cuts, n_drawn
    cdef double min_impurity_decrease
    cdef Cut* cuts
    cdef Py_ssize_t* candidates  # in the order of scanning
    cdef Py_ssize_t* deck  # the columns to draw from; in order between nodes
    cdef Py_ssize_t* swaps
    cdef list memory

    cdef int search(self, Subset* subset, uint64_t seed, bint exhaustive) except -1 nogil
    cdef void draw(self, uint64_t seed, Py_ssize_t count) noexcept nogil
    cdef void scan(self, Py_ssize_t count, double ceiling, bint exhaustive) noexcept nogil
    cdef double worth_of_gain(self, const Subset* subset) noexcept nogil
    cdef int open_rows(self, Subset* subset, rows) except -1
