package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;

/** Owns some handles, and releases them in the reverse of the order in which they were made. Not thread-safe. */
final class Handles implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Handles.class.getName());

    private final Driver driver;
    private final Deque<Handle> owned = new ArrayDeque<>(4);

    Handles(Driver driver) {
        this.driver = driver;
    }

    Handle own(Handle handle) {
        owned.push(handle);
        return handle;
    }

    /** Releases all, whatever fails. More may be owned afterwards. */
    @Override
    public void close() {
        while (!owned.isEmpty()) {
            try {
                driver.release(owned.pop());
            } catch (RuntimeException e) {
                LOG.log(Level.DEBUG, "The driver failed to release a handle", e);
            }
        }
    }
}
