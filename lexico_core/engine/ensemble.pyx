"""Send rows down many trees, and add up their leaves.

A block of rows is turned into integer keys once, for all the trees. A step is then one comparison and
one addition, because siblings lie side by side and each column has a copy for either side of its gaps.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, nextafterf
from libc.stdint cimport uint32_t

from .common cimport Matrix, address_of, matrix_of, scratch, value_at
from .sorting cimport is_missing, key_of


cdef enum:
    BLOCK_ROWS = 256
    STRIDE = 272  # between columns, so that they fall into different cache sets
    TOGETHER = 16  # rows that descend side by side, so that one's wait for memory hides another's


cdef struct Fork:
    uint32_t threshold  # a key; in a leaf, one that no key exceeds
    uint32_t keys  # where its column starts in a block
    uint32_t left  # a leaf leads to itself
    uint32_t node  # its number in the tree


@cython.final
cdef class PackedTree:
    """Of a `Tree` on single columns, which has checked its own arrays."""

    cdef const Fork* forks
    cdef Py_ssize_t n_features, n_nodes
    cdef list memory

    def __init__(self, tree):
        cdef const Py_ssize_t[:] left = tree.children_left, right = tree.children_right
        cdef const Py_ssize_t[:] feature = tree.feature
        cdef const double[:] thresholds = tree.threshold
        cdef const unsigned char[:] missing_left = tree.missing_go_to_left
        cdef Py_ssize_t place, node, n_placed = 1
        cdef float threshold
        self.n_features, self.n_nodes, self.memory = tree.n_features, left.shape[0], []
        if 2 * self.n_features * STRIDE > 0xFFFFFFFFU:
            raise ValueError("The trees have too many columns.")
        cdef Fork* forks = <Fork*> scratch(self.memory, self.n_nodes * sizeof(Fork))
        for place in range(self.n_nodes):
            node = forks[place].node
            if left[node] < 0:
                forks[place] = Fork(0xFFFFFFFFU, 0, place, node)
                continue
            if not 0 <= feature[node] < self.n_features:
                raise ValueError("Only trees on single columns can be packed.")
            threshold = <float> thresholds[node]
            if threshold > thresholds[node]:
                threshold = nextafterf(threshold, -INFINITY)
            forks[place] = Fork(
                key_of(threshold), (2 * feature[node] + (missing_left[node] != 0)) * STRIDE, n_placed, node
            )
            forks[n_placed].node, forks[n_placed + 1].node = left[node], right[node]
            n_placed += 2
        self.forks = forks


def add_leaves(list trees, list values, X, double[:, ::1] totals):
    """Add to each row of `totals` the `values` of its leaves, in the order of the packed trees."""
    cdef Matrix matrix = matrix_of(X)
    cdef Py_ssize_t i, first = 0, n_rows, n_trees = len(trees), width = totals.shape[1]
    cdef PackedTree tree
    cdef const double[:, ::1] own
    memory = []
    cdef const Fork** forks = <const Fork**> scratch(memory, n_trees * sizeof(void*))
    cdef const double** leaves = <const double**> scratch(memory, n_trees * sizeof(void*))
    for i in range(n_trees):
        tree, own = trees[i], values[i]
        if matrix.n_columns != tree.n_features:
            raise ValueError(f"X has {matrix.n_columns} features, but the tree expects {tree.n_features}.")
        if (own.shape[0], own.shape[1], totals.shape[0]) != (tree.n_nodes, width, matrix.n_rows):
            raise ValueError("Expected a row of values for each node, and of totals for each row of X.")
        forks[i], leaves[i] = tree.forks, &own[0, 0]
    block = np.empty(2 * matrix.n_columns * STRIDE, dtype=np.uint32)
    cdef uint32_t* keys = <uint32_t*> address_of(block)
    with nogil:
        while first < matrix.n_rows:
            n_rows = min(<Py_ssize_t> BLOCK_ROWS, matrix.n_rows - first)
            _write_keys(matrix, first, n_rows, keys)
            for i in range(n_trees):
                _add_tree(forks[i], leaves[i], keys, n_rows, width, &totals[first, 0])
            first += n_rows


cdef void _write_keys(Matrix X, Py_ssize_t first, Py_ssize_t n_rows, uint32_t* keys) noexcept nogil:
    """The last row is repeated to fill its group."""
    cdef Py_ssize_t column, row, n_filled = (n_rows + TOGETHER - 1) // TOGETHER * TOGETHER
    cdef uint32_t* own
    for column in range(X.n_columns):
        own = keys + 2 * column * STRIDE
        for row in range(n_filled):
            own[row] = key_of(value_at(&X, first + min(row, n_rows - 1), column))
        for row in range(n_filled):
            own[STRIDE + row] = 0 if is_missing(own[row]) else own[row]


cdef void _add_tree(
    const Fork* forks, const double* leaves, const uint32_t* keys, Py_ssize_t n_rows, Py_ssize_t width,
    double* totals,
) noexcept nogil:
    cdef size_t places[TOGETHER]
    cdef size_t before, after
    cdef Py_ssize_t first = 0, i, k
    while first < n_rows:
        for i in range(TOGETHER):
            places[i] = 0
        before, after = 1, 0
        while before != after:  # a place only ever grows
            before, after = after, 0
            for i in range(TOGETHER):
                places[i] = _onward(&forks[places[i]], keys + first + i)
                after += places[i]
        for i in range(min(<Py_ssize_t> TOGETHER, n_rows - first)):
            for k in range(width):
                totals[(first + i) * width + k] += leaves[forks[places[i]].node * width + k]
        first += TOGETHER


cdef inline size_t _onward(const Fork* fork, const uint32_t* keys) noexcept nogil:
    return fork.left + (keys[fork.keys] > fork.threshold)
