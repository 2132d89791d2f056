# What every kernel shares: the view of X, layout constants, random numbers and memory.

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport uint64_t
from libc.stdlib cimport malloc


cdef extern from *:
    """
    #if defined(_MSC_VER)
    #include <intrin.h>
    static __inline int lexico_lowest_bit(unsigned __int64 word) {
        unsigned long index; _BitScanForward64(&index, word); return (int) index;
    }
    #define lexico_prefetch(address) ((void) 0)
    #define LEXICO_APART void
    #define LEXICO_VECTORISES 0
    #else
    #define lexico_lowest_bit __builtin_ctzll
    #define lexico_prefetch __builtin_prefetch
    #define LEXICO_APART __attribute__((noinline)) void
    #define LEXICO_VECTORISES 1
    #endif
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
    #define LEXICO_WIDE __attribute__((target_clones("avx2", "default"))) void
    #else
    #define LEXICO_WIDE void
    #endif
    #define LEXICO_TOLERANCE 1e-12
    """
    # A function that returns this is also compiled for AVX2, and the processor's best is chosen at run
    # time. The results are the same, because no multiplication is fused and no sum is reordered.
    ctypedef void wide "LEXICO_WIDE"
    # This one is never inlined, so that the compiler cannot merge its loop with the caller's.
    ctypedef void apart "LEXICO_APART"
    const bint VECTORISES "LEXICO_VECTORISES"  # whether the compiler is known to
    int lowest_bit "lexico_lowest_bit"(uint64_t word) noexcept nogil
    void prefetch "lexico_prefetch"(const void* address) noexcept nogil
    # Scores closer than this are equal. Rounding moves a score by about 1e-14.
    const double TOLERANCE "LEXICO_TOLERANCE"


cdef enum:
    # Coded columns are stored in panels this wide, so that a panel's histogram stays in the cache.
    LANES = 16
    # A column with more distinct values is sorted instead of coded.
    MAX_BINS = 1024
    # An entry of a sorted column is a row number and three flags.
    ROW_MASK = 0x1FFFFFFF
    CLASS_BIT = 29  # the second of two classes without weights; set only in a subset's own orders
    MISSING_BIT = 30
    SHARED_BIT = 31  # some other row has the same value


cdef struct Matrix:
    const char* data
    Py_ssize_t n_rows
    Py_ssize_t n_columns
    Py_ssize_t row_stride
    Py_ssize_t column_stride
    bint is_double


cdef inline void* address_of(array) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef void* address = view.buf
    PyBuffer_Release(&view)
    return address


cdef inline Matrix matrix_of(X) except *:
    """View a NumPy array in any layout. The caller keeps the array alive."""
    if X.ndim != 2 or X.dtype.char not in "fd" or not (X.dtype.isnative and X.flags.aligned):
        raise ValueError("X must be a two-dimensional array of float32 or float64.")
    return Matrix(<char*> address_of(X), X.shape[0], X.shape[1], X.strides[0], X.strides[1], X.itemsize == 8)


cdef inline float value_at(const Matrix* X, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    cdef const char* cell = X.data + row * X.row_stride + column * X.column_stride
    if X.is_double:
        return <float> (<const double*> cell)[0]
    return (<const float*> cell)[0]


cdef inline double exact_value_at(const Matrix* X, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    cdef const char* cell = X.data + row * X.row_stride + column * X.column_stride
    return (<const double*> cell)[0] if X.is_double else (<const float*> cell)[0]


cdef inline uint64_t mix(uint64_t state) noexcept nogil:
    """The SplitMix64 step: the next number of a random sequence."""
    state += 0x9E3779B97F4A7C15ULL
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9ULL
    state = (state ^ state >> 27) * 0x94D049BB133111EBULL
    return state ^ state >> 31


cdef inline Py_ssize_t below(uint64_t random, Py_ssize_t limit) noexcept nogil:
    return (random >> 32) * <uint64_t> limit >> 32


cdef inline void* allocate(size_t n_bytes) except NULL nogil:
    cdef void* memory = malloc(n_bytes or 1)
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef inline void* scratch(list owner, size_t n_bytes) except NULL:
    """Zeroed memory that lives as long as `owner`. Pages that are never touched cost nothing."""
    if n_bytes < 1 << 16:
        block = bytearray(n_bytes + 8)
    else:
        import numpy

        block = numpy.zeros(n_bytes // 8 + 1, dtype=numpy.int64)
    owner.append(block)
    return address_of(block)
