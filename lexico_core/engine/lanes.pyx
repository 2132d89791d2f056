"""Bound the gains of sixteen columns at once, in loops without branches that vectorise.

Every row is compared with every cut. That is quadratic, but in a small node far quicker than sorting.
"""

from libc.math cimport fabsf
from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

from .common cimport wide


cdef enum:
    TOGETHER = 4  # cuts whose sums stay in registers
    ROOM = (2 * SMALL_NODE + 2 + TOGETHER) * LANES  # each cut, with the missing values on either side


cdef void bound_gains(const Sketch* node, const Lanes* lanes, float* bounds) noexcept nogil:
    """For each lane, a gain that none of its allowed cuts exceeds."""
    _bound_gains(node, lanes, bounds)


cdef wide _bound_gains(const Sketch* node, const Lanes* lanes, float* bounds) noexcept nogil:
    cdef int16_t weights[ROOM]
    cdef int16_t sums[ROOM]
    cdef float terms[ROOM]
    cdef int32_t gains[ROOM]
    cdef Py_ssize_t i, half, n = (lanes.n_cuts << lanes.has_missing) * LANES
    cdef int k, total, weight = node.weight, least, is_allowed
    cdef float excess, base = node.base, factor = node.factor, rounding = node.rounding
    if node.uses_entropy:
        memset(weights, 0, n * sizeof(int16_t))
        memset(terms, 0, n * sizeof(float))
        for k in range(node.n_planes):
            total = node.planes[k].total
            _sum_left(&node.planes[k], lanes, sums)
            for i in range(n):
                weights[i] += sums[i]
                terms[i] += _n_log_n(sums[i]) + _n_log_n(total - sums[i])
        for i in range(n):
            terms[i] -= _n_log_n(weights[i]) + _n_log_n(weight - weights[i])
    else:
        _sum_left(&node.planes[0], lanes, weights)
        _sum_left(&node.planes[1], lanes, sums)
        for i in range(n):
            excess = fabsf(sums[i]) + rounding
            terms[i] = excess * excess / <float> max(1, weights[i] * (weight - weights[i]))

    if node.min_count > 1:
        total, least = node.counts.total, node.min_count
        _sum_left(&node.counts, lanes, sums)
        for i in range(n):
            weights[i] *= min(sums[i], total - sums[i]) >= least
    # Floats that are not negative sort as their bits do, and the maximum of integers vectorises.
    least = node.min_weight
    for i in range(n):
        is_allowed = (weights[i] >= least) & (weight - weights[i] >= least)
        gains[i] = _bits_of(base + factor * terms[i]) & -is_allowed
    while n > LANES:  # fold the cuts onto the first half of them
        half = n // (2 * LANES) * LANES
        for i in range(half):
            gains[i] = max(gains[i], gains[n - half + i])
        n -= half
    memcpy(bounds, gains, LANES * sizeof(float))


cdef wide _sum_left(const Plane* plane, const Lanes* lanes, int16_t* sums) noexcept nogil:
    """The plane's sum on the left of each cut; then, if there are gaps, again with those on the left."""
    cdef int16_t own[TOGETHER][LANES]
    cdef const int16_t* places
    cdef const int16_t* cuts
    cdef int16_t amount, place
    cdef Py_ssize_t block, i, k, lane, n = lanes.n_cuts * LANES
    for block in range((lanes.n_cuts + TOGETHER - 1) // TOGETHER):
        cuts = lanes.cuts + block * TOGETHER * LANES
        for lane in range(LANES):
            for k in range(TOGETHER):
                own[k][lane] = plane.total
        i = 0
        while plane.rows[i] >= 0:
            places, amount = lanes.places + plane.rows[i] * LANES, plane.amounts[i]
            for lane in range(LANES):
                place = places[lane]
                for k in range(TOGETHER):
                    own[k][lane] -= amount & -<int16_t> (place > cuts[k * LANES + lane])
            i += 1
        for lane in range(LANES):
            for k in range(TOGETHER):
                sums[(block * TOGETHER + k) * LANES + lane] = own[k][lane]
    if lanes.has_missing:
        for lane in range(LANES):
            own[0][lane] = plane.total - sums[n - LANES + lane]
        for i in range(lanes.n_cuts):
            for lane in range(LANES):
                sums[n + i * LANES + lane] = sums[i * LANES + lane] + own[0][lane]


cdef inline int32_t _bits_of(float value) noexcept nogil:
    cdef int32_t bits
    memcpy(&bits, &value, 4)
    return bits


cdef inline float _n_log_n(int32_t count) noexcept nogil:
    """In bits. The logarithm is the exponent plus a cubic in the mantissa, and is right to 0.00064."""
    cdef float number = count, mantissa
    cdef int32_t bits = _bits_of(number), fraction = bits & 0x7FFFFF | 0x3F800000
    cdef float a = 0.15824871, b = -1.05187502, c = 3.04788415, d = -129.15362071
    memcpy(&mantissa, &fraction, 4)
    return number * (((a * mantissa + b) * mantissa + c) * mantissa + (<float> (bits >> 23) + d))
