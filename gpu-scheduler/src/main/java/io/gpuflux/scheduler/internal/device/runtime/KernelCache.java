package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One lane's kernel objects for one program. They hold their arguments, and so cannot be shared between threads. */
final class KernelCache implements AutoCloseable {
    final CachedProgram program;

    private final DeviceContext session;
    private final Handles handles;
    private final Map<String, Kernel> byName = new HashMap<>();

    KernelCache(DeviceContext session, CachedProgram program) {
        this.session = session;
        this.program = program;
        this.handles = new Handles(session.driver);
        program.users.join();
    }

    Kernel get(String name) {
        return byName.computeIfAbsent(
                name, absent -> new Kernel(handles.own(session.driver.createKernel(program.handle(), name))));
    }

    @Override
    public void close() {
        handles.close();
        program.users.leave();
    }

    final class Kernel {
        private final Handle handle;
        private @Nullable Object[] current = new Object[0];

        private Kernel(Handle handle) {
            this.handle = handle;
        }

        int maxGroupSize() {
            return session.driver.maxGroupSize(handle, session.device.device());
        }

        /** Sets only the arguments that have changed, which from one batch to the next is few or none. */
        void launch(Handle queue, long groups, int groupSize, Object[] arguments) {
            if (current.length < arguments.length) {
                current = Arrays.copyOf(current, arguments.length);
            }
            for (int i = 0; i < arguments.length; i++) {
                Object value = forDriver(arguments[i]);
                if (!value.equals(current[i])) {
                    session.driver.setArgument(handle, i, value);
                    current[i] = value;
                }
            }
            session.driver.launch(queue, handle, groups, groupSize);
        }
    }

    private static Object forDriver(Object argument) {
        if (argument instanceof Allocation block) {
            return block.handle();
        }
        if (argument instanceof Integer || argument instanceof Long || argument instanceof LocalMemory) {
            return argument;
        }
        throw new IllegalArgumentException(
                "A kernel takes a Buffer, an Integer, a Long or a LocalMemory, not " + argument);
    }
}
