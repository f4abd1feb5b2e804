package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Owns some handles, under a reference count that starts at one for the maker. The last release frees them, in the
 * reverse of the order in which they were made.
 *
 * <p>Any thread may retain and release. Only one at a time may add to the handles or clear them.
 */
final class Handles {
    private static final System.Logger LOG = System.getLogger(Handles.class.getName());

    private final Driver driver;
    private final @Nullable Handles parent;
    private final Deque<Handle> owned = new ArrayDeque<>(4);
    private final AtomicInteger references = new AtomicInteger(1);

    Handles(Driver driver, @Nullable Handles parent) {
        this.driver = driver;
        this.parent = parent;
    }

    /** Returns an owner for handles that these must outlive, as a program must its kernels. It holds a reference. */
    Handles child() {
        Handles child = new Handles(driver, this);
        retain();
        return child;
    }

    Handle own(Handle handle) {
        owned.push(handle);
        return handle;
    }

    /** The caller must know that the count has not reached zero. */
    void retain() {
        references.incrementAndGet();
    }

    void release() {
        if (references.decrementAndGet() == 0) {
            clear();
            if (parent != null) {
                parent.release();
            }
        }
    }

    /** Frees all the handles, whatever fails. More may be owned afterwards. */
    void clear() {
        while (!owned.isEmpty()) {
            try {
                driver.release(owned.pop());
            } catch (RuntimeException e) {
                LOG.log(Level.DEBUG, "The driver failed to release a handle", e);
            } catch (VirtualMachineError full) {
                // There is no room to log it, and the other handles must still go.
            }
        }
    }
}
