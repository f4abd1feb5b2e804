package io.gpuflux.scheduler.internal.device.codegen;

/** Where a kernel puts what its body computes. */
public enum OutputForm {
    /** Interleaved vectors for the next matrix, which stay on the device. */
    VECTORS,
    /** The values, and then a byte for each that says whether the filters keep it. */
    ARRAYS,
    /** For each column the values and then the bucket codes, for the host to count. */
    BUCKETS,
    /** Each column's counters, and then each group's summaries. */
    COUNTS
}
