from libc.stdint cimport uint8_t, uint64_t

from .doubt cimport Doubt
from .projections cimport Projector, Term
from .rule cimport Choice, Cut
from .scanner cimport Scanner
from .subsets cimport Subset
from .target cimport Target


cdef struct Candidate:
    Py_ssize_t column  # past the last column: that far down the node's projection matrix
    Py_ssize_t drawn_as  # its place in the draw
    double wave


cdef class Splitter:
    cdef Scanner scanner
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
    cdef const uint64_t* order  # of scanning: the low half of each is an index into `drawn`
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
    cdef void load(self, const Subset* subset, uint64_t seed, Py_ssize_t column) noexcept nogil
    cdef double worth_of_gain(self, const Subset* subset) noexcept nogil
    cdef int open_rows(self, Subset* subset, rows) except -1
