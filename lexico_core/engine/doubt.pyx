"""The automatic band: the standard error of a cut's shortfall from the top score.

A score is a weighted mean of what each person gains by the split: in log-likelihood, or under Gini and
for numbers in squared error. So a shortfall is a mean of paired differences.
"""

cimport cython
from libc.math cimport INFINITY, M_LN2, log, log2, sqrt
from libc.string cimport memset

from .common cimport scratch
from .target cimport ENTROPY, GINI, POISSON, SQUARED_ERROR, Exposed


@cython.final
cdef class Doubt:
    def __init__(self, Target target):
        self.target, self.memory = target, []
        self.top = <double*> scratch(self.memory, 2 * target.n_rows * sizeof(double))
        self.own = self.top + target.n_rows
        self.by_side = <double*> scratch(self.memory, 4 * target.n_planes * sizeof(double))

    cdef void take_top(
        self, const int32_t* rows, Py_ssize_t n, const Cut* top, const uint8_t* goes_right
    ) noexcept nogil:
        self.rows, self.n = rows, n
        self.share_out(top, goes_right, self.top)
        cdef double weight = 1, total = 0, squares = 0, heaviest = 0
        cdef Py_ssize_t i
        for i in range(n):
            if self.target.weights != NULL:
                weight = self.target.weights[rows[i]]
            total, heaviest = total + weight, max(heaviest, weight)
            squares += weight * self.top[i] * self.top[i]
        self.top_spread = sqrt(squares / total)
        self.narrowing = sqrt((1 if self.target.has_whole_weights else heaviest) / total) * (1 + 1e-9)

    cdef double most_error(self, const Cut* cut) noexcept nogil:
        """A bound that needs no look at the rows. The spread of a difference is at most the sum of two."""
        cdef double squares = INFINITY, odds = cut.left_share / (1 - cut.left_share)
        if self.target.criterion == ENTROPY:  # r ln(r)² <= (2 + ln(R)) (r ln(r) - r + 1) for r up to R
            squares = (2 - log(self.rarest)) * cut.gain / M_LN2
        elif self.target.criterion == GINI:  # a part is at most 2 √2 times the shift in the shares
            squares = 8 * cut.gain
        elif self.target.criterion == SQUARED_ERROR:  # one side may hold all the node's variance
            squares = 4 * cut.gain * (odds + 1 / odds)
        return (self.top_spread + sqrt(squares)) * self.narrowing

    cdef double standard_error(self, const Cut* cut, const uint8_t* goes_right) noexcept nogil:
        """Small whole weights stand for repeated rows. Any others are survey weights."""
        cdef const double* weights = self.target.weights
        cdef double weight = 1, total = 0, mean = 0, squares = 0, gap
        cdef bint are_repeats = self.target.has_whole_weights
        cdef Py_ssize_t i
        self.share_out(cut, goes_right, self.own)
        for i in range(self.n):
            if weights != NULL:
                weight = weights[self.rows[i]]
            gap = self.top[i] - self.own[i]
            total += weight
            mean += weight * gap
            squares += weight * gap * gap
        mean /= total
        if are_repeats:
            return sqrt(max(0, squares - total * mean * mean)) / total
        squares = 0
        for i in range(self.n):
            gap = weights[self.rows[i]] * (self.top[i] - self.own[i] - mean)
            squares += gap * gap
        return sqrt(squares) / total

    cdef void share_out(self, const Cut* cut, const uint8_t* goes_right, double* parts) noexcept nogil:
        """Each person's part, in the unit of the cut's score."""
        cdef double gain
        cdef Py_ssize_t i
        if self.target.criterion == POISSON:
            gain = self.of_events(goes_right, parts)
        elif self.target.criterion == SQUARED_ERROR:
            gain = self.of_numbers(goes_right, parts)
        else:
            gain = self.of_classes(goes_right, parts)
        if gain > 0 and not 0.999999999 < cut.score / gain < 1.000000001:
            gain = cut.score / gain
            for i in range(self.n):
                parts[i] *= gain

    cdef double of_classes(self, const uint8_t* goes_right, double* parts) noexcept nogil:
        """This and the next two return the weighted mean of the parts."""
        cdef const int32_t* labels = self.target.labels
        cdef const double* weights = self.target.weights
        cdef const int32_t* rows = self.rows
        cdef Py_ssize_t i, side, k, n_classes = self.target.n_planes
        cdef double* counts = self.by_side
        cdef double* table = counts + 2 * n_classes
        cdef double[2] sizes = [0, 0]
        cdef double before, after, purity, gain = 0
        memset(counts, 0, 2 * n_classes * sizeof(double))
        for i in range(self.n):
            counts[2 * labels[rows[i]] + goes_right[rows[i]]] += 1 if weights == NULL else weights[rows[i]]
        for k in range(2 * n_classes):
            sizes[k & 1] += counts[k]
        self.rarest = 1
        for side in range(2):
            purity = 0
            for k in range(n_classes):
                before = (counts[2 * k] + counts[2 * k + 1]) / (sizes[0] + sizes[1])
                self.rarest = min(self.rarest, before) if before > 0 else self.rarest
                after = counts[2 * k + side] / sizes[side]
                purity += after * after - before * before
                if self.target.criterion == GINI:
                    table[2 * k + side] = 2 * (after - before)
                else:
                    table[2 * k + side] = log2(after / before) if after > 0 else 0
            for k in range(n_classes):
                table[2 * k + side] -= purity if self.target.criterion == GINI else 0
                gain += counts[2 * k + side] * table[2 * k + side]
        for i in range(self.n):
            parts[i] = table[2 * labels[rows[i]] + goes_right[rows[i]]]
        return gain / (sizes[0] + sizes[1])

    cdef double of_numbers(self, const uint8_t* goes_right, double* parts) noexcept nogil:
        cdef const double* weights = self.target.weights
        cdef const double* y = self.target.y
        cdef double origin = y[self.rows[0]], weight = 1, size = 0, total = 0, right_size = 0, right_total = 0
        cdef double shifts[2]
        cdef double shift
        cdef Py_ssize_t i, row
        for i in range(self.n):
            row = self.rows[i]
            if weights != NULL:
                weight = weights[row]
            parts[i] = y[row] - origin
            size, total = size + weight, total + weight * parts[i]
            right_size += weight * goes_right[row]
            right_total += weight * goes_right[row] * parts[i]
        cdef double mean = total / size
        shifts[0] = (total - right_total) / max(size - right_size, 1e-300) - mean
        shifts[1] = right_total / right_size - mean
        for i in range(self.n):
            shift = shifts[goes_right[self.rows[i]]]
            parts[i] = shift * (2 * (parts[i] - mean) - shift)
        return -shifts[0] * shifts[1]

    cdef double of_events(self, const uint8_t* goes_right, double* parts) noexcept nogil:
        cdef const Exposed* person
        cdef double[2] events = [0, 0]
        cdef double[2] exposure = [0, 0]
        cdef double for_an_event[2]
        cdef double for_exposure[2]
        cdef double size = 0, rate
        cdef Py_ssize_t i, side
        for i in range(self.n):
            person, side = &self.target.exposed[self.rows[i]], goes_right[self.rows[i]]
            events[side] += person.events
            exposure[side] += person.exposure
            size += person.weight
        rate = (events[0] + events[1]) / (exposure[0] + exposure[1])
        for side in range(2):
            for_an_event[side] = log2(events[side] / exposure[side] / rate)
            for_exposure[side] = (rate - events[side] / exposure[side]) / M_LN2
        for i in range(self.n):
            person, side = &self.target.exposed[self.rows[i]], goes_right[self.rows[i]]
            parts[i] = person.events * for_an_event[side] + person.exposure * for_exposure[side]
            parts[i] /= person.weight
        return (events[0] * for_an_event[0] + events[1] * for_an_event[1]) / size
