"""Radix sort of rows by a float32 value."""

from libc.math cimport frexp
from libc.string cimport memset

from .common cimport MISSING_BIT, SHARED_BIT, wide


cdef enum:
    WIDEST_DIGIT = 12

ctypedef fused Item:
    uint32_t
    uint64_t


cdef uint64_t* sort_values(
    const uint32_t* keys, const int32_t* rows, Py_ssize_t n, uint64_t* space
) noexcept nogil:
    """The rows, `keyed` and sorted, in `space`, which holds twice as many. NULL rows count from 0.

    Two passes over a coarse copy of the values leave few rows out of order, and insertion mends those.
    """
    cdef Py_ssize_t i, place, moves_left = 4 * n
    cdef const uint32_t* order = NULL
    cdef uint64_t item
    if 40 < n <= 1 << (32 - WIDEST_DIGIT):
        order = _coarse_order(keys, n, <uint32_t*> (space + n))
    for i in range(n):
        place = i if order == NULL else order[i] & (0xFFFFFFFFU >> <int> WIDEST_DIGIT)
        space[i] = keyed(keys[place], place if rows == NULL else rows[place])
    for i in range(1, n if order != NULL else 0):
        if space[i] < space[i - 1]:
            item, place = space[i], i
            while place > 0 and item < space[place - 1]:
                space[place], place = space[place - 1], place - 1
            space[place], moves_left = item, moves_left - (i - place)
            if moves_left < 0:
                break
    return space if order != NULL and moves_left >= 0 else sort_keyed(space, space + n, n)


cdef const uint32_t* _coarse_order(const uint32_t* keys, Py_ssize_t n, uint32_t* space) noexcept nogil:
    """Each result has the index of a key in its low bits."""
    cdef uint32_t lows[1 << WIDEST_DIGIT]
    cdef uint32_t highs[1 << WIDEST_DIGIT]
    cdef uint32_t* by_low = space + n
    cdef uint32_t mask, place
    cdef Py_ssize_t i
    cdef int bits
    frexp(n, &bits)
    bits = min(<int> WIDEST_DIGIT, bits // 2 + 4)
    mask = (1 << bits) - 1
    _coarsen(keys, n, 2 * bits, space)
    memset(lows, 0, sizeof(uint32_t) << bits)
    memset(highs, 0, sizeof(uint32_t) << bits)
    for i in range(n):
        lows[space[i] & mask] += 1
        highs[space[i] >> bits] += 1
    _counts_to_starts(lows, bits)
    _counts_to_starts(highs, bits)
    for i in range(n):
        place = lows[space[i] & mask]
        lows[space[i] & mask] = place + 1
        by_low[place] = space[i] >> bits << (32 - WIDEST_DIGIT) | <uint32_t> i
    _distribute(by_low, n, highs, 32 - WIDEST_DIGIT, mask, space)
    return space


cdef wide _coarsen(const uint32_t* keys, Py_ssize_t n, int bits, uint32_t* coarse) noexcept nogil:
    """Numbers that never fall as the key rises. Half of each follows the value, and half the key, which is
    like its logarithm. So they tell most values apart, whether those are spread evenly or skewed.
    """
    cdef uint32_t low = 0xFFFFFFFFU, high = 0, key
    cdef Py_ssize_t i
    for i in range(n):
        low, high = min(low, keys[i]), max(high, keys[i] + 1)  # the key of a gap overflows to 0
    high = max(low, high - (high > 0))
    cdef float half = (1 << (bits - 1)) - 4, origin = value_of(low) / 2, span = value_of(high) / 2 - origin
    cdef float by_value = half / span, by_key = half / ((high - low >> 1) + 1.0)
    if not 1e-30 < span < 1e38:
        for i in range(n):
            coarse[i] = keys[i] >> (32 - bits)
        return
    for i in range(n):
        key = min(keys[i], high)
        coarse[i] = (
            <int32_t> ((value_of(key) / 2 - origin) * by_value)
            + <int32_t> (<int32_t> (key - low >> 1) * by_key)
            + (keys[i] > high)
        )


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
    cdef uint32_t mask = (1 << bits) - 1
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
        _counts_to_starts(starts, bits)
        _distribute(items, n, starts, shift, mask, spare)
        items, spare = spare, items
    return items


cdef inline void _counts_to_starts(uint32_t* counts, int bits) noexcept nogil:
    cdef uint32_t start = 0
    cdef Py_ssize_t i
    for i in range(1 << bits):
        counts[i], start = start, start + counts[i]


cdef inline void _distribute(
    const Item* items, Py_ssize_t n, uint32_t* starts, int shift, uint32_t mask, Item* result
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n // 4):
        _scatter(items + 4 * i, 4, starts, shift, mask, result)
    for i in range(n - n % 4, n):
        _scatter(items + i, 1, starts, shift, mask, result)


cdef inline void _scatter(
    const Item* items, int count, uint32_t* starts, int shift, uint32_t mask, Item* result
) noexcept nogil:
    """Finding several places before writing to any is up to three times as fast as one by one."""
    cdef Item taken[4]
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
