"""Put each column into a few bins, for boosting."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t

from .common cimport LANES

MOST_BINS = 255
# Quantiles come from at most this many rows.
cdef Py_ssize_t _MOST_SORTED = 100000


@cython.final
cdef class Bins:
    """Of these rows of X. `edges[column]` ascend, and a value on an edge is in the lower bin.

    `codes` is panels × rows × lanes. A column's missing values are in the bin after its last.
    """

    cdef readonly object codes, edges, has_missing

    def __init__(self, X, rows, int max_bins):
        cdef Py_ssize_t first, lane, n_columns = X.shape[1]
        self.codes = np.zeros((-(-n_columns // <object> LANES), len(rows), LANES), dtype=np.uint8)
        self.edges, self.has_missing = [], []
        for first in range(0, n_columns, LANES):
            strip = X[:, first : first + LANES]
            with np.errstate(over="ignore"):
                strip = np.array((strip if len(rows) == len(X) else strip[rows]).T, np.float32, order="C")
            if np.isinf(strip).any():
                raise ValueError("Input X contains infinity or a value too large for float32.")
            ordered = np.sort(strip[:, :: (len(rows) - 1) // _MOST_SORTED + 1])
            for lane in range(len(strip)):
                self.edges.append(_edges_of(ordered[lane], max_bins))
                codes = self.codes[first // LANES, :, lane]
                self.has_missing.append(_code(strip[lane], self.edges[first + lane], codes))


cdef _edges_of(const float[::1] ordered, int max_bins):
    """Between all distinct values if they are few, and otherwise after about equal numbers of rows."""
    cdef Py_ssize_t i, n = ordered.shape[0], n_edges = 0, n_steps = 0, start = 0
    result = np.empty(max_bins)
    cdef double[::1] edges = result
    while n > 0 and ordered[n - 1] != ordered[n - 1]:
        n -= 1
    for i in range(1, n):
        n_steps += ordered[i] != ordered[i - 1]
    for i in range(1, n):
        if n_edges == max_bins - 1:
            break
        # A value that many rows share uses up only one bin.
        if n_steps < max_bins or (i - start) * (max_bins - n_edges) >= n - start:
            if ordered[i] != ordered[i - 1]:
                edges[n_edges] = <double> ordered[i - 1] / 2 + <double> ordered[i] / 2
                n_edges, start = n_edges + 1, i
    return result[:n_edges]


cdef bint _code(const float[::1] values, const double[::1] edges, uint8_t[:] codes) noexcept:
    """A binary search without branches. Returns whether any value is missing."""
    cdef double padded[256]
    cdef Py_ssize_t row, place, step, half = 1, n_edges = edges.shape[0]
    cdef bint has_missing = False, is_missing
    cdef double value
    for place in range(256):
        padded[place] = edges[place] if place < n_edges else INFINITY
    while 2 * half <= n_edges:
        half *= 2
    with nogil:
        for row in range(values.shape[0]):
            value, place, step = values[row], 0, half
            while step:
                place += step & -<Py_ssize_t> (value > padded[place + step - 1])
                step >>= 1
            is_missing = value != value
            has_missing |= is_missing
            codes[row] = place + is_missing * (n_edges + 1)
    return has_missing
