"""Walk one column from low to high and offer its cuts to the judge."""

from libc.math cimport INFINITY

from .common cimport CLASS_BIT, MAX_BINS, MISSING_BIT, ROW_MASK, SHARED_BIT, value_at
from .scoring cimport gain_of, may_reach, offer, pair_may_reach


cdef enum:
    BLOCK = 16
    LONG_BLOCK = 64
    LARGE_NODE = 1024
    BIN_BLOCK = 16

# The scans are compiled once for each shape of target.
cdef struct ClassBits:
    char unused

cdef struct TwoPlainClasses:
    char unused

cdef struct TwoPlanes:
    char unused

cdef struct ManyPlanes:
    char unused

ctypedef fused Shape:
    ClassBits
    TwoPlainClasses
    TwoPlanes
    ManyPlanes


cdef void scan_bins(Judge* judge, const BinnedColumn* column, int n_planes) noexcept nogil:
    if n_planes == 2:
        _scan_bins(<TwoPlanes*> NULL, judge, column, n_planes)
    else:
        _scan_bins(<ManyPlanes*> NULL, judge, column, n_planes)


cdef void scan_sorted(Judge* judge, const SortedColumn* column, int n_planes) noexcept nogil:
    if column.is_second_class != NULL and column.has_class_bits:
        _scan_sorted(<ClassBits*> NULL, judge, column)
    elif column.is_second_class != NULL:
        _scan_sorted(<TwoPlainClasses*> NULL, judge, column)
    elif n_planes == 2:
        _scan_sorted(<TwoPlanes*> NULL, judge, column)
    else:
        _scan_sorted(<ManyPlanes*> NULL, judge, column)


cdef inline void _scan_bins(
    Shape* shape, Judge* judge, const BinnedColumn* column, int n_planes
) noexcept nogil:
    cdef const int64_t* cells = column.cells
    cdef Py_ssize_t stride = column.stride, n_bins = column.n_bins - column.has_missing, b
    # The plane of counts exists only where a leaf limit needs it; otherwise any plane will do.
    cdef const int64_t* counts = cells + (n_planes * stride if judge.min_count > 1 else 0)
    cdef int64_t weight = 0, second = 0, count = 0, before
    _start_column(shape, judge)
    if column.has_missing:
        _add_bin(
            shape, judge, cells + n_bins, stride, judge.missing, &judge.missing_weight, &judge.missing[1]
        )
        judge.missing_count = counts[n_bins]
    cdef int64_t present_weight = judge.weight - judge.missing_weight
    if Shape is ManyPlanes:
        if judge.n_log_n != NULL and not _any_bin_may_reach(judge, cells, stride, n_bins):
            return
    elif judge.n_log_n != NULL and judge.missing_weight == 0:
        _scan_counts(judge, cells, cells + stride, counts, n_bins)
        return
    for b in range(n_bins - 1):
        before = weight
        _add_bin(shape, judge, cells + b, stride, judge.left, &weight, &second)
        count += counts[b]
        if weight == present_weight:
            break
        if Shape is ManyPlanes:
            if weight == before:
                continue
        if _worth_offering(shape, judge, weight, second) and weight != before:
            _offer_both_sides(shape, judge, weight, second, count, b)
    _offer_missing_apart(shape, judge, n_bins - 1)


cdef inline double _counts_term(const Judge* judge, int64_t first, int64_t second) noexcept nogil:
    cdef const double* table = judge.n_log_n
    cdef int64_t other_first = judge.total[0] - first, other_second = judge.total[1] - second
    return (
        table[first] + table[other_first] + table[second] + table[other_second]
        - table[first + second] - table[other_first + other_second]
    )


cdef inline double _block_term(
    const Judge* judge, int64_t first, int64_t second, int64_t more_first, int64_t more_second
) noexcept nogil:
    """No cut inside a block beats the block's best arrangement: one class wholly before the other."""
    return max(
        _counts_term(judge, first + more_first, second), _counts_term(judge, first, second + more_second)
    )


cdef inline void _scan_counts(
    Judge* judge, const int64_t* firsts, const int64_t* seconds, const int64_t* counts, Py_ssize_t n_bins
) noexcept nogil:
    """Two classes in whole numbers, with no gaps. Most columns are dismissed without a branch."""
    cdef int64_t first = 0, second = 0, count = 0, block_first, block_second
    cdef double best = -INFINITY, needed = judge.bar * judge.weight - judge.entropy_term
    cdef Py_ssize_t b, start = 0, stop
    while start < n_bins - 1:
        stop = min(start + BIN_BLOCK, n_bins - 1)
        if stop - start == BIN_BLOCK:
            block_first = block_second = 0
            for b in range(BIN_BLOCK):
                block_first += firsts[start + b]
                block_second += seconds[start + b]
            if _block_term(judge, first, second, block_first, block_second) <= needed:
                first, second, start = first + block_first, second + block_second, stop
                continue
        for b in range(start, stop):
            first += firsts[b]
            second += seconds[b]
            best = max(best, _counts_term(judge, first, second))
        start = stop
    if best <= needed:
        return
    if judge.min_count == judge.min_weight == 1:  # then the best is allowed, and no other need be offered
        needed = best - 1e-9 * judge.weight
    first = second = 0
    for b in range(n_bins - 1):
        first += firsts[b]
        second += seconds[b]
        count += counts[b]
        if _counts_term(judge, first, second) >= needed:
            judge.left[0], judge.left[1] = first, second
            offer(judge, judge.left, first + second, count, b, False)


cdef bint _any_bin_may_reach(
    const Judge* judge, const int64_t* cells, Py_ssize_t stride, Py_ssize_t n_bins
) noexcept nogil:
    """Score a whole column class by class, in loops without branches. Most columns end here."""
    cdef double terms[MAX_BINS]
    cdef int64_t weights[MAX_BINS]
    cdef const double* table = judge.n_log_n
    cdef const int64_t* plane
    cdef double best = -INFINITY
    cdef int64_t left, total
    cdef Py_ssize_t b, n_cuts = n_bins - (judge.missing_weight == 0)
    cdef int side, i, k
    for side in range(1 + (judge.missing_weight > 0)):
        for i in range(judge.n_present):
            k = judge.present[i]
            plane, left, total = cells + k * stride, side * judge.missing[k], judge.total[k]
            for b in range(n_cuts):
                left += plane[b]
                weights[b] = left + (weights[b] if i else 0)
                terms[b] = table[left] + table[total - left] + (terms[b] if i else 0)
        for b in range(n_cuts):
            best = max(best, terms[b] - table[weights[b]] - table[judge.weight - weights[b]])
    return judge.entropy_term + best > judge.bar * judge.weight


cdef inline void _add_bin(
    Shape* shape, const Judge* judge, const int64_t* cell, Py_ssize_t stride,
    int64_t* planes, int64_t* weight, int64_t* second,
) noexcept nogil:
    cdef int i, k
    if Shape is ManyPlanes:
        for i in range(judge.n_present):
            k = judge.present[i]
            planes[k] += cell[k * stride]
            weight[0] += cell[k * stride]
    else:
        weight[0] += cell[0] + cell[stride]
        second[0] += cell[stride]


cdef inline void _scan_sorted(Shape* shape, Judge* judge, const SortedColumn* column) noexcept nogil:
    cdef const uint32_t* entries = column.entries
    cdef Py_ssize_t n = judge.count, start = 0, stop, i
    cdef int64_t weight = 0, second = 0, block_weight, block_second
    _start_column(shape, judge)
    while n > 0 and entries[n - 1] >> <int> MISSING_BIT & 1:
        n -= 1
        _add_row(shape, column, entries[n], judge.missing, &judge.missing_weight, &judge.missing[1])
    judge.missing_count = judge.count - n
    if n == judge.count and judge.floor > 0:
        if Shape is TwoPlanes:
            if column.residuals != NULL and not _any_number_may_reach(judge, column):
                return
        elif Shape is ManyPlanes:
            if judge.n_log_n != NULL and not _any_row_may_reach(judge, column):
                return
        elif Shape is ClassBits:
            if judge.n_log_n != NULL:
                _scan_class_bits(judge, column)
                return
    while start < n - 1:
        stop = min(start + BLOCK, n - 1)
        if Shape is not ManyPlanes:
            if stop - start == BLOCK and n > 3 * BLOCK and not judge.is_regression:
                block_weight = block_second = 0
                for i in range(BLOCK):
                    _add_row(shape, column, entries[start + i], NULL, &block_weight, &block_second)
                if not _block_may_reach(judge, weight, second, block_weight, block_second):
                    weight += block_weight
                    second += block_second
                    start = stop
                    continue
        for i in range(start, stop):
            _add_row(shape, column, entries[i], judge.left, &weight, &second)
            if _worth_offering(shape, judge, weight, second) and _differ(column, entries[i], entries[i + 1]):
                _offer_both_sides(shape, judge, weight, second, i + 1, i)
        start = stop
    _offer_missing_apart(shape, judge, n - 1)


cdef void _scan_class_bits(Judge* judge, const SortedColumn* column) noexcept nogil:
    """Two classes with no gaps. In a large node, long blocks are dismissed before short ones."""
    cdef const uint32_t* entries = column.entries
    cdef Py_ssize_t i, start = 0, stop, n = judge.count, long_until = n - LONG_BLOCK if n > LARGE_NODE else 0
    cdef int64_t second = 0, more
    cdef double needed = judge.bar * n - judge.entropy_term
    while start < n - 1:
        if start % LONG_BLOCK == 0 and start < long_until:
            more = _count_class_bits(entries + start, LONG_BLOCK)
            if _block_term(judge, start - second, second, LONG_BLOCK - more, more) <= needed:
                second, start = second + more, start + LONG_BLOCK
                continue
        stop = min(start + BLOCK, n - 1)
        if stop - start == BLOCK:
            more = _count_class_bits(entries + start, BLOCK)
            if _block_term(judge, start - second, second, BLOCK - more, more) <= needed:
                second, start = second + more, stop
                continue
        for i in range(start, stop):
            second += entries[i] >> <int> CLASS_BIT & 1
            if _counts_term(judge, i + 1 - second, second) > needed:
                if _differ(column, entries[i], entries[i + 1]):
                    judge.left[0], judge.left[1] = i + 1 - second, second
                    offer(judge, judge.left, i + 1, i + 1, i, False)
                    needed = judge.bar * n - judge.entropy_term
        start = stop


cdef inline uint32_t _count_class_bits(const uint32_t* entries, Py_ssize_t n) noexcept nogil:
    cdef uint32_t count = 0
    cdef Py_ssize_t i
    for i in range(n):
        count += entries[i] >> <int> CLASS_BIT & 1
    return count


cdef bint _any_number_may_reach(const Judge* judge, const SortedColumn* column) noexcept nogil:
    """Score every place in a column without weights, from both ends at once. Most columns end here."""
    cdef const uint32_t* entries = column.entries
    cdef const double* residuals = column.residuals
    cdef const double* scales = column.scales
    cdef Py_ssize_t i, n = judge.count
    cdef double low = 0, high = 0, best = 0
    for i in range(n // 2):
        low += residuals[entries[i] & ROW_MASK]
        high += residuals[entries[n - 1 - i] & ROW_MASK]
        best = max(best, max(low * low, high * high) * scales[i])
    return best > judge.bar - 1e-9


cdef bint _any_row_may_reach(Judge* judge, const SortedColumn* column) noexcept nogil:
    """The same for many classes: a row changes only the terms of its own."""
    cdef const double* table = judge.n_log_n
    cdef const int64_t* totals = judge.total
    cdef int64_t* left = judge.joined
    cdef int64_t weight = 0, all_weight = judge.weight, before, after
    cdef double terms = 0, best = -INFINITY
    cdef RowAmount amount
    cdef Py_ssize_t i
    for i in range(judge.n_present):
        left[judge.present[i]] = 0
    for i in range(judge.count - 1):
        amount = column.amounts[column.entries[i] & ROW_MASK]
        before = left[amount.second]
        left[amount.second] = after = before + amount.weight
        weight += amount.weight
        terms += (table[after] - table[before]) + (
            table[totals[amount.second] - after] - table[totals[amount.second] - before]
        )
        best = max(best, terms - table[weight] - table[all_weight - weight])
    return table[all_weight] + best > (judge.bar - 1e-8) * all_weight


cdef inline void _add_row(
    Shape* shape, const SortedColumn* column, uint32_t entry,
    int64_t* planes, int64_t* weight, int64_t* second,
) noexcept nogil:
    cdef uint32_t row = entry & ROW_MASK
    if Shape is ClassBits:
        weight[0] += 1
        second[0] += entry >> <int> CLASS_BIT & 1
    elif Shape is TwoPlainClasses:
        weight[0] += 1
        second[0] += column.is_second_class[row]
    elif Shape is TwoPlanes:
        weight[0] += column.amounts[row].weight
        second[0] += column.amounts[row].second
    else:
        weight[0] += column.amounts[row].weight
        planes[column.amounts[row].second] += column.amounts[row].weight


cdef inline bint _differ(const SortedColumn* column, uint32_t entry, uint32_t following) noexcept nogil:
    if not (entry & following) >> <int> SHARED_BIT:
        return True
    return value_at(&column.values, entry & ROW_MASK, 0) != value_at(&column.values, following & ROW_MASK, 0)


cdef inline bint _block_may_reach(
    const Judge* judge, int64_t weight, int64_t second, int64_t block_weight, int64_t block_second
) noexcept nogil:
    """No cut inside a block beats the block's best arrangement: one class wholly before the other."""
    cdef int64_t block_first = block_weight - block_second
    for _ in range(2 if judge.missing_weight > 0 else 1):  # the missing values right, then left
        if _pair_reaches(judge, weight + block_first, second):
            return True
        if _pair_reaches(judge, weight + block_second, second + block_second):
            return True
        weight += judge.missing_weight
        second += judge.missing[1]
    return False


cdef inline bint _pair_reaches(const Judge* judge, int64_t weight, int64_t second) noexcept nogil:
    cdef int64_t left[2]
    if not pair_may_reach(judge, weight, second):
        return False
    left[0], left[1] = weight - second, second
    return gain_of(judge, left, weight) > judge.bar


cdef inline void _start_column(Shape* shape, Judge* judge) noexcept nogil:
    cdef int i
    judge.position = -1
    judge.missing_weight = judge.missing_count = 0
    if Shape is ManyPlanes:
        for i in range(judge.n_present):
            judge.left[judge.present[i]] = judge.missing[judge.present[i]] = 0
    else:
        judge.missing[1] = 0


cdef inline bint _worth_offering(
    Shape* shape, const Judge* judge, int64_t weight, int64_t second
) noexcept nogil:
    if Shape is ManyPlanes:
        return judge.missing_weight > 0 or may_reach(judge, judge.left, weight)
    else:
        return pair_may_reach(judge, weight, second) or (
            judge.missing_weight > 0
            and pair_may_reach(judge, weight + judge.missing_weight, second + judge.missing[1])
        )


cdef void _offer_both_sides(
    Shape* shape, Judge* judge, int64_t weight, int64_t second, int64_t count, Py_ssize_t position
) noexcept nogil:
    """Offer a cut with the missing values on the right, then on the left."""
    cdef int i, k
    if Shape is not ManyPlanes:
        judge.left[0], judge.left[1] = weight - second, second
        judge.missing[0] = judge.missing_weight - judge.missing[1]
    offer(judge, judge.left, weight, count, position, False)
    if judge.missing_weight > 0:
        for i in range(judge.n_present):
            k = judge.present[i]
            judge.joined[k] = judge.left[k] + judge.missing[k]
        offer(judge, judge.joined, weight + judge.missing_weight, count + judge.missing_count, position, True)


cdef inline void _offer_missing_apart(Shape* shape, Judge* judge, Py_ssize_t last) noexcept nogil:
    """Offer the cut above every value: present against missing."""
    cdef int i, k
    if judge.missing_weight == 0:
        return
    if Shape is not ManyPlanes:
        judge.missing[0] = judge.missing_weight - judge.missing[1]
    for i in range(judge.n_present):
        k = judge.present[i]
        judge.left[k] = judge.total[k] - judge.missing[k]
    cdef int64_t weight = judge.weight - judge.missing_weight, count = judge.count - judge.missing_count
    offer(judge, judge.left, weight, count, last, False)
