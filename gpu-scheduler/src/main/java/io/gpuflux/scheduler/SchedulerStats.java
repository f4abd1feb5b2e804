package io.gpuflux.scheduler;

import io.gpuflux.scheduler.internal.dispatch.StatsSnapshot;

/**
 * An immutable snapshot of what a scheduler has done since it was built. A batch is counted before its results are
 * emitted, and only once, where it succeeded.
 */
public sealed interface SchedulerStats permits StatsSnapshot {
    /** Returns how many OpenCL programs were built from source. */
    long kernelCompilations();

    /** Returns how many times a program was found already built, in memory. */
    long memoryCacheHits();

    /** Returns how many programs were loaded from the disk cache. */
    long diskCacheHits();

    /** Returns how many kernels were launched. */
    long kernelLaunches();

    /** Returns the time from each batch's first launch to the end of its last kernel, added up, in nanoseconds. */
    long kernelNanos();

    /** Returns how many batches got their results from an OpenCL device. */
    long deviceBatches();

    /** Returns how many batches got their results, or a lambda's exception, from the JVM. */
    long jvmBatches();

    /** Returns how many batches are now waiting for a worker or for their kernels. */
    long queuedBatches();

    /** Returns the bytes written for devices to read, in memory that they share with the host too. */
    long bytesToDevice();

    /** Returns the bytes read back from devices, from memory that they share with the host too. */
    long bytesFromDevice();

    /** Returns the device and staging memory that running batches now hold. What is idle in a pool is left out. */
    long bytesInUse();

    /** Returns all device and staging memory that is now allocated, in use or idle. */
    long bytesAllocated();

    /** Returns how many builds and runs on a device failed or timed out. */
    long deviceFailures();

    /** Returns how many times a batch was queued again, anywhere, after a device had failed or refused it. */
    long retries();

    /** Returns how many of the {@link #retries} went to another device or to the JVM. */
    long fallbacks();

    /** Returns how many times a failing device was set aside. */
    long setAsides();
}
