"""Radix sort of rows by a float32 value."""

from libc.string cimport memset

from .common cimport MISSING_BIT, SHARED_BIT


cdef uint64_t* sort_keyed(uint64_t* items, uint64_t* spare, Py_ssize_t n) noexcept nogil:
    """Sort `keyed` items and return the buffer that holds the result."""
    if n <= 40:
        return _rank_sort(items, spare, n)
    # Wide digits save a pass, but their counters cost more than a short column does.
    if n < 2000:
        return _radix_sort(items, spare, n, 8, 4)
    return _radix_sort(items, spare, n, 11, 3)


cdef inline uint64_t* _rank_sort(const uint64_t* items, uint64_t* result, Py_ssize_t n) noexcept nogil:
    # Quadratic, but free of the mispredicted branches that an insertion sort pays for.
    cdef Py_ssize_t i, other, rank
    for i in range(n):
        rank = 0
        for other in range(n):
            rank += items[other] < items[i]
        result[rank] = items[i]
    return result


cdef inline uint64_t* _radix_sort(
    uint64_t* items, uint64_t* spare, Py_ssize_t n, int bits, int n_digits
) noexcept nogil:
    cdef uint32_t counters[3 << 11]
    cdef uint32_t* starts
    cdef uint32_t mask = (1 << bits) - 1, start, count
    cdef uint64_t item
    cdef Py_ssize_t i
    cdef int digit, shift
    memset(counters, 0, (n_digits << bits) * sizeof(uint32_t))
    for i in range(n):
        item = items[i] >> 32
        for digit in range(n_digits):
            counters[(digit << bits) + (item >> (digit * bits) & mask)] += 1
    for digit in range(n_digits):
        shift = 32 + digit * bits
        starts = counters + (digit << bits)
        if starts[items[0] >> shift & mask] == n:
            continue
        start = 0
        for i in range(1 << bits):
            count = starts[i]
            starts[i] = start
            start += count
        for i in range(n):
            item = items[i]
            start = starts[item >> shift & mask]
            starts[item >> shift & mask] = start + 1
            spare[start] = item
        items, spare = spare, items
    return items


cdef void write_entries(const uint64_t* items, Py_ssize_t n, uint32_t* entries) noexcept nogil:
    """Turn sorted items into entries. The flags stay true in any subset, so a split never updates them."""
    cdef uint32_t key, as_before = 0, as_next
    cdef Py_ssize_t i
    for i in range(n):
        key = items[i] >> 32
        as_next = i + 1 < n and key == items[i + 1] >> 32
        entries[i] = (
            <uint32_t> items[i]
            | (as_before | as_next) << <int> SHARED_BIT
            | <uint32_t> is_missing(key) << <int> MISSING_BIT
        )
        as_before = as_next
