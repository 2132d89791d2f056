"""In a small node, bound every candidate's gain first, so that only the few that can matter are scanned.

The node is sketched in 16-bit integers, and all rounding goes against the screen. So it changes no tree.
"""

cimport cython
from libc.math cimport INFINITY, fabs, frexp, ldexp
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from .common cimport VECTORISES, scratch
from .lanes cimport ABSENT, MOST_CLASSES, Plane, bound_gains
from .scoring cimport Judge
from .sorting cimport keyed, sort_keyed
from .subsets cimport Codes, bin_of
from .target cimport ENTROPY, GAIN_RATIO


cdef enum:
    FEWEST_ROWS = 5  # with fewer, one of the first columns is as good as any can be
    FEWEST_COLUMNS = 24


cdef bint screen_pays(PreparedColumns prepared, Target target) noexcept:
    if not VECTORISES or prepared.n_coded < FEWEST_COLUMNS or target.criterion == GAIN_RATIO:
        return False
    return target.n_planes <= (MOST_CLASSES if target.criterion == ENTROPY else 2)


@cython.final
cdef class Screen:
    def __init__(self, Scanner scanner):
        cdef PreparedColumns prepared = scanner.prepared
        self.scanner, self.memory = scanner, []
        # More classes make a histogram dearer.
        scanner.most_screened = SMALL_NODE if scanner.target.n_planes > 2 else SMALL_NODE // 2
        self.n_groups = (prepared.n_coded + LANES - 1) // LANES
        self.groups = <Group*> scratch(self.memory, self.n_groups * sizeof(Group))
        self.bounds = <float*> scratch(self.memory, prepared.n_columns * sizeof(float))
        self.seats = <uint8_t*> scratch(self.memory, prepared.n_rows)

    cdef int take(self, const Candidate* candidates) except -1:
        """One for each column. Those with about as many bins go side by side, as few bins need few cuts."""
        cdef PreparedColumns prepared = self.scanner.prepared
        cdef uint64_t* items = <uint64_t*> scratch(self.memory, 2 * prepared.n_coded * sizeof(uint64_t))
        cdef const Column* column
        cdef Group* group
        cdef Py_ssize_t i, index
        for i in range(prepared.n_columns):
            column, self.bounds[i] = &prepared.columns[candidates[i].column], INFINITY
            if column.codes != NULL:
                items[column.slot] = keyed(column.n_bins, i)
        items = sort_keyed(items, items + prepared.n_coded, prepared.n_coded)
        for i in range(prepared.n_coded):
            group, index = &self.groups[i // LANES], <uint32_t> items[i]
            column = &prepared.columns[candidates[index].column]
            group.members[group.width], group.columns[group.width] = index, column
            group.n_places = max(2, group.n_places, column.n_bins - column.has_missing)
            group.width += 1
        return 0

    cdef bint bound(self) noexcept nogil:
        """Fill `bounds` for the scanner's open node, if its size suits and its weights can be sketched."""
        cdef float found[LANES]
        cdef Py_ssize_t i, lane
        if not FEWEST_ROWS <= self.scanner.subset.n <= self.scanner.most_screened:
            return False
        self.seat_rows()
        if not self.sketch_node():
            return False
        for i in range(self.n_groups):
            self.list_cuts(&self.groups[i])
            bound_gains(&self.sketch, &self.lanes, found)
            for lane in range(self.groups[i].width):
                self.bounds[self.groups[i].members[lane]] = found[lane]
        return True

    cdef void seat_rows(self) noexcept nogil:
        """The columns are read once for a whole branch, since its nodes come one after another."""
        cdef const int32_t* rows = self.scanner.subset.rows
        cdef Py_ssize_t i, n = self.scanner.subset.n
        cdef bint are_in_hand = True
        for i in range(n):
            self.seated[i] = self.seats[rows[i]]
            are_in_hand &= (self.seated[i] < self.n_in_hand) & (self.in_hand[self.seated[i]] == rows[i])
        if are_in_hand:
            return
        self.n_in_hand = n
        for i in range(n):
            self.in_hand[i], self.seats[rows[i]], self.seated[i] = rows[i], i, i
        for i in range(self.n_groups):
            self.read_codes(&self.groups[i])

    cdef void read_codes(self, Group* group) noexcept nogil:
        cdef const Column* column
        cdef int16_t* places
        cdef Codes codes
        cdef Py_ssize_t i, lane, n = self.n_in_hand
        group.has_missing = False
        for lane in range(group.width):
            column = group.columns[lane]
            codes, places = self.scanner.partitioner.codes_of(column), group.places + lane
            for i in range(n):
                places[i * LANES] = bin_of(codes, self.in_hand[i])
            for i in range(n if column.has_missing else 0):
                places[i * LANES] |= (places[i * LANES] == column.n_bins - 1) * ABSENT
                group.has_missing |= places[i * LANES] == ABSENT

    cdef bint sketch_node(self) noexcept nogil:
        cdef const Judge* judge = &self.scanner.judge
        cdef Sketch* sketch = &self.sketch
        cdef int16_t weights[SMALL_NODE]
        cdef int i, exponent, n = judge.count
        frexp(judge.weight, &exponent)
        cdef double scale = ldexp(1, 15 - exponent)
        sketch.weight = 0
        for i in range(n):
            weights[i] = <int16_t> (self.scanner.amount_of(i).weight * scale)
            sketch.weight += weights[i]
            if weights[i] == 0:
                return False
        sketch.min_weight = <int> max(1, sketch.weight - (judge.weight - judge.min_weight) * scale)
        sketch.counts.n = sketch.counts.total = 0
        for i in range(n if judge.min_count > 1 else 0):
            _append(&sketch.counts, self.seated[i], 1)
        sketch.min_count, sketch.uses_entropy, self.n_rare = judge.min_count, judge.uses_entropy, -1
        if judge.uses_entropy:
            self.sketch_classes(weights, scale)
        else:
            self.sketch_pair(weights, scale)
        return True

    cdef void sketch_classes(self, const int16_t* weights, double scale) noexcept nogil:
        """Weights that are rounded down can only lower the entropy that a cut leaves."""
        cdef const Judge* judge = &self.scanner.judge
        cdef Sketch* sketch = &self.sketch
        cdef Plane* plane_of[MOST_CLASSES]
        cdef Plane* plane
        cdef Plane* largest = sketch.planes
        cdef int i, k
        sketch.n_planes = judge.n_present
        for k in range(judge.n_present):
            plane_of[judge.present[k]] = plane = &sketch.planes[k]
            plane.n = plane.total = 0
        for i in range(judge.count):
            plane = plane_of[self.scanner.target.labels[self.scanner.subset.rows[i]]]
            _append(plane, self.seated[i], weights[i])
        # The margin is twice the error of the quick logarithm, and some for the sums.
        sketch.base = judge.entropy_term / judge.weight + 0.0015
        sketch.factor = 1 / (judge.weight * scale)
        if self.scanner.min_samples_leaf > 1 or self.scanner.min_weight_leaf > 0:
            return
        for k in range(1, sketch.n_planes):
            largest = &sketch.planes[k] if sketch.planes[k].n > largest.n else largest
        self.n_rare = 0
        for k in range(sketch.n_planes):
            if &sketch.planes[k] != largest:
                memcpy(self.rare_rows + self.n_rare, sketch.planes[k].rows, sketch.planes[k].n * 2)
                self.n_rare += sketch.planes[k].n

    cdef void sketch_pair(self, const int16_t* weights, double scale) noexcept nogil:
        """For the form that `scoring` describes: the square of an excess, over the weights of both sides."""
        cdef const Judge* judge = &self.scanner.judge
        cdef Sketch* sketch = &self.sketch
        cdef double excesses[SMALL_NODE]
        cdef double total = 0, rounding = 0.01
        cdef int i, n = judge.count
        for i in range(n):
            excesses[i] = self.scanner.amount_of(i).second - judge.share[1] * self.scanner.amount_of(i).weight
            total += fabs(excesses[i])
        cdef double stretch = 32000 / max(total, 1)
        sketch.planes[0].n = sketch.planes[0].total = sketch.planes[1].n = sketch.planes[1].total = 0
        for i in range(n):
            _append(&sketch.planes[0], self.seated[i], weights[i])
            _append(&sketch.planes[1], self.seated[i], <int16_t> (excesses[i] * stretch))
            rounding += fabs(excesses[i] * stretch - sketch.planes[1].amounts[i])
        sketch.base, sketch.rounding = 1e-9, rounding
        sketch.factor = judge.pair_spread * (scale / stretch) ** 2 * 1.00001

    cdef void list_cuts(self, Group* group) noexcept nogil:
        """The shortest list that holds each column's best: after each place, each row or each rare row."""
        cdef Lanes* lanes = &self.lanes
        cdef Py_ssize_t i, lane, n = self.scanner.subset.n
        cdef int16_t places[LANES]
        lanes.places, lanes.has_missing = group.places, group.has_missing
        lanes.n_cuts = min(group.n_places - 1, n, 2 * self.n_rare if self.n_rare > 0 else n)
        if lanes.n_cuts == group.n_places - 1:
            for i in range(lanes.n_cuts):
                for lane in range(LANES):
                    lanes.cuts[i * LANES + lane] = i
        elif lanes.n_cuts == n:
            for i in range(n):
                memcpy(lanes.cuts + i * LANES, group.places + self.seated[i] * LANES, LANES * sizeof(int16_t))
        else:  # the gain is convex along a run of one class, so the best cut is at an end of the run
            for i in range(self.n_rare):
                memcpy(places, group.places + self.rare_rows[i] * LANES, sizeof(places))
                for lane in range(LANES):
                    lanes.cuts[2 * i * LANES + lane] = places[lane]
                    lanes.cuts[(2 * i + 1) * LANES + lane] = places[lane] - 1
        if lanes.has_missing:
            for i in range(lanes.n_cuts * LANES):
                lanes.cuts[i] = min(lanes.cuts[i], ABSENT - 1)
            for lane in range(LANES):
                lanes.cuts[lanes.n_cuts * LANES + lane] = ABSENT - 1
            lanes.n_cuts += 1


cdef inline void _append(Plane* plane, int row, int16_t amount) noexcept nogil:
    plane.rows[plane.n], plane.amounts[plane.n] = row, amount
    plane.n += 1
    plane.rows[plane.n] = -1
    plane.total += amount
