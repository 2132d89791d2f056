"""Concordance of risks with times to an event, in n log n steps."""

import numpy as np


def concordance(event, time, risk, weights=None):
    """Of the pairs in which one person is known to have had the event first, the share in which that
    person has the higher risk. Equal risks count half. `weights` weigh a pair by its first person.

    It is NaN without any such pair. An event comes before a censoring at the same time.
    """
    event = np.asarray(event, dtype=bool)
    if not len(event) == len(time) == len(risk):
        raise ValueError("Each person needs an event, a time and a risk.")
    order = np.lexsort((~event, time))
    cdef const Py_ssize_t[::1] ranks = np.unique(risk, return_inverse=True)[1][order].astype(np.intp)
    cdef const double[::1] times = np.asarray(time, dtype=np.float64)[order]
    cdef const unsigned char[::1] events = event[order].view(np.uint8)
    cdef const double[::1] weight = (np.ones(len(event)) if weights is None else weights)[order]
    cdef Py_ssize_t n = len(event), entered = n, i, place
    cdef Py_ssize_t[::1] later = np.zeros(n + 1, dtype=np.intp)  # a Fenwick tree over the ranks
    cdef double agreeing = 0, pairs = 0
    with nogil:
        for i in range(n - 1, -1, -1):
            if not events[i]:
                continue
            while times[entered - 1] > times[i] or not events[entered - 1]:
                entered -= 1
                place = ranks[entered] + 1
                while place <= n:
                    later[place] += 1
                    place += place & -place
            agreeing += weight[i] * (_below(&later[0], ranks[i]) + _below(&later[0], ranks[i] + 1)) / 2
            pairs += weight[i] * (n - entered)
    return agreeing / pairs if pairs > 0 else np.nan


cdef inline Py_ssize_t _below(const Py_ssize_t* counts, Py_ssize_t rank) noexcept nogil:
    cdef Py_ssize_t total = 0
    while rank > 0:
        total += counts[rank]
        rank &= rank - 1
    return total
