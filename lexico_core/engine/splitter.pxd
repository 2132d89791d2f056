from libc.stdint cimport uint8_t, uint64_t

from .doubt cimport Doubt
from .projections cimport Projector, Term
from .rule cimport Candidate, Choice, Cut
from .scanner cimport Scanner
from .screen cimport Screen
from .subsets cimport Subset
from .target cimport Target


cdef class Splitter:
    cdef Scanner scanner
    cdef Screen screen  # None where it would not pay
    cdef Target target
    cdef const double[::1] waves
    cdef Py_ssize_t n_columns, n_candidates, n_cuts, n_drawn
    cdef double min_impurity_decrease
    cdef Doubt doubt  # only under the automatic band
    cdef double gamma  # negative unless time is penalised
    cdef Cut* cuts
    cdef Projector projector
    cdef Term* terms
    cdef Candidate* drawn
    cdef uint64_t* sort_space
    cdef Candidate* queue  # the same in the order of scanning
    cdef Py_ssize_t* run_ends  # for each of those, the end of its run of candidates under one floor
    cdef Py_ssize_t* deck  # the columns to draw from; in order between nodes
    cdef Py_ssize_t* swaps
    cdef list memory

    cdef int search(self, Subset* subset, uint64_t seed, bint exhaustive) except -1 nogil
    cdef Choice decide(self, double threshold_gain) noexcept nogil
    cdef void widen(self, const Subset* subset, uint64_t seed) noexcept nogil
    cdef void weigh_all(self, const Subset* subset, uint64_t seed) noexcept nogil
    cdef const uint8_t* sides_of(self, const Subset* subset, uint64_t seed, const Cut* cut) noexcept nogil
    cdef void draw(self, uint64_t seed, Py_ssize_t count) noexcept nogil
    cdef Candidate draw_column(self, uint64_t seed) noexcept nogil
    cdef Candidate draw_projection(self, uint64_t seed) noexcept nogil
    cdef void sort_drawn(self, Py_ssize_t count) noexcept nogil
    cdef void scan(
        self, const Subset* subset, uint64_t seed, Py_ssize_t count, bint exhaustive
    ) noexcept nogil
    cdef void scan_run(
        self, const Subset* subset, uint64_t seed, Py_ssize_t start, Py_ssize_t stop,
        double floor, double ceiling,
    ) noexcept nogil
    cdef void scan_screened(
        self, Py_ssize_t start, Py_ssize_t stop, double floor, double ceiling
    ) noexcept nogil
    cdef void load(self, const Subset* subset, uint64_t seed, Py_ssize_t column) noexcept nogil
    cdef double worth_of_gain(self, const Subset* subset) noexcept nogil
    cdef int open_rows(self, Subset* subset, rows) except -1
