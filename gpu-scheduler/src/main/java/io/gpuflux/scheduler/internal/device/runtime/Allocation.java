package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One piece of budgeted memory. It is counted from the moment it is reserved, under the budget's lock, and allocated
 * later, outside it, by the lane that reserved it.
 */
final class Allocation implements Buffer {
    /** Who can reach a block. */
    enum Kind {
        DEVICE,
        HOST,
        /** Both, in the same memory. */
        SHARED,
        /** Both, each in its own copy. */
        STAGED;

        long cost(long capacity) {
            return this == STAGED ? 2 * capacity : capacity;
        }
    }

    private static final byte[] ZEROS = new byte[8192];

    final Kind kind;
    final long capacity;
    final @Nullable ResidentKey key;

    // Guarded by the budget's lock.
    int runs;
    long lastUse;
    int idleTrims;

    private final DeviceContext session;
    private final Handles handles;
    private @Nullable Handle buffer;
    private @Nullable ByteBuffer view;
    private volatile boolean ready;

    Allocation(DeviceContext session, Kind kind, long capacity, @Nullable ResidentKey key) {
        this.session = session;
        this.kind = kind;
        this.capacity = capacity;
        this.key = key;
        this.handles = new Handles(session.driver);
        session.users.join();
    }

    long cost() {
        return kind.cost(capacity);
    }

    /** Returns whether the memory is there and, if it is a resident's, filled. */
    boolean ready() {
        return ready;
    }

    /** Allocates the memory and has it filled, unless that has been done. Lanes that share a resident meet here. */
    void prepare(Runnable fill) {
        if (ready) {
            return;
        }
        synchronized (this) {
            try {
                if (!ready) {
                    allocate();
                    fill.run();
                    ready = true;
                }
            } finally {
                if (!ready) {
                    handles.close();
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
        handles.close();
        session.users.leave();
    }

    private void allocate() {
        Driver driver = session.driver;
        DeviceContext.Opened opened = session.opened();
        if (kind == Kind.STAGED && opened.transfer() == Transfer.PINNED) {
            Handle pinned = handles.own(driver.createPinnedBuffer(opened.context(), capacity));
            view = driver.map(opened.mapQueue(), pinned, capacity);
        } else if (kind != Kind.DEVICE) {
            Handle host = handles.own(driver.allocateHost(capacity));
            view = driver.view(host);
            if (kind == Kind.SHARED) {
                buffer = handles.own(driver.createSharedBuffer(opened.context(), host));
            }
        }
        if (kind == Kind.DEVICE || kind == Kind.STAGED) {
            buffer = handles.own(driver.createBuffer(opened.context(), capacity));
        }
    }
}
