// A block of a matrix's rows, and the interleaved vectors that it multiplies. Work-items read each other's carries, and
// a compiler may move accesses through a restrict pointer across a barrier.
#define MATRIX(real, vector)                                                                                 \
    global const int *restrict offsets, global const int *restrict indexes, global const real *restrict values, \
    global const int *restrict firstRows, global const vector *restrict xs, global vector *carries,           \
    const int vectors, const int columns, const int allRows, const int firstRow, const int rows, const int units

// Stands before a loop that sums. Intel's CPU compiler would vectorise it, which changes the order and so the bits.
#define IN_ORDER _Pragma("clang loop vectorize(disable)")
