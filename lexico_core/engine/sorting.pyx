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
        for i in range(n // 4):
            _scatter(items + 4 * i, 4, starts, shift, mask, spare)
        for i in range(n - n % 4, n):
            _scatter(items + i, 1, starts, shift, mask, spare)
        items, spare = spare, items
    return items


cdef inline void _scatter(
    const uint64_t* items, int count, uint32_t* starts, int shift, uint32_t mask, uint64_t* result
) noexcept nogil:
    """Finding several places before writing to any is up to three times as fast as one by one."""
    cdef uint64_t taken[4]
    cdef uint32_t places[4]
    cdef int i
    for i in range(count):
        taken[i] = items[i]
    for i in range(count):
        places[i] = starts[taken[i] >> shift & mask]
        starts[taken[i] >> shift & mask] = places[i] + 1
    for i in range(count):
        result[places[i]] = taken[i]


cdef void write_entries(const uint64_t* items, Py_ssize_t n, uint32_t* entries) noexcept nogil:
    """Turn sorted items into entries. The flags stay true in any subset, so a split never updates them."""
    cdef Py_ssize_t i
    for i in range(1, n - 1):
        entries[i] = _entry(items[i], items[i - 1] >> 32, items[i + 1] >> 32)
    # No value has the key 0.
    entries[0] = _entry(items[0], 0, items[1] >> 32 if n > 1 else 0)
    entries[n - 1] = _entry(items[n - 1], items[n - 2] >> 32 if n > 1 else 0, 0)


cdef inline uint32_t _entry(uint64_t item, uint32_t key_before, uint32_t key_after) noexcept nogil:
    cdef uint32_t key = item >> 32, is_shared = (key == key_before) | (key == key_after)
    return <uint32_t> item | is_shared << <int> SHARED_BIT | <uint32_t> is_missing(key) << <int> MISSING_BIT
