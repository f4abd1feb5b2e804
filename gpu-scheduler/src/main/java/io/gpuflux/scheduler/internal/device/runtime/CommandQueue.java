package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A worker's command queue and kernel objects, made when first needed. One thread uses it, for one run at a time. */
public final class CommandQueue implements AutoCloseable {
    private static final int MAX_PROGRAMS = 32;

    private final Supplier<DeviceContext> current;
    private final Map<CachedProgram, KernelCache> kernels = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable Binding binding;
    private @Nullable DeviceRun run;
    private boolean closed;

    /** The driver's queue, in the context of the latest run. */
    private record Binding(DeviceContext context, Handles handles, Handle queue) {}

    CommandQueue(Supplier<DeviceContext> current) {
        this.current = current;
    }

    /**
     * Waits for the program and for memory, tells {@link Requirements#onStarted}, and then allocates what is not pooled and
     * uploads the residents that the device lacks. If it throws, it holds nothing.
     *
     * @throws DeviceException if the driver fails, the context is closed or reset meanwhile, or the thread is interrupted
     * @throws io.gpuflux.scheduler.internal.backend.UnfitException if the run could not fit even alone
     */
    public DeviceRun begin(Requirements requirements) {
        if (closed || run != null) {
            throw new IllegalStateException(closed ? "The queue is closed" : "The queue's last run is still open");
        }
        DeviceContext context = current.get();
        CachedProgram program = context.programs.acquire(requirements.source());
        try {
            program.await();
            run = new DeviceRun(this, program, requirements);
            run.start();
            return run;
        } catch (RuntimeException | Error e) {
            closeRun();
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw context.device.failure(e);
        } finally {
            program.handles.release();
        }
    }

    @Override
    public void close() {
        closed = true;
        closeRun();
        unbind();
    }

    /** Returns the driver's queue in a context. What was made in another context is released first. */
    Handle handle(DeviceContext context) {
        if (binding == null || !binding.context.equals(context)) {
            unbind();
            Handle queue = context.driver.createQueue(context.opened().context(), context.device.device());
            Handles handles = context.handles.child();
            binding = new Binding(context, handles, handles.own(queue));
        }
        return binding.queue;
    }

    KernelCache kernels(CachedProgram program) {
        KernelCache found = kernels.get(program);
        if (found == null) {
            makeRoom();
            found = new KernelCache(program);
            kernels.put(program, found);
        }
        return found;
    }

    void runEnded(boolean failed) {
        run = null;
        if (failed) {
            // A queue may be useless after a failure. Releasing it also waits for whatever still uses the allocations.
            unbind();
        }
    }

    private void closeRun() {
        if (run != null) {
            run.close();
        }
    }

    private void makeRoom() {
        for (Iterator<KernelCache> oldestFirst = kernels.values().iterator(); oldestFirst.hasNext(); ) {
            KernelCache old = oldestFirst.next();
            if (kernels.size() >= MAX_PROGRAMS || old.program.evicted()) {
                oldestFirst.remove();
                old.close();
            }
        }
    }

    private void unbind() {
        if (binding != null) {
            binding.handles.release();
            binding = null;
        }
        kernels.values().forEach(KernelCache::close);
        kernels.clear();
    }
}
