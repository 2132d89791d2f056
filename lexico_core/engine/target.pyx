"""The outcome and the weights, and their form as integers.

Cuts are scored on sums of 64-bit integers, so that a sum does not depend on row order and a
histogram can be subtracted from its parent's exactly. Each class has a plane of sums. Regression
has two: the second holds weight times target, and the first the weight minus that. In both cases
the planes add up to the weight. Under the Poisson criterion the second holds the events, and the
two add up to the exposure.
"""

import functools

import numpy as np

cimport cython
from libc.math cimport INFINITY, ceil, fabs, frexp, ldexp, log2, sqrt
from libc.string cimport memset

from .common cimport address_of, scratch

CRITERIA = {
    "entropy": ENTROPY,
    "gain_ratio": GAIN_RATIO,
    "gini": GINI,
    "squared_error": SQUARED_ERROR,
    "poisson": POISSON,
}


@cython.final
cdef class Target:
    """`y` holds class numbers below `n_classes`, or numbers under `squared_error`.
    Under `poisson` it has two columns: 1 for an event and else 0, and a positive exposure.

    Rows outside `rows`, and rows of zero weight, take no part.
    """

    def __init__(self, y, criterion, n_classes=1, weights=None, rows=None):
        self.memory = []
        self.criterion, self.criterion_name = CRITERIA[criterion], criterion
        self.outcome, self.given_weights, self.n_rows = y, weights, len(y)
        self.n_values = n_classes
        self.n_planes = max(2, n_classes)
        self.weight_unit, self.has_whole_weights = 1, True
        if weights is None and rows is None:
            self.rows = np.arange(self.n_rows, dtype=np.int32)
            self.total_weight = self.n_rows
        else:
            self.take_weights(np.ones(self.n_rows) if weights is None else weights, rows)

        if self.criterion == POISSON:
            self.take_events(y)
            return
        if self.criterion == SQUARED_ERROR:
            if not np.abs(y).max() <= 1e140:
                raise ValueError("y must be finite and no larger than 1e140.")
            self.y = <const double*> self.keep(y, np.float64)
            return
        if not 0 <= np.min(y) <= np.max(y) < n_classes:
            raise ValueError("Class numbers must be below n_classes and must not be negative.")
        self.labels = <const int32_t*> self.keep(y, np.int32)
        if self.n_planes == 2 and self.weights == NULL:
            self.is_second_class = <const uint8_t*> self.keep(y, np.uint8)
        if self.has_whole_weights and self.criterion != GINI:
            table = _n_log_n(int(self.total_weight))
            self.memory.append(table)
            self.n_log_n = <const double*> address_of(table)

    cdef take_weights(self, weights, rows):
        weights = np.array(weights, dtype=np.float64).reshape(self.n_rows)
        if rows is not None:
            weights[np.bincount(rows, minlength=self.n_rows) == 0] = 0
        result = np.empty(self.n_rows + 1, dtype=np.int32)
        cdef int32_t[::1] used = result
        cdef const double[::1] given = weights
        cdef double total = 0, least = 0, most = 0
        cdef Py_ssize_t row, n_used = 0
        cdef bint are_whole = True
        with nogil:
            for row in range(self.n_rows):
                used[n_used] = row
                n_used += given[row] > 0
                total, least, most = total + given[row], min(least, given[row]), max(most, given[row])
                are_whole &= 0 <= given[row] < 1e15 and given[row] == <int64_t> given[row]
        if not (total < INFINITY and least >= 0):
            raise ValueError("Sample weights must be finite and must not be negative.")
        if n_used == 0:
            raise ValueError("Sample weights must contain at least one non-zero number.")
        self.rows, self.total_weight = result[:n_used], total
        # Larger counts would need too long a table of logarithms.
        self.has_whole_weights = are_whole and total <= 4 * self.n_rows + 1024
        if not self.has_whole_weights:
            # A power of two changes no ratio, and keeps sums and scales far from overflow.
            self.weight_unit = np.ldexp(0.5, np.frexp(most)[1])
            weights = np.maximum(weights / self.weight_unit, 1e-100) * (weights > 0)
            self.total_weight = weights.sum()
        if not (are_whole and most == 1):
            self.weights = <const double*> self.keep(weights, np.float64)

    cdef take_events(self, y):
        cdef const double[:, :] given = y
        if given.shape[1] != 2 or not 1e-100 <= np.min(y[:, 1]) <= np.max(y[:, 1]) <= 1e100:
            raise ValueError("y must hold an event and a positive exposure for each row.")
        cdef Exposed* exposed = <Exposed*> scratch(self.memory, self.n_rows * sizeof(Exposed))
        cdef const int32_t[::1] rows = self.rows
        cdef Py_ssize_t i, row
        cdef double weight
        with nogil:
            for i in range(rows.shape[0]):
                row = rows[i]
                weight = 1 if self.weights == NULL else self.weights[row]
                exposed[row] = Exposed(weight, 0, weight * given[row, 1], 0)
                if given[row, 0] > 0:
                    exposed[row].events, exposed[row].best_fit = weight, -weight * log2(given[row, 1])
        self.exposed = exposed

    cdef const void* keep(self, values, dtype) except NULL:
        copy = np.array(values, dtype=dtype).reshape(len(values))
        self.memory.append(copy)
        return address_of(copy)

    cdef Summary summarise(self, const int32_t* rows, Py_ssize_t n, double* value) noexcept nogil:
        """Describe a node, and write its class shares, its mean or its rate to `value`."""
        if self.criterion == POISSON:
            return _summarise_events(self.exposed, rows, n, value)
        if self.criterion == SQUARED_ERROR:
            return _summarise_numbers(self.y, self.weights, rows, n, value)
        cdef Summary summary = Summary(0, 0, 0, False, 0, 0)
        cdef Py_ssize_t i, k, n_second = 0, n_present = 0
        cdef double first = 0, second = 0, part
        memset(value, 0, self.n_values * sizeof(double))
        if self.is_second_class != NULL:
            for i in range(n):
                n_second += self.is_second_class[rows[i]]
            value[0] = n - n_second
            value[self.n_values - 1] += n_second
        elif self.n_values == 2:  # sums in registers do not wait for memory
            for i in range(n):
                part = self.weights[rows[i]] * self.labels[rows[i]]
                first += self.weights[rows[i]] - part
                second += part
            value[0], value[1] = first, second
        else:
            for i in range(n):
                value[self.labels[rows[i]]] += 1 if self.weights == NULL else self.weights[rows[i]]
        for k in range(self.n_values):
            summary.weight += value[k]
        for k in range(self.n_values):
            if value[k] > 0:
                n_present += 1
                value[k] /= summary.weight
                summary.impurity += value[k] * (1 - value[k] if self.criterion == GINI else -log2(value[k]))
        summary.is_pure = n_present == 1
        return summary

    cdef Scale scale_for(self, const Summary* summary) noexcept nogil:
        """The finest scale at which no sum over the node can overflow."""
        cdef Scale scale = Scale(1, 1, summary.centre)
        if self.criterion == POISSON:
            return Scale(_factor_to_fill(summary.exposure), _factor_to_fill(summary.events), 0)
        if not self.has_whole_weights:
            scale.weight = _factor_to_fill(summary.weight)
        if self.criterion == SQUARED_ERROR:
            scale.y = _factor_to_fill(summary.weight * scale.weight * sqrt(summary.impurity))
        return scale

    cdef bint scale_suits(self, const Scale* scale, const Summary* summary) noexcept nogil:
        """Whether an ancestor's scale still resolves this node, as it may not once an outlier has left."""
        cdef Scale finest = self.scale_for(summary)
        if self.criterion == POISSON:
            return finest.weight <= 65536 * scale.weight and finest.y <= 65536 * scale.y
        if finest.weight > 65536 * scale.weight or finest.weight * finest.y > 65536 * scale.weight * scale.y:
            return False
        return fabs(summary.centre - scale.centre) <= 256 * sqrt(summary.impurity)

    cdef Py_ssize_t list_deposits(
        self, const int32_t* rows, Py_ssize_t n, const Scale* scale, bint counted, Deposit* deposits
    ) noexcept nogil:
        """List what the rows add to a histogram; `counted` adds a last plane that counts them."""
        cdef Py_ssize_t i, n_deposits = n
        cdef int32_t row
        cdef double weight = 1
        cdef int64_t whole = 1, part
        for i in range(n):
            row = rows[i]
            if self.exposed != NULL:
                whole = max(1, <int64_t> (self.exposed[row].exposure * scale.weight))
                part = <int64_t> ceil(self.exposed[row].events * scale.y)
                deposits[i] = Deposit(row, 0, whole - part)
                deposits[n_deposits] = Deposit(row, 1, part)
                n_deposits += part > 0
                continue
            if self.weights != NULL:
                weight = self.weights[row] * scale.weight
                whole = max(1, <int64_t> weight)
            if self.labels != NULL:
                deposits[i] = Deposit(row, self.labels[row], whole)
            else:
                part = <int64_t> (weight * ((self.y[row] - scale.centre) * scale.y))
                deposits[i] = Deposit(row, 0, whole - part)
                deposits[n + i] = Deposit(row, 1, part)
                n_deposits = 2 * n
        if not counted:
            return n_deposits
        for i in range(n):
            deposits[n_deposits + i] = Deposit(rows[i], self.n_planes, 1)
        return n_deposits + n


@functools.lru_cache(maxsize=1)  # the trees of a forest share it
def _n_log_n(most):
    counts = np.arange(most + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


cdef inline double _factor_to_fill(double total) noexcept nogil:
    """The power of two that brings `total` just below 2**59."""
    cdef int exponent
    frexp(total, &exponent)
    return ldexp(1, 59 - exponent)


cdef Summary _summarise_events(
    const Exposed* exposed, const int32_t* rows, Py_ssize_t n, double* rate
) noexcept nogil:
    """The impurity is half the Poisson deviance of a person, in bits."""
    cdef double weight = 0, events = 0, exposure = 0, best_fit = 0
    cdef Py_ssize_t i, n_events = 0
    for i in range(n):
        weight += exposed[rows[i]].weight
        events += exposed[rows[i]].events
        exposure += exposed[rows[i]].exposure
        best_fit += exposed[rows[i]].best_fit
        n_events += exposed[rows[i]].events > 0
    rate[0] = events / exposure
    cdef double impurity = max(0, best_fit - events * log2(rate[0])) / weight if n_events else 0
    # Each side of a split needs an event.
    return Summary(weight, impurity, 0, n_events < 2 or impurity < 1e-13, events, exposure)


cdef Summary _summarise_numbers(
    const double* y, const double* weights, const int32_t* rows, Py_ssize_t n, double* mean
) noexcept nogil:
    # Two passes, measured from a target of the node: a large mean costs no precision, and equal
    # targets have a variance of exactly zero.
    cdef Summary summary = Summary(0, 0, 0, False, 0, 0)
    cdef double origin = y[rows[0]], offset = 0, weight = 1, distance, nearest = INFINITY
    cdef Py_ssize_t i
    for i in range(n):
        if weights != NULL:
            weight = weights[rows[i]]
        summary.weight += weight
        offset += weight * (y[rows[i]] - origin)
    offset /= summary.weight
    for i in range(n):
        if weights != NULL:
            weight = weights[rows[i]]
        distance = fabs(y[rows[i]] - origin - offset)
        summary.impurity += weight * distance * distance
        if distance < nearest:
            nearest, summary.centre = distance, y[rows[i]]
    summary.impurity /= summary.weight
    summary.is_pure = summary.impurity < 1e-280
    mean[0] = origin + offset
    return summary
