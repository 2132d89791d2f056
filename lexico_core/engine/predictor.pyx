"""Send rows down a tree."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, fabsf, nextafterf
from libc.stdint cimport int32_t

from .common cimport Matrix, matrix_of, scratch, value_at
from .projections cimport Term, project


cdef enum:
    # Rows that descend side by side, so that one's wait for memory hides another's.
    BATCH = 8


cdef struct Step:
    float threshold
    int32_t column
    int32_t n_terms  # of a projection; 0 where the split is on one column
    int32_t onward[3]  # left, right, missing; a leaf leads to itself


cdef struct Route:
    const Step* steps
    const Term* terms  # `width` for each node
    Py_ssize_t width


@cython.final
cdef class Predictor:
    """A checked, private copy of a tree's splits. Damaged arrays are refused here."""

    cdef Route route
    cdef Py_ssize_t n_features, n_nodes
    cdef list memory
    cdef readonly object depths, parents

    def __init__(self, tree):
        """The arrays of `tree` have equal lengths."""
        cdef const Py_ssize_t[:] left = tree.children_left, right = tree.children_right
        cdef const Py_ssize_t[:] feature = tree.feature
        cdef const double[:] threshold = tree.threshold
        cdef const unsigned char[:] missing_left = tree.missing_go_to_left
        cdef const Py_ssize_t[:, :] term_columns = tree.term_columns
        cdef const double[:, :] term_weights = tree.term_weights
        cdef Py_ssize_t n = left.shape[0], width = term_columns.shape[1], node, i
        self.n_features, self.n_nodes, self.memory = tree.n_features, n, []
        if n == 0 or self.n_features < 1 or term_weights.shape[1] != width:
            raise ValueError("The tree is damaged: its arrays are empty or differ in shape.")
        cdef Step* steps = <Step*> scratch(self.memory, n * sizeof(Step))
        cdef Term* terms = <Term*> scratch(self.memory, n * width * sizeof(Term))
        cdef Step* step
        self.route = Route(steps, terms, width)
        self.depths, self.parents = np.zeros(n, dtype=np.intp), np.full(n, -1, dtype=np.intp)
        cdef Py_ssize_t[::1] depths = self.depths, parents = self.parents
        for node in range(n):
            step = &steps[node]
            if node > 0 and parents[node] < 0:
                raise ValueError(f"The tree is damaged: node {node} has no parent.")
            if left[node] == right[node] == -1:
                step.onward[0] = step.onward[1] = step.onward[2] = node
                continue
            for i in range(width):
                if 0 <= term_columns[node, i] < self.n_features:
                    terms[node * width + step.n_terms] = Term(term_columns[node, i], term_weights[node, i])
                    step.n_terms += 1
            if not (
                node < left[node] < right[node] < n
                and parents[left[node]] == parents[right[node]] == -1
                and (step.n_terms > 0 or 0 <= feature[node] < self.n_features)
            ):
                raise ValueError(f"The tree is damaged at node {node}.")
            parents[left[node]] = parents[right[node]] = node
            depths[left[node]] = depths[right[node]] = depths[node] + 1
            step.column, step.threshold = feature[node], <float> threshold[node]
            # The largest float32 that is not above the threshold divides float32 values as it does.
            if step.threshold > threshold[node]:
                step.threshold = nextafterf(step.threshold, -INFINITY)
            step.onward[0], step.onward[1] = left[node], right[node]
            step.onward[2] = left[node] if missing_left[node] else right[node]

    def sum_upwards(self, double[:, ::1] totals):
        """Add each node's row of `totals` to those of all its ancestors."""
        cdef Py_ssize_t node, k
        cdef const Step* step
        if totals.shape[0] != self.n_nodes:
            raise ValueError("Expected one row for each node.")
        for node in range(self.n_nodes - 1, -1, -1):
            step = &self.route.steps[node]
            for k in range(totals.shape[1] if step.onward[0] != node else 0):
                totals[node, k] += totals[step.onward[0], k] + totals[step.onward[1], k]

    def apply(self, X, const Py_ssize_t[::1] rows=None):
        """The leaf of each row, or of those in `rows`."""
        cdef Matrix matrix = matrix_of(X)
        if matrix.n_columns != self.n_features:
            raise ValueError(f"X has {matrix.n_columns} features, but the tree expects {self.n_features}.")
        cdef Py_ssize_t n = matrix.n_rows if rows is None else rows.shape[0]
        result = np.zeros(n, dtype=np.intp)
        cdef Py_ssize_t[::1] leaves = result
        cdef Py_ssize_t batch[BATCH]
        cdef Py_ssize_t first = 0, i, count
        cdef Route route = self.route
        cdef bint takes_all = rows is None
        with nogil:
            while first < n:
                count = min(<Py_ssize_t> BATCH, n - first)
                for i in range(count):
                    batch[i] = first + i if takes_all else rows[first + i]
                    if not 0 <= batch[i] < matrix.n_rows:
                        raise IndexError("X has no such row.")
                if count == BATCH and route.width == 0:
                    _descend(Route(route.steps, NULL, 0), matrix, batch, BATCH, &leaves[first])
                else:
                    _descend(route, matrix, batch, count, &leaves[first])
                first += BATCH
        return result


cdef inline void _descend(
    Route route, Matrix X, const Py_ssize_t* rows, int count, Py_ssize_t* nodes
) noexcept nogil:
    cdef const Step* step
    cdef float value
    cdef Py_ssize_t moved = 1, onward
    cdef int i
    while moved:
        moved = 0
        for i in range(count):
            step = &route.steps[nodes[i]]
            if route.width > 0 and step.n_terms > 0:
                value = project(&X, rows[i], route.terms + nodes[i] * route.width, step.n_terms)
            else:
                value = value_at(&X, rows[i], step.column)
            onward = step.onward[(value > step.threshold) + 2 * (value != value)]
            moved |= onward ^ nodes[i]
            nodes[i] = onward


def has_infinity(X):
    """Whether any value of X is infinite as a float32."""
    cdef Matrix matrix = matrix_of(X.T if X.strides[0] < X.strides[1] else X)
    cdef Py_ssize_t row, column
    cdef const float* values
    cdef int found = 0
    with nogil:
        for row in range(matrix.n_rows):
            if matrix.column_stride == 4 and not matrix.is_double:  # the usual case, which vectorises
                values = <const float*> (matrix.data + row * matrix.row_stride)
                for column in range(matrix.n_columns):
                    found |= fabsf(values[column]) == INFINITY
            else:
                for column in range(matrix.n_columns):
                    found |= fabsf(value_at(&matrix, row, column)) == INFINITY
    return found != 0
