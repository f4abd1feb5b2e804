package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.DeviceRuntime.Generation;
import io.gpuflux.scheduler.internal.device.runtime.Driver.Handle;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A lane's command queue and kernel objects, made when first needed. One thread uses it, for one run at a time. */
public final class CommandQueue implements AutoCloseable {
    private final Supplier<Generation> current;
    private final MemoryBudget budget;
    private @Nullable Binding binding;
    private @Nullable Execution run;
    private boolean closed;

    CommandQueue(Supplier<Generation> current, MemoryBudget budget) {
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
    public Execution begin(Requirements needs) {
        if (closed || run != null) {
            throw new IllegalStateException(closed ? "The queue is closed" : "The queue's last run is still open");
        }
        Generation generation = current.get();
        CachedProgram program = generation.programs().acquire(needs.source());
        try {
            program.await();
            List<Allocation> blocks = budget.reserve(generation.pool(), needs);
            return start(generation, program, needs, blocks);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw generation.session().device.failure(e);
        } finally {
            program.users.leave();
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

    private Execution start(Generation generation, CachedProgram program, Requirements needs, List<Allocation> blocks) {
        DeviceContext session = generation.session();
        boolean failed = false;
        program.runBegan();
        try {
            needs.onStarted().run();
            try {
                Binding bound = bind(session);
                Execution started = new Execution(
                        session,
                        bound.queue(),
                        bound.kernels(program),
                        needs,
                        blocks,
                        broken -> end(generation, program, blocks, broken));
                started.allocate();
                run = started;
                return started;
            } catch (DeviceException e) {
                failed = true;
                throw session.device.failure(e);
            }
        } finally {
            if (run == null) {
                end(generation, program, blocks, failed);
            }
        }
    }

    private void end(Generation generation, CachedProgram program, List<Allocation> blocks, boolean failed) {
        run = null;
        program.runEnded();
        if (failed) {
            // A queue may be useless after a failure. Releasing it also waits for whatever still uses the blocks.
            unbind();
        }
        budget.release(generation.pool(), blocks, failed);
    }

    private Binding bind(DeviceContext session) {
        if (binding != null && !binding.session.equals(session)) {
            unbind();
        }
        if (binding == null) {
            binding = new Binding(session);
        }
        return binding;
    }

    private void unbind() {
        if (binding != null) {
            binding.close();
            binding = null;
        }
    }

    /** What the lane has made in one session. */
    private static final class Binding {
        private static final int MAX_PROGRAMS = 32;

        private final DeviceContext session;
        private final Handles handles;
        private final Map<CachedProgram, KernelCache> kernels = new LinkedHashMap<>(16, 0.75f, true);
        private @Nullable Handle queue;

        Binding(DeviceContext session) {
            this.session = session;
            this.handles = new Handles(session.driver);
            session.users.join();
        }

        Handle queue() {
            if (queue == null) {
                queue = handles.own(session.driver.createQueue(session.opened().context(), session.device.device()));
            }
            return queue;
        }

        KernelCache kernels(CachedProgram program) {
            KernelCache found = kernels.get(program);
            if (found == null) {
                makeRoom();
                found = new KernelCache(session, program);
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
            session.users.leave();
        }
    }
}
