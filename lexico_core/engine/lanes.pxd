from libc.stdint cimport int16_t

from .common cimport LANES


cdef enum:
    SMALL_NODE = 128  # rows
    MOST_CLASSES = 12
    ABSENT = 32767  # the place of a missing value
    CELLS = SMALL_NODE * LANES


# What some rows add to one sum, in numbers small enough for sixteen sums to share a vector.
cdef struct Plane:
    int n
    int total
    int16_t rows[SMALL_NODE + 1]  # -1 ends them: GCC fails to vectorise inside a counted loop
    int16_t amounts[SMALL_NODE]


# A small node. With classes there is a plane for each; otherwise one of weights and one of excesses.
cdef struct Sketch:
    Plane planes[MOST_CLASSES]
    Plane counts
    int n_planes
    bint uses_entropy
    int weight
    int min_weight
    int min_count
    float rounding  # of a sum of excesses, at most
    float base  # a cut gains at most base + factor * its terms
    float factor


# Columns side by side. Each row has a place in each column's order, and goes left if that is at most the cut.
cdef struct Lanes:
    const int16_t* places
    int16_t cuts[CELLS + 4 * LANES]  # they are read four at a time
    int n_cuts
    bint has_missing  # then the last cut has every other row on its left


cdef void bound_gains(const Sketch* node, const Lanes* lanes, float* bounds) noexcept nogil
