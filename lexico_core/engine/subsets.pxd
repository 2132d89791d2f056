from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t

from .columns cimport Column, PreparedColumns
from .common cimport LANES, ROW_MASK, Matrix
from .projections cimport Term
from .rule cimport Cut
from .target cimport Deposit, Scale, Summary, Target


# The rows of one node, with what makes searching them quick. It owns its three buffers.
cdef struct Subset:
    int32_t* rows
    Py_ssize_t n
    uint32_t* orders  # n entries for each sorted column; NULL means the prepared orders of all rows
    int64_t* histogram  # of every coded column, at `scale`; NULL until it is needed
    Scale scale
    Summary summary
    double since  # the newest wave among the splits above it


# Where to read one coded column.
cdef struct Codes:
    const uint8_t* by_column  # or NULL
    const uint16_t* in_panel
    Py_ssize_t first_code


cdef inline Py_ssize_t bin_of(Codes codes, Py_ssize_t row) noexcept nogil:
    if codes.by_column != NULL:
        return codes.by_column[row]
    return codes.in_panel[row * LANES] - codes.first_code


cdef inline Py_ssize_t side_of(const uint8_t* goes_right, bint in_bits, uint32_t row) noexcept nogil:
    return goes_right[row >> 3] >> (row & 7) & 1 if in_bits else goes_right[row]


cdef inline void partition(
    const uint32_t* entries, Py_ssize_t n, const uint8_t* goes_right, bint in_bits,
    uint32_t* left, uint32_t* right
) noexcept nogil:
    """Stable and free of branches: it writes to both sides, so each needs one spare place."""
    cdef Py_ssize_t i = 0, k
    cdef uint32_t taken[4]
    cdef Py_ssize_t sides[4]
    while i + 4 <= n:  # reading ahead of the writes is quicker
        for k in range(4):
            taken[k] = entries[i + k]
            sides[k] = side_of(goes_right, in_bits, taken[k] & ROW_MASK)
        for k in range(4):
            left[0] = right[0] = taken[k]
            left, right = left + 1 - sides[k], right + sides[k]
        i += 4
    for i in range(i, n):
        left[0] = right[0] = taken[0] = entries[i]
        k = side_of(goes_right, in_bits, taken[0] & ROW_MASK)
        left, right = left + 1 - k, right + k


cdef void release(Subset* subset) noexcept nogil


cdef class Partitioner:
    cdef PreparedColumns prepared
    cdef Target target
    cdef bint keeps_orders, keeps_histograms, counted
    cdef Py_ssize_t n_planes, n_deposits
    cdef Py_ssize_t fewest_for_histogram  # rows
    cdef Deposit* deposits
    cdef uint8_t* goes_right
    cdef uint8_t* right_bits  # the same with a bit for each row
    cdef uint32_t* discarded
    cdef const uint8_t* codes_by_column  # NULL where the panels serve better
    cdef Matrix projected  # one column: the projection in hand
    cdef int64_t* filling  # the histogram in hand
    cdef object helpers  # a pool of idle threads
    cdef Py_ssize_t n_helpers
    cdef list memory

    cdef int start(self, Subset* root, const int32_t* rows, Py_ssize_t n) except -1 nogil
    cdef const uint32_t* entries(self, const Subset* subset, Py_ssize_t slot) noexcept nogil
    cdef void take_up(self, const Subset* subset, const Term* terms, Py_ssize_t n_terms) noexcept nogil
    cdef Matrix values_of(self, Py_ssize_t column) noexcept nogil
    cdef Codes codes_of(self, const Column* column) noexcept nogil
    cdef bint histogram_pays(self, Py_ssize_t n) noexcept nogil
    cdef void list_deposits(self, const Subset* subset) noexcept nogil
    cdef int fill_histogram(self, Subset* subset) except -1 nogil
    cdef fill_with_helpers(self)
    cdef void fill_part(self, Py_ssize_t part, Py_ssize_t n_parts) noexcept nogil
    cdef Py_ssize_t mark_sides(self, const Subset* parent, const Cut* cut) noexcept nogil
    cdef int divide_rows(self, const Subset* parent, const Cut* cut, Subset* children) except -1 nogil
    cdef int hand_down(
        self, Subset* parent, Subset* children, const bint* needed, bint spend
    ) except -1 nogil
    cdef bint pack_sides(self, const Subset* parent) noexcept nogil
    cdef int divide_orders(
        self, Subset* parent, Subset* children, const bint* needed, bint spend
    ) except -1 nogil
