"""Sparse random projections. Each is a function of the node's seed, so none needs to be stored."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, floor, log, log1p

from .common cimport address_of, below, matrix_of, mix, scratch


@cython.final
cdef class Projector:
    """Draws sums of `mean_terms` columns on average, each times plus or minus its entry in `scales`."""

    def __init__(self, scales, double mean_terms):
        self.scales, self.mean_terms = np.array(scales, dtype=np.float64).ravel(), mean_terms
        self.scale = <const double*> address_of(self.scales)
        self.n_columns = len(self.scales)
        cdef double chance = (mean_terms - 1) / max(1, self.n_columns - 1)
        self.log_of_skip = -INFINITY if chance >= 1 else log1p(-chance)

    def __reduce__(self):
        return Projector, (self.scales, self.mean_terms)

    cdef Py_ssize_t draw(self, uint64_t seed, Py_ssize_t candidate, Term* terms) noexcept nogil:
        """One column for certain, so that no row of the matrix is empty, and each other one by chance."""
        cdef uint64_t state = mix(seed + candidate)
        cdef Py_ssize_t first = below(state, self.n_columns), column = first, n = 0
        cdef double offset = 0
        while True:
            terms[n] = Term(column, -self.scale[column] if state & 1 else self.scale[column])
            n += 1
            if not self.log_of_skip < 0:
                return n
            state = mix(state)
            offset += 1 + floor(log(((state >> 11) + 1) / 9007199254740992.0) / self.log_of_skip)
            if offset >= self.n_columns:
                return n
            column = (first + <Py_ssize_t> offset) % self.n_columns

    def terms(self, uint64_t seed, Py_ssize_t candidate):
        """The columns and weights of one row of a node's projection matrix."""
        memory = []
        cdef Term* terms = <Term*> scratch(memory, self.n_columns * sizeof(Term))
        cdef Py_ssize_t i, n = self.draw(seed, candidate, terms)
        return [(terms[i].column, terms[i].weight) for i in range(n)]


def projected(X, terms):
    """Each row's value under these (column, weight) terms, exactly as a tree computes it."""
    cdef Matrix matrix = matrix_of(X)
    memory = []
    cdef Term* packed = <Term*> scratch(memory, len(terms) * sizeof(Term))
    cdef Py_ssize_t i, row, n = len(terms)
    for i, (column, weight) in enumerate(terms):
        if not 0 <= column < matrix.n_columns:
            raise ValueError(f"There is no column {column}.")
        packed[i] = Term(column, weight)
    result = np.empty(matrix.n_rows, dtype=np.float32)
    cdef float[::1] values = result
    with nogil:
        for row in range(matrix.n_rows):
            values[row] = project(&matrix, row, packed, n)
    return result
