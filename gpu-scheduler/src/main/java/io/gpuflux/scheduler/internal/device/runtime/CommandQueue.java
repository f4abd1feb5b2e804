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
    private final Supplier<DeviceContext> current;
    private final MemoryBudget budget;
    private @Nullable Binding binding;
    private @Nullable DeviceRun run;
    private boolean closed;

    CommandQueue(Supplier<DeviceContext> current, MemoryBudget budget) {
        this.current = current;
        this.budget = budget;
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
            Map<Object, Allocation> allocations = budget.reserve(context.pool, requirements);
            return start(context, program, requirements, allocations);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw context.device.failure(e);
        } finally {
            program.refCount.release();
        }
    }

    @Override
    public void close() {
        closed = true;
        if (run != null) {
            run.close();
        }
        unbind();
    }

    private DeviceRun start(
            DeviceContext context,
            CachedProgram program,
            Requirements requirements,
            Map<Object, Allocation> allocations) {
        boolean failed = false;
        program.runBegan();
        try {
            requirements.onStarted().run();
            try {
                Binding bound = bind(context);
                DeviceRun started = new DeviceRun(
                        context,
                        bound.queue(),
                        bound.kernels(program),
                        requirements,
                        allocations,
                        broken -> end(context, program, allocations, broken));
                started.allocate();
                run = started;
                return started;
            } catch (DeviceException e) {
                failed = true;
                throw context.device.failure(e);
            }
        } finally {
            if (run == null) {
                end(context, program, allocations, failed);
            }
        }
    }

    private void end(
            DeviceContext context, CachedProgram program, Map<Object, Allocation> allocations, boolean failed) {
        run = null;
        program.runEnded();
        if (failed) {
            // A queue may be useless after a failure. Releasing it also waits for whatever still uses the allocations.
            unbind();
        }
        budget.release(context.pool, allocations.values(), failed);
    }

    private Binding bind(DeviceContext context) {
        if (binding != null && !binding.context.equals(context)) {
            unbind();
        }
        if (binding == null) {
            binding = new Binding(context);
        }
        return binding;
    }

    private void unbind() {
        if (binding != null) {
            binding.close();
            binding = null;
        }
    }

    /** What the worker has made in one context. */
    private static final class Binding {
        private static final int MAX_PROGRAMS = 32;

        private final DeviceContext context;
        private final Handles handles;
        private final Map<CachedProgram, KernelCache> kernels = new LinkedHashMap<>(16, 0.75f, true);
        private @Nullable Handle queue;

        Binding(DeviceContext context) {
            this.context = context;
            this.handles = new Handles(context.driver);
            context.refCount.retain();
        }

        Handle queue() {
            if (queue == null) {
                queue = handles.own(context.driver.createQueue(context.opened().context(), context.device.device()));
            }
            return queue;
        }

        KernelCache kernels(CachedProgram program) {
            KernelCache found = kernels.get(program);
            if (found == null) {
                makeRoom();
                found = new KernelCache(context, program);
                kernels.put(program, found);
            }
            return found;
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

        void close() {
            handles.close();
            kernels.values().forEach(KernelCache::close);
            context.refCount.release();
        }
    }
}
