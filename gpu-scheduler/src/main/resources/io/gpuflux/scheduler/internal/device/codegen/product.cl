// A product's kernels take a block of a matrix's rows, and the interleaved vectors `xs` that it multiplies. `carries` is
// not restrict: work-items read each other's, and a compiler may move accesses through such a pointer across a barrier.

// Stands before a loop that sums. Intel's CPU compiler would vectorise it, which changes the order and so the bits.
#define IN_ORDER _Pragma("clang loop vectorize(disable)")
