cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t

from .columns cimport Column, PreparedColumns
from .common cimport LANES
from .lanes cimport CELLS, SMALL_NODE, Lanes, Sketch
from .rule cimport Candidate
from .scanner cimport Scanner
from .target cimport Target


# Up to sixteen coded columns, and the places of the rows in hand in each one's order.
cdef struct Group:
    int16_t places[CELLS]
    const Column* columns[LANES]
    Py_ssize_t members[LANES]  # their places among the candidates
    int width
    int n_places
    bint has_missing


cdef bint screen_pays(PreparedColumns prepared, Target target) noexcept


@cython.final
cdef class Screen:
    cdef Scanner scanner
    cdef float* bounds  # for each candidate
    cdef Group* groups
    cdef Py_ssize_t n_groups
    cdef int32_t in_hand[SMALL_NODE]  # rows
    cdef int n_in_hand
    cdef uint8_t* seats  # for each row of X, where it is among those, if it is
    cdef int16_t seated[SMALL_NODE]  # the same for each row of the node
    cdef Sketch sketch
    cdef Lanes lanes
    cdef int16_t rare_rows[SMALL_NODE]  # those outside the largest class
    cdef int n_rare  # -1 where the best cut need not lie beside one
    cdef list memory

    cdef int take(self, const Candidate* candidates) except -1
    cdef bint bound(self) noexcept nogil
    cdef void seat_rows(self) noexcept nogil
    cdef void read_codes(self, Group* group) noexcept nogil
    cdef bint sketch_node(self) noexcept nogil
    cdef void sketch_classes(self, const int16_t* weights, double scale) noexcept nogil
    cdef void sketch_pair(self, const int16_t* weights, double scale) noexcept nogil
    cdef void list_cuts(self, Group* group) noexcept nogil
