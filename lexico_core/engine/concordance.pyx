"""Concordance of risks with times to an event, in n log n steps."""

import numpy as np


def concordance(event, time, risk, weights=None, first_weights=1.0):
    """Of the pairs in which one person is known to have had the event first, the share in which that
    person has the higher risk. Equal risks count half.
    A pair weighs as much as the product of its `weights` and its first person's `first_weights`.

    It is NaN without any such pair. An event comes before a censoring at the same time.
    """
    event = np.asarray(event, dtype=bool)
    if not len(event) == len(time) == len(risk):
        raise ValueError("Each person needs an event, a time and a risk.")
    order = np.lexsort((~event, time))
    cdef const Py_ssize_t[::1] ranks = np.unique(risk, return_inverse=True)[1][order].astype(np.intp)
    cdef const double[::1] times = np.asarray(time, dtype=np.float64)[order]
    cdef const unsigned char[::1] events = event[order].view(np.uint8)
    weights = np.ones(len(event)) if weights is None else weights
    cdef const double[::1] weight = weights[order], first = (weights * first_weights)[order]
    cdef Py_ssize_t n = len(event), entered = n, i, place
    cdef double[::1] later = np.zeros(n + 1)  # a Fenwick tree over the ranks
    cdef double agreeing = 0, pairs = 0
    with nogil:
        for i in range(n - 1, -1, -1):
            if not events[i]:
                continue
            while times[entered - 1] > times[i] or not events[entered - 1]:
                entered -= 1
                place = ranks[entered] + 1
                while place <= n:
                    later[place] += weight[entered]
                    place += place & -place
            agreeing += first[i] * (_below(&later[0], ranks[i]) + _below(&later[0], ranks[i] + 1)) / 2
            pairs += first[i] * _below(&later[0], n)
    return agreeing / pairs if pairs > 0 else np.nan


cdef inline double _below(const double* counts, Py_ssize_t rank) noexcept nogil:
    cdef double total = 0
    while rank > 0:
        total += counts[rank]
        rank &= rank - 1
    return total
