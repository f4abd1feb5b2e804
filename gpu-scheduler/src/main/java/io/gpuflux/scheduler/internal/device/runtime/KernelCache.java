package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One worker's kernel objects for one program. They hold their arguments, and so cannot be shared between threads. */
final class KernelCache implements AutoCloseable {
    final CachedProgram program;

    private final DeviceContext context;
    private final Handles handles;
    private final Map<String, Kernel> byName = new HashMap<>();

    KernelCache(DeviceContext context, CachedProgram program) {
        this.context = context;
        this.program = program;
        this.handles = new Handles(context.driver);
        program.refCount.retain();
    }

    Kernel get(String name) {
        return byName.computeIfAbsent(
                name, absent -> new Kernel(handles.own(context.driver.createKernel(program.handle(), name))));
    }

    @Override
    public void close() {
        handles.close();
        program.refCount.release();
    }

    final class Kernel {
        private final Handle handle;
        private @Nullable Object[] current = new Object[0];

        private Kernel(Handle handle) {
            this.handle = handle;
        }

        int maxGroupSize() {
            return context.driver.maxGroupSize(handle, context.device.device());
        }

        /** Sets only the arguments that have changed, which from one batch to the next is few or none. */
        void launch(Handle queue, long groups, int groupSize, Object[] arguments) {
            if (current.length < arguments.length) {
                current = Arrays.copyOf(current, arguments.length);
            }
            for (int i = 0; i < arguments.length; i++) {
                Object value = forDriver(arguments[i]);
                if (!value.equals(current[i])) {
                    context.driver.setArgument(handle, i, value);
                    current[i] = value;
                }
            }
            context.driver.launch(queue, handle, groups, groupSize);
        }
    }

    private static Object forDriver(Object argument) {
        if (argument instanceof Allocation allocation) {
            return allocation.handle();
        }
        if (argument instanceof Integer || argument instanceof Long || argument instanceof LocalMemory) {
            return argument;
        }
        throw new IllegalArgumentException(
                "A kernel takes a Buffer, an Integer, a Long or a LocalMemory, not " + argument);
    }
}
