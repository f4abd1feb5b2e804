package io.gpuflux.bench;

/**
 * What one contender measured, for each value.
 *
 * @param nanos the median of the iterations
 * @param spread the slowest iteration over the fastest, less 1
 * @param bytes allocated on the heap, by all threads
 */
record Timing(Workload workload, String contender, double nanos, double spread, double bytes, String note) {
    Workload.Role role() {
        return workload.entrants.get(contender).role();
    }
}
