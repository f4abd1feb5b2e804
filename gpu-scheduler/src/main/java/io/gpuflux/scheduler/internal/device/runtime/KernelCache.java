package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.util.HashMap;
import java.util.Map;

/** One worker's kernel objects for one program. They hold their arguments, and so cannot be shared between threads. */
final class KernelCache {
    final CachedProgram program;

    private final DeviceContext context;
    private final Handles handles;
    private final Map<String, Kernel> byName = new HashMap<>();

    /** A kernel, and the value that each of its arguments was last set to. */
    private record Kernel(Handle handle, Map<Integer, Object> arguments) {}

    KernelCache(CachedProgram program) {
        this.context = program.context;
        this.program = program;
        this.handles = program.handles.child();
    }

    /** Sets only the arguments that have changed, which from one batch to the next is few or none. */
    void launch(Handle queue, String name, long groups, int groupSize, Object[] arguments) {
        Kernel kernel = byName.computeIfAbsent(name, this::create);
        try {
            for (int i = 0; i < arguments.length; i++) {
                Object value = forDriver(arguments[i]);
                if (!value.equals(kernel.arguments.get(i))) {
                    context.driver.setArgument(kernel.handle, i, value);
                    kernel.arguments.put(i, value);
                }
            }
            context.driver.launch(queue, kernel.handle, groups, groupSize);
        } catch (DeviceException e) {
            requireGroupToFit(kernel, groupSize, e);
            throw e;
        }
    }

    void close() {
        handles.release();
    }

    private Kernel create(String name) {
        return new Kernel(handles.own(context.driver.createKernel(program.handle(), name)), new HashMap<>());
    }

    /** Asked only after a launch has failed, so that a driver which understates the limit is not held to it. */
    private void requireGroupToFit(Kernel kernel, int groupSize, DeviceException refusal) {
        int largest;
        try {
            largest = context.driver.maxGroupSize(kernel.handle, context.device.device());
        } catch (DeviceException unanswered) {
            return;
        }
        if (groupSize > largest) {
            throw new UnfitException(context.device.failure("a kernel allows groups of " + largest + " work-items, not "
                    + groupSize + "; choose smaller ones with Tuning.withGroupSize (" + refusal.getMessage() + ")"));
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
