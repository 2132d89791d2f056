from libc.stdint cimport uint64_t


# A node while the tree grows. Its class shares, or its mean, follow it in memory.
cdef struct Node:
    Node* children[2]  # NULL in a leaf
    Node* variant  # the same rows, split as a higher threshold_gain splits them
    double from_threshold_gain
    Py_ssize_t n_rows
    double weight
    double impurity
    uint64_t seed
    Py_ssize_t column
    double threshold
    bint missing_left
    double given_up
    double next_change


cdef inline double* value_of(Node* node) noexcept nogil:
    return <double*> (node + 1)


cdef class NodeStore:
    cdef Node* first
    cdef char* block  # the newest one
    cdef Py_ssize_t n_values, n_nodes, node_size
    cdef double weight_unit
    cdef list blocks, linked

    cdef Node* add(self, const Node* original) except NULL nogil
