from libc.math cimport exp

from .common cimport TOLERANCE


cdef struct Candidate:
    Py_ssize_t column  # past the last column: that far down the node's projection matrix
    Py_ssize_t drawn_as  # its place in the draw
    double wave


# A candidate column's best cut at a node.
cdef struct Cut:
    Py_ssize_t column
    Py_ssize_t drawn_as
    double wave  # negative for a static column
    double gain
    double score  # negative if the column does not compete
    double allowance  # the automatic band: one standard error of its shortfall from the top score
    double left_share  # of the node's weight
    double threshold
    int last_bin  # the highest bin, or the last entry of a sorted column, that goes left
    bint missing_left
    bint saw_missing


cdef struct Choice:
    Py_ssize_t winner  # -1 if no column competes
    double given_up  # the top score minus the winner's
    double next_change  # the least threshold_gain above this one that has another winner


cdef inline double floor_for(double wave, double top, bint static_leads) noexcept nogil:
    """The gain that a column must reach to matter, when the newer ones before it have reached `top`.

    A wave column can win, at any threshold_gain, only by beating them all. The first static one may tie.
    """
    return top - TOLERANCE if wave < 0 and not static_leads else top + TOLERANCE


cdef inline bint is_in_band(const Cut* cut, double top, double threshold_gain) noexcept nogil:
    return top - cut.score <= threshold_gain + cut.allowance + TOLERANCE


cdef inline double discount_of(double wave, double since, double gamma) noexcept nogil:
    """The time penalty's factor, after a split at the wave `since`. There is no going back."""
    return 1 if wave < 0 else 0 if wave < since else exp(-gamma * (wave - since)) if wave > since else 1


cdef void set_scores(Cut* cuts, Py_ssize_t n, bint use_gain_ratio, double min_gain) noexcept nogil
cdef Choice choose(const Cut* cuts, Py_ssize_t n, double threshold_gain) noexcept nogil
cdef Choice choose_top(const Cut* cuts, Py_ssize_t n) noexcept nogil
