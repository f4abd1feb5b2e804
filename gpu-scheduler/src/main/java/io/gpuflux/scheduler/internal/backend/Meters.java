package io.gpuflux.scheduler.internal.backend;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What one device's back end reports about itself. Dispatch keeps the counts of batches and retries. */
public final class Meters {
    public final AtomicLong kernelCompilations = new AtomicLong();
    public final AtomicLong memoryCacheHits = new AtomicLong();
    public final AtomicLong diskCacheHits = new AtomicLong();
    public final AtomicLong kernelLaunches = new AtomicLong();

    /** The time from a batch's first launch until its last kernel, or the read that waits for that, has ended. */
    public final AtomicLong kernelNanos = new AtomicLong();

    /** This and {@link #bytesFromDevice} also count memory that the device shares with the host. */
    public final AtomicLong bytesToDevice = new AtomicLong();

    public final AtomicLong bytesFromDevice = new AtomicLong();

    /** The batches that ran on their callers' threads, which dispatch counts without its lock. */
    public final LongAdder inlineBatches = new LongAdder();

    /** The runs that found no memory, and were tried again as two halves. Each counts as a failure and a retry. */
    public final AtomicLong halvings = new AtomicLong();

    /** Held by running batches. */
    public final AtomicLong bytesInUse = new AtomicLong();

    /** All that is allocated: in use, or idle in a pool or a cache. */
    public final AtomicLong bytesAllocated = new AtomicLong();
}
