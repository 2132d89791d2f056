from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef inline uint32_t key_of(float value) noexcept nogil:
    """An integer that sorts as the value does. Both zeros share a key, and NaN comes last."""
    cdef uint32_t bits
    value += <float> 0
    memcpy(&bits, &value, 4)
    bits ^= (0U - (bits >> 31)) | 0x80000000U
    return bits | (0U - <uint32_t> (value != value))


cdef inline float value_of(uint32_t key) noexcept nogil:
    cdef float value
    key ^= ((key >> 31) - 1U) | 0x80000000U
    memcpy(&value, &key, 4)
    return value


cdef inline bint is_missing(uint32_t key) noexcept nogil:
    return key == 0xFFFFFFFFU


cdef inline uint64_t keyed(uint32_t key, uint32_t row) noexcept nogil:
    return <uint64_t> key << 32 | row


cdef uint64_t* sort_keyed(uint64_t* items, uint64_t* spare, Py_ssize_t n) noexcept nogil
cdef uint64_t* sort_values(
    const uint32_t* keys, const int32_t* rows, Py_ssize_t n, uint64_t* space
) noexcept nogil
cdef void write_entries(const uint64_t* items, Py_ssize_t n, uint32_t* entries) noexcept nogil
