/* The benchmark's C peer: score, then 256 even bins from 0 to 1. tests/bench builds it. */
#include <math.h>
#include <stdint.h>

/* Left alone, gcc uses half of AVX-512's width, and this takes 1.4 times as long. */
#ifdef __AVX512F__
#pragma GCC target("prefer-vector-width=512")
#endif

enum { BINS = 256, BLOCK = 512, BLOCKS_IN_A_TASK = 32 };

/* Adds to counts: underflow, the bins and overflow. A score lies between 0 and 1, so only 1 itself overflows. */
void count_scores(const double *values, int length, int threads, int64_t *counts) {
#pragma omp parallel for num_threads(threads) schedule(dynamic, BLOCKS_IN_A_TASK) reduction(+ : counts[:BINS + 2])
  for (int start = 0; start < length; start += BLOCK) {
    const double *block = values + start;
    int size = length - start < BLOCK ? length - start : BLOCK;
    /* Counting cannot be vectorised, so it has a loop of its own. */
    int bins[BLOCK];
    for (int i = 0; i < size; i++) {
      bins[i] = (int) (BINS / (1 + exp(-(log(block[i]) - 3) / 1.2)));
    }
    for (int i = 0; i < size; i++) {
      counts[1 + bins[i]]++;
    }
  }
}
