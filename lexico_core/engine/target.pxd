from libc.stdint cimport int32_t, int64_t, uint8_t


cdef enum Criterion:
    ENTROPY
    GAIN_RATIO
    GINI
    SQUARED_ERROR
    POISSON


cdef struct Summary:
    double weight
    double impurity
    double centre  # regression: the target nearest to the mean
    bint is_pure
    double events  # Poisson
    double exposure


# How a node's weights and targets become integers.
cdef struct Scale:
    double weight
    double y
    double centre


# An amount that one row adds to one plane of a histogram.
cdef struct Deposit:
    int32_t row
    int32_t plane
    int64_t amount


# One person under the Poisson criterion. Each field is multiplied by the weight.
cdef struct Exposed:
    double weight
    double events
    double exposure
    double best_fit  # the log-likelihood, in bits, at the person's own rate


cdef class Target:
    cdef readonly Py_ssize_t n_rows, n_values
    cdef readonly object rows, outcome, given_weights, criterion_name
    cdef readonly double total_weight, weight_unit
    cdef Criterion criterion
    cdef int n_planes
    cdef bint has_whole_weights
    cdef const int32_t* labels
    cdef const uint8_t* is_second_class  # set only for two classes without weights
    cdef const double* y
    cdef const Exposed* exposed
    cdef const double* weights  # NULL if every row counts once
    cdef const double* n_log_n  # NULL unless the weights are small whole numbers
    cdef list memory

    cdef take_weights(self, weights, rows)
    cdef take_events(self, y)
    cdef const void* keep(self, values, dtype) except NULL
    cdef Summary summarise(self, const int32_t* rows, Py_ssize_t n, double* value) noexcept nogil
    cdef Scale scale_for(self, const Summary* summary) noexcept nogil
    cdef bint scale_suits(self, const Scale* scale, const Summary* summary) noexcept nogil
    cdef Py_ssize_t list_deposits(
        self, const int32_t* rows, Py_ssize_t n, const Scale* scale, bint counted, Deposit* deposits
    ) noexcept nogil
