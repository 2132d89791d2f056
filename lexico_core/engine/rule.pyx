"""The rules: from each column's best cut to the split of the node."""

from libc.math cimport INFINITY, log2

SCORE_TOLERANCE = TOLERANCE


cdef Choice choose(const Cut* cuts, Py_ssize_t n, double threshold_gain) noexcept nogil:
    """Among equals, the cut that comes first wins."""
    cdef Choice choice = Choice(-1, 0, INFINITY)
    cdef const Cut* winner = NULL
    cdef const Cut* cut
    cdef double top = -1
    cdef Py_ssize_t i
    for i in range(n):
        top = max(top, cuts[i].score)
    if top < 0:
        return choice
    for i in range(n):
        cut = &cuts[i]
        if cut.wave < 0:
            if top - cut.score <= TOLERANCE:
                return Choice(i, 0, INFINITY)
        elif _is_useful(cut, top) and is_in_band(cut, top, threshold_gain):
            if winner == NULL or cut.wave > winner.wave or (
                cut.wave == winner.wave and cut.score > winner.score + TOLERANCE
            ):
                winner, choice.winner = cut, i
    if top - winner.score > TOLERANCE:
        choice.given_up = top - winner.score
    for i in range(n):
        if cuts[i].wave > winner.wave and _is_useful(&cuts[i], top):
            choice.next_change = min(choice.next_change, top - cuts[i].score)
    return choice


cdef Choice choose_top(const Cut* cuts, Py_ssize_t n) noexcept nogil:
    """The first of the cuts with the top score, if it gains anything."""
    cdef Choice choice = Choice(-1, 0, INFINITY)
    cdef double top = 0
    cdef Py_ssize_t i
    for i in range(n):
        if cuts[i].score > top + TOLERANCE:
            choice.winner, top = i, cuts[i].score
    return choice


cdef inline bint _is_useful(const Cut* cut, double top) noexcept nogil:
    return cut.score > 0 or cut.score == top


cdef void set_scores(Cut* cuts, Py_ssize_t n, bint use_gain_ratio, double min_gain) noexcept nogil:
    """Turn gains into scores. As in C4.5, a gain ratio competes only with at least the mean gain."""
    cdef double total = 0, left, right
    cdef Py_ssize_t i, n_gaining = 0
    cdef bint needs_gain = min_gain > 0
    if use_gain_ratio:
        for i in range(n):
            total += cuts[i].gain
            n_gaining += cuts[i].gain > 0
        min_gain = max(min_gain, total / max(1, n_gaining))
    for i in range(n):
        cuts[i].score, cuts[i].allowance = cuts[i].gain, 0
        if cuts[i].gain < min_gain - TOLERANCE or (needs_gain and cuts[i].gain == 0):
            cuts[i].score = -1
        elif use_gain_ratio and cuts[i].gain > 0:
            left, right = cuts[i].left_share, 1 - cuts[i].left_share
            cuts[i].score /= -left * log2(left) - right * log2(right)


def winner_among(scores, waves, double threshold_gain):
    """The index that the rule picks from these scores. A negative wave marks a static column."""
    cdef bytearray memory = bytearray(len(scores) * sizeof(Cut))
    cdef Cut* cuts = <Cut*> <char*> memory
    for i, (score, wave) in enumerate(zip(scores, waves, strict=True)):
        cuts[<Py_ssize_t> i].score, cuts[<Py_ssize_t> i].wave = score, wave
    return choose(cuts, len(scores), max(0, threshold_gain)).winner
