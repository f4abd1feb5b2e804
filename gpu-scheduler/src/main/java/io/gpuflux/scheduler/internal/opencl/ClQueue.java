package io.gpuflux.scheduler.internal.opencl;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.opencl.ClContext.Generation;
import io.gpuflux.scheduler.internal.opencl.Driver.Handle;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A lane's command queue and kernel objects, made when first needed. One thread uses it, for one run at a time. */
public final class ClQueue implements AutoCloseable {
    private final Supplier<Generation> current;
    private final MemoryBudget budget;
    private @Nullable Binding binding;
    private @Nullable Run run;
    private boolean closed;

    ClQueue(Supplier<Generation> current, MemoryBudget budget) {
        this.current = current;
        this.budget = budget;
    }

    /**
     * Waits for the program and for memory, tells {@link Needs#onStarted}, and then allocates what is not pooled and
     * uploads the residents that the device lacks. If it throws, it holds nothing.
     *
     * @throws DeviceException if the driver fails, the context is closed or reset meanwhile, or the thread is interrupted
     * @throws io.gpuflux.scheduler.internal.backend.UnfitException if the run could not fit even alone
     */
    public Run begin(Needs needs) {
        if (closed || run != null) {
            throw new IllegalStateException(closed ? "The queue is closed" : "The queue's last run is still open");
        }
        Generation generation = current.get();
        Program program = generation.programs().acquire(needs.source());
        try {
            program.await();
            List<Block> blocks = budget.reserve(generation.pool(), needs);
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

    private Run start(Generation generation, Program program, Needs needs, List<Block> blocks) {
        Session session = generation.session();
        boolean failed = false;
        program.runBegan();
        try {
            needs.onStarted().run();
            try {
                Binding bound = bind(session);
                Run started = new Run(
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

    private void end(Generation generation, Program program, List<Block> blocks, boolean failed) {
        run = null;
        program.runEnded();
        if (failed) {
            // A queue may be useless after a failure. Releasing it also waits for whatever still uses the blocks.
            unbind();
        }
        budget.release(generation.pool(), blocks, failed);
    }

    private Binding bind(Session session) {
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

        private final Session session;
        private final Handles handles;
        private final Map<Program, Kernels> kernels = new LinkedHashMap<>(16, 0.75f, true);
        private @Nullable Handle queue;

        Binding(Session session) {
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

        Kernels kernels(Program program) {
            Kernels found = kernels.get(program);
            if (found == null) {
                makeRoom();
                found = new Kernels(session, program);
                kernels.put(program, found);
            }
            return found;
        }

        private void makeRoom() {
            for (Iterator<Kernels> oldestFirst = kernels.values().iterator(); oldestFirst.hasNext(); ) {
                Kernels old = oldestFirst.next();
                if (kernels.size() >= MAX_PROGRAMS || old.program.evicted()) {
                    oldestFirst.remove();
                    old.close();
                }
            }
        }

        void close() {
            handles.close();
            kernels.values().forEach(Kernels::close);
            session.users.leave();
        }
    }
}
