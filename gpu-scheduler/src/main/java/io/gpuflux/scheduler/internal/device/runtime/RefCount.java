package io.gpuflux.scheduler.internal.device.runtime;

import java.util.concurrent.atomic.AtomicInteger;

/** Counts who uses something, starting with its maker. Whoever leaves last frees it. */
final class RefCount {
    private final AtomicInteger count = new AtomicInteger(1);
    private final Runnable free;

    RefCount(Runnable free) {
        this.free = free;
    }

    /** Adds a user. The caller must know that there still is one. */
    void join() {
        count.incrementAndGet();
    }

    void leave() {
        if (count.decrementAndGet() == 0) {
            free.run();
        }
    }
}
