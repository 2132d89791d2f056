"""Minimal cost-complexity pruning."""

import heapq

import numpy as np


def worthwhile_splits(const Py_ssize_t[:] parents, const double[:] cost, double alpha):
    """Which nodes stay split at this price for a leaf, given what each would `cost` as one."""
    cdef Py_ssize_t n = parents.shape[0], node
    keep = np.zeros(n, dtype=np.uint8)
    cdef unsigned char[::1] stays_split = keep
    cdef double[::1] below = np.zeros(n)
    cdef double best
    for node in range(n - 1, -1, -1):
        best = cost[node] + alpha
        # The margin makes an alpha from the pruning path prune its own link, despite rounding.
        stays_split[node] = 0 < below[node] < best * (1 - 1e-13)
        if node > 0:
            below[parents[node]] += below[node] if stays_split[node] else best
    return keep.view(bool)


def weakest_links(left, right, cost):
    """Each alpha at which a branch falls, ascending, and the cost that its fall adds.

    Going up from the leaves, every subtree keeps a heap of its links. A node absorbs the links below
    it that would outlast it, because they fall when it does.
    """
    cdef Py_ssize_t node
    cdef double added, n_leaves
    left, right, cost = left.tolist(), right.tolist(), cost.tolist()
    heaps = {}
    for node in range(len(left) - 1, -1, -1):
        if left[node] < 0:
            heaps[node] = []
            continue
        smaller, heap = sorted((heaps.pop(left[node]), heaps.pop(right[node])), key=len)
        for link in smaller:
            heapq.heappush(heap, link)
        added, n_leaves = max(0.0, cost[node] - cost[left[node]] - cost[right[node]]), 1
        while heap and -heap[0][0] >= added / n_leaves:
            link = heapq.heappop(heap)
            added += link[1]
            n_leaves += link[2]
        heapq.heappush(heap, (-added / n_leaves, added, n_leaves))
        heaps[node] = heap
    links = np.array(sorted(heaps[0], reverse=True)).reshape(-1, 3)
    return -links[:, 0], links[:, 1]
