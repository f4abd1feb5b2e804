package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One piece of budgeted memory. It is counted from the moment it is reserved, under the budget's lock, and allocated
 * later, outside it, by the worker that reserved it.
 */
final class Allocation implements Buffer {
    /** Who can reach an allocation. */
    enum Kind {
        DEVICE,
        HOST,
        /** Both, in the same memory. */
        SHARED,
        /** The host, in page-locked memory that the device copies from and to. */
        PINNED
    }

    private static final byte[] ZEROS = new byte[8192];

    final Kind kind;
    final long capacity;
    final @Nullable ResidentKey key;

    // These four belong to the pool.
    int runs;
    long lastUse;
    int idleTrims;

    @Nullable
    Allocation nextDoomed;

    private final DeviceContext context;
    private @Nullable Handle buffer;
    private @Nullable ByteBuffer view;

    /** Null until the allocation is {@link #ready}. */
    private volatile @Nullable Handles handles;

    Allocation(DeviceContext context, Kind kind, long capacity, @Nullable ResidentKey key) {
        this.context = context;
        this.kind = kind;
        this.capacity = capacity;
        this.key = key;
    }

    boolean belongsTo(MemoryPool pool) {
        return context.equals(pool.context);
    }

    /** Returns whether the memory is there and, if it is a resident's, filled. */
    boolean ready() {
        return handles != null;
    }

    /** Allocates the memory and has it filled, unless that has been done. Workers that share a resident meet here. */
    void prepare(Runnable fill) {
        if (ready()) {
            return;
        }
        synchronized (this) {
            if (ready()) {
                return;
            }
            Handles made = context.handles.child();
            try {
                allocate(made);
                fill.run();
                handles = made;
            } finally {
                if (!ready()) {
                    made.release();
                }
            }
        }
    }

    Handle handle() {
        return Objects.requireNonNull(buffer);
    }

    /** Returns a new native-order view of part of the host's side. */
    ByteBuffer view(long offset, long bytes) {
        return Objects.requireNonNull(view).slice((int) offset, (int) bytes).order(ByteOrder.nativeOrder());
    }

    /** Zeroes part of the host's side. */
    void zero(long offset, long bytes) {
        ByteBuffer range = view(offset, bytes);
        while (range.hasRemaining()) {
            range.put(ZEROS, 0, Math.min(ZEROS.length, range.remaining()));
        }
    }

    void free() {
        if (handles != null) {
            handles.release();
        }
    }

    private void allocate(Handles made) {
        Driver driver = context.driver;
        DeviceContext.Opened opened = context.opened();
        if (kind == Kind.PINNED) {
            Handle pinned = made.own(driver.createPinnedBuffer(opened.context(), capacity));
            view = driver.map(opened.mapQueue(), pinned, capacity);
        } else if (kind == Kind.DEVICE) {
            buffer = made.own(driver.createBuffer(opened.context(), capacity));
        } else {
            Handle host = made.own(driver.allocateHost(capacity));
            view = driver.view(host);
            if (kind == Kind.SHARED) {
                buffer = made.own(driver.createSharedBuffer(opened.context(), host));
            }
        }
    }
}
