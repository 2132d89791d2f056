# The gain of one cut. These are inline because they sit in the innermost loops.
#
# Most cuts are dismissed without a logarithm. With D the excess of a class on the left over its
# fair share, the Gini gain and the fall in squared error are sum(c * D**2) / (left * right weight)
# for some constants c, and chi-squared, which bounds the information gain, has the same form.
# It bounds the Poisson gain too, with exposure for weight.

from libc.math cimport log2
from libc.stdint cimport int64_t

from .common cimport TOLERANCE


cdef struct Judge:
    # The node.
    int64_t weight
    int64_t count
    int64_t* total  # by plane
    int n_present
    int* present  # the planes that enter the gain
    double* share  # total / weight
    double* spread  # the constants c
    double pair_spread  # their sum: with two planes, both have the same D**2
    bint uses_entropy
    bint is_regression  # the second plane is no class
    double event_share  # of the people; 0 unless the criterion is Poisson
    double entropy_term  # the node's own part of an information gain
    const double* n_log_n
    int64_t min_weight
    int64_t min_count
    # The column being scanned.
    int64_t* left
    int64_t* missing
    int64_t* joined  # left and missing
    int64_t missing_weight
    int64_t missing_count
    double floor  # the gain that a cut needs to be of interest
    double bar  # the same for the screen, with room for rounding
    double pair_bar
    # Its best cut so far.
    Py_ssize_t position  # the last bin or entry that goes left; -1 if there is no cut
    bint missing_left
    int64_t left_weight
    double gain
    double* trace  # if set, receives the gain of every cut


cdef inline void set_floor(Judge* judge, double floor) noexcept nogil:
    judge.floor = floor
    judge.bar = floor * (1 - 1e-6) - TOLERANCE
    judge.pair_bar = judge.bar / judge.pair_spread


cdef inline bint pair_may_reach(const Judge* judge, int64_t weight, int64_t second) noexcept nogil:
    """The screen for two planes, given the left side's weight and second plane."""
    cdef double excess = second - judge.share[1] * weight
    return excess * excess > judge.pair_bar * weight * <double> (judge.weight - weight)


cdef inline bint may_reach(const Judge* judge, const int64_t* left, int64_t weight) noexcept nogil:
    """The screen for more planes. With a table of logarithms the gain itself costs no more."""
    cdef double excess, total = 0
    cdef const double* table = judge.n_log_n
    cdef int i, k
    if table != NULL:
        total = judge.entropy_term - table[weight] - table[judge.weight - weight]
        for i in range(judge.n_present):
            k = judge.present[i]
            total += table[left[k]] + table[judge.total[k] - left[k]]
        return total > judge.bar * judge.weight
    for i in range(judge.n_present):
        k = judge.present[i]
        excess = left[k] - judge.share[k] * weight
        total += judge.spread[k] * excess * excess
    return total > judge.bar * weight * <double> (judge.weight - weight)


cdef inline double entropy_term(const Judge* judge, int64_t amount) noexcept nogil:
    if judge.n_log_n != NULL:
        return judge.n_log_n[amount]
    return amount * log2(amount / <double> judge.weight) if amount > 0 else 0


cdef inline double events_term(const Judge* judge, int64_t events, int64_t exposure) noexcept nogil:
    return events * log2(events / (judge.share[1] * exposure))


cdef inline double gain_of(const Judge* judge, const int64_t* left, int64_t weight) noexcept nogil:
    """Both sides enter alike, so a cut and its mirror image have the very same gain."""
    cdef int64_t right_weight = judge.weight - weight
    cdef double total = 0, excess
    cdef int i, k
    if judge.uses_entropy:
        for i in range(judge.n_present):
            k = judge.present[i]
            total += entropy_term(judge, left[k]) + entropy_term(judge, judge.total[k] - left[k])
        total -= entropy_term(judge, weight) + entropy_term(judge, right_weight)
        return (judge.entropy_term + total) / judge.weight
    if weight == 0 or right_weight == 0:
        return 0
    if judge.event_share > 0:
        total = events_term(judge, left[1], weight)
        total += events_term(judge, judge.total[1] - left[1], right_weight)
        return total * judge.event_share / judge.total[1]
    for i in range(judge.n_present):
        k = judge.present[i]
        excess = <double> left[k] * right_weight - <double> (judge.total[k] - left[k]) * weight
        total += judge.spread[k] * excess * excess
    return total / (<double> weight * right_weight * judge.weight * judge.weight)


cdef inline void offer(
    Judge* judge, const int64_t* left, int64_t weight, int64_t count, Py_ssize_t position, bint missing_left
) noexcept nogil:
    """Keep the cut if the leaf limits allow it and it is the best so far."""
    if min(weight, judge.weight - weight) < judge.min_weight:
        return
    if judge.min_count > 1 and min(count, judge.count - count) < judge.min_count:
        return
    if judge.event_share > 0 and (left[1] == 0 or left[1] == judge.total[1]):
        return
    cdef double gain = gain_of(judge, left, weight)
    if gain < TOLERANCE:
        gain = 0
    if judge.trace != NULL:
        judge.trace[2 * position + missing_left] = gain
    elif gain >= judge.floor:
        judge.position, judge.missing_left = position, missing_left
        judge.left_weight, judge.gain = weight, gain
        set_floor(judge, gain + TOLERANCE)
