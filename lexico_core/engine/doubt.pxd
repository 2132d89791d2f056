from libc.stdint cimport int32_t, uint8_t

from .rule cimport Cut
from .target cimport Target


cdef class Doubt:
    cdef Target target
    cdef const int32_t* rows
    cdef Py_ssize_t n
    cdef double* top  # what each of the node's people adds to the top score
    cdef double* own
    cdef double* by_side  # and class
    cdef double top_spread  # the root mean square of `top`
    cdef double narrowing  # from such a spread to a bound on its standard error
    cdef double rarest  # the smallest share of a class at the node
    cdef list memory

    cdef void take_top(
        self, const int32_t* rows, Py_ssize_t n, const Cut* top, const uint8_t* goes_right
    ) noexcept nogil
    cdef double most_error(self, const Cut* cut) noexcept nogil
    cdef double standard_error(self, const Cut* cut, const uint8_t* goes_right) noexcept nogil
    cdef void share_out(self, const Cut* cut, const uint8_t* goes_right, double* parts) noexcept nogil
    cdef double of_classes(self, const uint8_t* goes_right, double* parts) noexcept nogil
    cdef double of_numbers(self, const uint8_t* goes_right, double* parts) noexcept nogil
    cdef double of_events(self, const uint8_t* goes_right, double* parts) noexcept nogil
