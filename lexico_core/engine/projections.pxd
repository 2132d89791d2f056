from libc.float cimport FLT_MAX
from libc.stdint cimport uint64_t

from .common cimport Matrix, exact_value_at


cdef struct Term:
    Py_ssize_t column
    double weight


cdef inline float project(const Matrix* X, Py_ssize_t row, const Term* terms, Py_ssize_t n) noexcept nogil:
    """Summed in double precision, so that 5.1 - 4.3 and 5.2 - 4.4 are one float32. Missing if a term is."""
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(n):
        total += terms[i].weight * exact_value_at(X, row, terms[i].column)
    return FLT_MAX if total > FLT_MAX else -FLT_MAX if total < -FLT_MAX else <float> total


cdef class Projector:
    cdef readonly object scales
    cdef readonly double mean_terms
    cdef const double* scale
    cdef Py_ssize_t n_columns
    cdef double log_of_skip

    cdef Py_ssize_t draw(self, uint64_t seed, Py_ssize_t candidate, Term* terms) noexcept nogil
