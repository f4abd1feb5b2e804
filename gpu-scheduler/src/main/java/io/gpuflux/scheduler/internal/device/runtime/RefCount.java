package io.gpuflux.scheduler.internal.device.runtime;

import java.util.concurrent.atomic.AtomicInteger;

/** A reference count, which starts at one for the maker. The last release frees what is counted. */
final class RefCount {
    private final AtomicInteger count = new AtomicInteger(1);
    private final Runnable free;

    RefCount(Runnable free) {
        this.free = free;
    }

    /** The caller must know that the count has not reached zero. */
    void retain() {
        count.incrementAndGet();
    }

    void release() {
        if (count.decrementAndGet() == 0) {
            free.run();
        }
    }
}
