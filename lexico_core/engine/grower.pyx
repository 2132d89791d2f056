"""Grow nodes from a stack of open ones, depth first or best first."""

import heapq

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memmove, memset

from .common cimport TOLERANCE, mix
from .nodes cimport Node, NodeStore, value_of
from .rule cimport Choice, Cut
from .splitter cimport Splitter
from .subsets cimport Partitioner, Subset, release
from .target cimport Target


cdef enum:
    # Cells to search before Python gets a turn, for Ctrl-C and for sharing work: a few milliseconds.
    CELLS_PER_TURN = 1000000


# A node that may yet be split, for every threshold_gain from `low` up to but not including `high`.
cdef struct Task:
    Subset subset
    Node* node
    Py_ssize_t depth
    double low
    double high
    Cut cut  # best first: the split that waits for its turn
    Choice choice


@cython.final
cdef class Grower:
    """The work of one thread. `grid` is the ascending values of threshold_gain to grow for; None is all."""

    cdef readonly NodeStore store
    cdef readonly Py_ssize_t n_tasks
    cdef Splitter splitter
    cdef Partitioner partitioner
    cdef Target target
    cdef const double[::1] grid
    cdef bint has_grid
    cdef Py_ssize_t max_depth, min_samples_split, capacity
    cdef double min_weight_split
    cdef Task* tasks
    # Held here, not in locals, so that an error frees them.
    cdef Task current
    cdef Subset children[2]

    def __init__(self, Splitter splitter, limits, grid):
        self.splitter, self.target = splitter, splitter.target
        self.partitioner = self.splitter.scanner.partitioner
        self.store = NodeStore(self.target.n_values, self.target.weight_unit)
        self.has_grid = grid is not None
        self.grid = np.array(grid if self.has_grid else [], dtype=np.float64)
        self.max_depth = min(limits.max_depth or self.target.n_rows, self.target.n_rows)
        self.min_samples_split = max(limits.min_samples_split, 2 * limits.min_samples_leaf)
        self.min_weight_split = 2 * self.splitter.scanner.min_weight_leaf * (1 - 1e-12)

    def __dealloc__(self):
        for i in range(self.n_tasks):
            release(&self.tasks[i].subset)
        free(self.tasks)
        release(&self.current.subset)
        release(&self.children[0])
        release(&self.children[1])

    def plant(self, double low, double high, uint64_t seed):
        """Open the root, for threshold_gain from `low` to `high` inclusive."""
        if not 0 <= low <= high:
            raise ValueError("threshold_gain must not be negative, and its range must ascend.")
        cdef const int32_t[::1] rows = self.target.rows
        cdef Subset* root = &self.children[0]
        with nogil:
            self.partitioner.start(root, &rows[0], rows.shape[0])
            self.describe(root, seed)
            if self.can_split(root, 0):
                self.push(root, self.store.first, 0, low, high + 2 * TOLERANCE)
            release(root)

    def borrow(self, helpers, Py_ssize_t n_helpers):
        """Let this many idle threads of a pool count a share of each large histogram."""
        self.partitioner.helpers, self.partitioner.n_helpers = helpers, n_helpers

    def grow_for_a_turn(self):
        """Go on depth first. Returns whether any open node is left."""
        cdef Py_ssize_t cells = 0
        with nogil:
            while self.n_tasks > 0 and cells < CELLS_PER_TURN:
                self.n_tasks -= 1
                self.current = self.tasks[self.n_tasks]
                cells += self.current.subset.n * self.splitter.n_candidates
                self.split_for_each_threshold(&self.current)
                release(&self.current.subset)
        PyErr_CheckSignals()
        return self.n_tasks > 0

    def give_task_to(self, Grower other):
        """Hand over the oldest open node, which is the largest."""
        cdef Task* task = self.tasks
        if self.n_tasks > 0:
            other.push(&task.subset, task.node, task.depth, task.low, task.high)
            self.n_tasks -= 1
            memmove(task, task + 1, self.n_tasks * sizeof(Task))

    def grow_best_first(self, Py_ssize_t max_leaves):
        """Always make the split that lowers the tree's impurity most; among equals, the oldest."""
        cdef Py_ssize_t index, n_searched = 0
        cdef Task* task
        queue = []
        for _ in range(max_leaves - 1):
            for index in range(n_searched, self.n_tasks):
                task = &self.tasks[index]
                with nogil:
                    self.splitter.search(&task.subset, task.node.seed, False)
                task.choice = self.splitter.decide(task.low)
                task.node.given_up, task.node.next_change = task.choice.given_up, task.choice.next_change
                if task.choice.winner < 0:
                    release(&task.subset)
                    continue
                task.cut = self.splitter.cuts[task.choice.winner]
                # Rounded to single precision, so that rounding does not settle a tie.
                heapq.heappush(queue, (-<float> (task.cut.gain * self.worth(task)), index))
            n_searched = self.n_tasks
            if not queue:
                return
            index = heapq.heappop(queue)[1]
            self.current = self.tasks[index]
            memset(&self.tasks[index], 0, sizeof(Task))
            with nogil:
                task = &self.current
                self.split(task, task.node, &task.cut, task.low, task.high, True)
                release(&task.subset)
            PyErr_CheckSignals()

    cdef double worth(self, const Task* task) noexcept:
        """The tree's fall in impurity for a unit of gain here, relative to the root's impurity."""
        return self.splitter.worth_of_gain(&task.subset) / self.store.first.impurity

    cdef int split_for_each_threshold(self, Task* task) except -1 nogil:
        """Search once, then make one variant of the node for each winner in the task's range."""
        cdef Node* node = task.node
        cdef double low = task.low, following
        cdef Choice choice
        cdef const Cut* cut
        cdef bint is_last
        self.splitter.search(&task.subset, node.seed, False)
        while True:
            choice = self.splitter.decide(low)
            if choice.winner < 0:
                return 0
            following = self.first_wanted(choice.next_change)
            is_last = following >= task.high - TOLERANCE
            if not is_last:
                node.variant = self.store.add(node)
                node.variant.from_threshold_gain = following
            node.given_up, node.next_change = choice.given_up, choice.next_change
            cut = &self.splitter.cuts[choice.winner]
            self.split(task, node, cut, low, min(following, task.high), is_last)
            if is_last:
                return 0
            node, low = node.variant, following

    cdef double first_wanted(self, double change) noexcept nogil:
        cdef Py_ssize_t i
        if not self.has_grid:
            return change
        for i in range(self.grid.shape[0]):
            if change <= self.grid[i] + TOLERANCE:
                return self.grid[i]
        return INFINITY

    cdef int split(
        self, Task* task, Node* node, const Cut* cut, double low, double high, bint spend
    ) except -1 nogil:
        cdef Subset* children = self.children
        cdef bint needed[2]
        cdef int side, larger
        self.splitter.load(&task.subset, node.seed, cut.column)
        self.partitioner.divide_rows(&task.subset, cut, children)
        for side in range(2):
            node.children[side] = self.describe(&children[side], mix(~node.seed - side))
            needed[side] = self.can_split(&children[side], task.depth + 1)
        self.partitioner.hand_down(&task.subset, children, needed, spend)
        node.column, node.threshold = cut.column, cut.threshold
        node.missing_left = cut.missing_left if cut.saw_missing else children[0].n > children[1].n
        # The smaller child is split first, so the stack stays short however deep the tree is.
        larger = children[1].n > children[0].n
        for side in range(2):
            side ^= larger
            if needed[side]:
                self.push(&children[side], node.children[side], task.depth + 1, low, high)
            release(&children[side])
        return 0

    cdef Node* describe(self, Subset* subset, uint64_t seed) except NULL nogil:
        cdef Node* node = self.store.add(NULL)
        subset.summary = self.target.summarise(subset.rows, subset.n, value_of(node))
        node.n_rows, node.seed = subset.n, seed
        node.weight, node.impurity = subset.summary.weight, subset.summary.impurity
        return node

    cdef bint can_split(self, const Subset* subset, Py_ssize_t depth) noexcept nogil:
        return (
            depth < self.max_depth
            and subset.n >= self.min_samples_split
            and subset.summary.weight >= self.min_weight_split
            and not subset.summary.is_pure
        )

    cdef int push(
        self, Subset* subset, Node* node, Py_ssize_t depth, double low, double high
    ) except -1 nogil:
        """Open a node. The task takes over the subset's buffers."""
        cdef Task* task
        if self.n_tasks == self.capacity:
            task = <Task*> realloc(self.tasks, (2 * self.capacity + 32) * sizeof(Task))
            if task == NULL:
                raise MemoryError()
            self.tasks, self.capacity = task, 2 * self.capacity + 32
        task = &self.tasks[self.n_tasks]
        task.subset, task.node, task.depth, task.low, task.high = subset[0], node, depth, low, high
        memset(subset, 0, sizeof(Subset))
        self.n_tasks += 1
        return 0
