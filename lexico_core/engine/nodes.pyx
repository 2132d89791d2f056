"""Hold grown nodes, and write them out as the arrays of a tree."""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from .common cimport TOLERANCE, address_of, scratch


cdef enum:
    BLOCK = 256  # nodes to an allocation


cdef struct Visit:
    Node* node
    Py_ssize_t parent
    int side


@cython.final
cdef class NodeStore:
    """The nodes of the trees for a range of threshold_gain, which share all that they have in common."""

    def __init__(self, Py_ssize_t n_values, double weight_unit):
        self.n_values, self.weight_unit, self.linked = n_values, weight_unit, []
        self.blocks, self.node_size = [], sizeof(Node) + n_values * sizeof(double)

    cdef Node* add(self, const Node* original) except NULL nogil:
        """A new leaf, or a copy of `original`."""
        if self.n_nodes % BLOCK == 0:
            with gil:
                self.block = <char*> scratch(self.blocks, BLOCK * self.node_size)
        cdef Node* node = <Node*> (self.block + self.n_nodes % BLOCK * self.node_size)
        if original == NULL:
            node.next_change = INFINITY
        else:
            memcpy(node, original, self.node_size)
        if self.first == NULL:
            self.first = node
        self.n_nodes += 1
        return node

    def link(self, NodeStore other):
        """Keep alive a store in which another thread grew parts of this tree."""
        self.linked.append(other)

    def variant_starts(self):
        """The values of threshold_gain at which some node changes its split, in no order."""
        cdef Node* node
        cdef NodeStore store
        cdef Py_ssize_t i
        starts = []
        for store in [self, *self.linked]:
            for i in range(store.n_nodes):
                node = <Node*> (<char*> address_of(store.blocks[i // BLOCK]) + i % BLOCK * store.node_size)
                if node.variant != NULL:
                    starts.append(node.variant.from_threshold_gain)
        return starts

    def arrays(self, double threshold_gain):
        """The tree for one threshold_gain, with its nodes in depth-first order."""
        cdef NodeStore store
        cdef Py_ssize_t capacity = self.n_nodes, n_waiting = 1, n = 0, i
        for store in self.linked:
            capacity += store.n_nodes
        memory = []
        cdef Visit* waiting = <Visit*> scratch(memory, (capacity + 1) * sizeof(Visit))
        cdef Visit* visits = <Visit*> scratch(memory, capacity * sizeof(Visit))
        cdef Node* node
        cdef double reach = threshold_gain + TOLERANCE
        waiting[0] = Visit(self.first, -1, 0)
        with nogil:
            while n_waiting:
                n_waiting -= 1
                visits[n] = waiting[n_waiting]
                node = visits[n].node
                while node.variant != NULL and node.variant.from_threshold_gain <= reach:
                    node = node.variant
                visits[n].node = node
                if node.children[0] != NULL:
                    waiting[n_waiting] = Visit(node.children[1], n, 1)
                    waiting[n_waiting + 1] = Visit(node.children[0], n, 0)
                    n_waiting += 2
                n += 1

        integers, numbers = np.full((4, n), -1, dtype=np.intp), np.empty((5, n))
        sides, seeds = np.zeros(n, dtype=np.uint8), np.empty(n, dtype=np.uint64)
        values = np.empty((n, 1, self.n_values))
        cdef Py_ssize_t[:, ::1] whole = integers
        cdef double[:, ::1] real = numbers
        cdef unsigned char[::1] missing_left = sides
        cdef uint64_t[::1] seed = seeds
        cdef double[:, :, ::1] value = values
        with nogil:
            for i in range(n):
                node = visits[i].node
                if i > 0:
                    whole[visits[i].side, visits[i].parent] = i
                whole[2, i], real[0, i] = -2, -2
                if node.children[0] != NULL:
                    whole[2, i], real[0, i] = node.column, node.threshold
                    missing_left[i] = node.missing_left
                whole[3, i], seed[i] = node.n_rows, node.seed
                real[1, i], real[2, i] = node.impurity, node.weight * self.weight_unit
                real[3, i], real[4, i] = node.given_up, node.next_change
                memcpy(&value[i, 0, 0], value_of(node), self.n_values * sizeof(double))
        return dict(
            children_left=integers[0], children_right=integers[1], feature=integers[2],
            n_node_samples=integers[3], threshold=numbers[0], impurity=numbers[1],
            weighted_n_node_samples=numbers[2], gain_given_up=numbers[3], next_change=numbers[4],
            missing_go_to_left=sides, seed=seeds, value=values,
        )
