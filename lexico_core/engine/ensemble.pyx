"""Send rows down many trees, and add up their leaves.

A block of rows is turned into integer keys once, for all the trees. A step is then one comparison and
one addition, because siblings lie side by side and each column has a copy for either side of its gaps.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, nextafterf
from libc.stdint cimport uint32_t

from .common cimport Matrix, address_of, apart, matrix_of, scratch, value_at
from .sorting cimport is_missing, key_of


cdef enum:
    BLOCK_ROWS = 256
    STRIDE = 272  # between columns, so that they fall into different cache sets
    STEPS = 4  # between looks at which rows have arrived


cdef struct Fork:
    uint32_t threshold  # a key; in a leaf, one that no key exceeds
    uint32_t keys  # where its column starts in a block
    uint32_t left  # a leaf leads to itself
    uint32_t node  # its number in the tree


@cython.final
cdef class PackedTree:
    """Of a `Tree` on single columns, which checks its own arrays when asked for its depth."""

    cdef const Fork* forks
    cdef Py_ssize_t n_features, n_nodes, usual_depth
    cdef list memory

    def __init__(self, tree):
        cdef const Py_ssize_t[:] left = tree.children_left, right = tree.children_right
        cdef const Py_ssize_t[:] feature = tree.feature
        cdef const double[:] thresholds = tree.threshold
        cdef const unsigned char[:] missing_left = tree.missing_go_to_left
        cdef Py_ssize_t place, node, n_placed = 1
        cdef float threshold
        self.n_features, self.n_nodes, self.memory = tree.n_features, left.shape[0], []
        sizes = tree.n_node_samples
        self.usual_depth = min(round(sizes[tree.is_split].sum() / max(1, sizes[0])), tree.max_depth)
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
    cdef Py_ssize_t* depths = <Py_ssize_t*> scratch(memory, n_trees * sizeof(Py_ssize_t))
    for i in range(n_trees):
        tree, own = trees[i], values[i]
        if matrix.n_columns != tree.n_features:
            raise ValueError(f"X has {matrix.n_columns} features, but the tree expects {tree.n_features}.")
        if (own.shape[0], own.shape[1], totals.shape[0]) != (tree.n_nodes, width, matrix.n_rows):
            raise ValueError("Expected a row of values for each node, and of totals for each row of X.")
        forks[i], leaves[i], depths[i] = tree.forks, &own[0, 0], tree.usual_depth
    block = np.empty(2 * matrix.n_columns * STRIDE, dtype=np.uint32)
    cdef uint32_t* keys = <uint32_t*> address_of(block)
    with nogil:
        while first < matrix.n_rows:
            n_rows = min(<Py_ssize_t> BLOCK_ROWS, matrix.n_rows - first)
            _write_keys(matrix, first, n_rows, keys)
            for i in range(n_trees):
                _add_tree(forks[i], leaves[i], keys, n_rows, width, depths[i], &totals[first, 0])
            first += n_rows


cdef void _write_keys(Matrix X, Py_ssize_t first, Py_ssize_t n_rows, uint32_t* keys) noexcept nogil:
    cdef Py_ssize_t column, row
    cdef uint32_t* own
    for column in range(X.n_columns):
        own = keys + 2 * column * STRIDE
        for row in range(n_rows):
            own[row] = key_of(value_at(&X, first + row, column))
        for row in range(n_rows):
            own[STRIDE + row] = 0 if is_missing(own[row]) else own[row]


cdef void _add_tree(
    const Fork* forks, const double* leaves, const uint32_t* keys, Py_ssize_t n_rows, Py_ssize_t width,
    Py_ssize_t usual_depth, double* totals,
) noexcept nogil:
    """All rows take a step before any takes the next, so that their waits for memory overlap."""
    cdef uint32_t travellers[2 * BLOCK_ROWS]  # pairs of a place and a row
    cdef uint32_t places[BLOCK_ROWS]
    cdef uint32_t place, row
    cdef Py_ssize_t i, k, n_left = n_rows, n_before, n_steps = usual_depth
    for i in range(n_rows):
        travellers[2 * i], travellers[2 * i + 1] = 0, i
    while n_left > 0:
        for _ in range(n_steps):
            _step(forks, keys, travellers, n_left)
        n_before, n_left, n_steps = n_left, 0, STEPS
        for i in range(n_before):
            place, row = travellers[2 * i], travellers[2 * i + 1]
            places[row], travellers[2 * n_left], travellers[2 * n_left + 1] = forks[place].node, place, row
            n_left += forks[place].left != place
    for k in range(width):
        for i in range(n_rows):
            totals[i * width + k] += leaves[places[i] * width + k]


cdef apart _step(const Fork* forks, const uint32_t* keys, uint32_t* travellers, Py_ssize_t n) noexcept nogil:
    cdef const Fork* fork
    cdef uint32_t row
    cdef Py_ssize_t i
    for i in range(n):
        fork, row = &forks[travellers[2 * i]], travellers[2 * i + 1]
        travellers[2 * i] = fork.left + (keys[fork.keys + row] > fork.threshold)
