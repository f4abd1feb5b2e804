package io.gpuflux.scheduler.internal.device.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.support.Daemon;
import io.gpuflux.scheduler.internal.support.FullHeap;
import io.gpuflux.scheduler.internal.support.TaskQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** One context's programs, by source. Each is built once, in turn on a few threads; the least recently used go first. */
final class ProgramCache {
    static final int CAPACITY = 128;

    /** Two, so that one long build holds up no other. More would only take the application's cores. */
    static final int BUILD_THREADS = 2;

    /**
     * A build that dispatch has given up still waits here, so behind a compiler that hangs they would pile up. This is twice
     * what dispatch has under way, so that nothing else reaches it.
     */
    static final int MOST_UNBUILT = 1024;

    private final DeviceContext context;
    private final TaskQueue compiler;
    private final ScheduledExecutorService timer;

    @GuardedBy("this")
    private final Map<String, CachedProgram> programs = new LinkedHashMap<>(16, 0.75f, true);

    @GuardedBy("this")
    private boolean closed;

    ProgramCache(DeviceContext context) {
        this.context = context;
        compiler = new TaskQueue("build-" + context.device.info().id(), BUILD_THREADS);
        timer = Daemon.timer("save-" + context.device.info().id());
    }

    /** Returns a future of the caller's own, whose cancellation harms nobody else. */
    synchronized CompletableFuture<Device.Code> prepare(String source) {
        CachedProgram program = find(source, false);
        return program.built.thenApply(done -> program.code);
    }

    /** Returns a program, built or not, with a reference for the caller. A worker waits for it, so its build goes first. */
    synchronized CachedProgram acquire(String source) {
        CachedProgram program = find(source, true);
        program.handles.retain();
        return program;
    }

    /** Runs a task that may compile, after a delay and then ahead of the builds, so that closing finds few of them left. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void compileLater(Duration delay, Runnable task) {
        timer.schedule(() -> compiler.executeFirst(task), delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Ends the builds that wait. Refuses further requests, and returns the programs, whose references from the cache the caller must release. */
    synchronized List<CachedProgram> close() {
        closed = true;
        List<CachedProgram> all = new ArrayList<>(programs.values());
        programs.clear();
        all.forEach(CachedProgram::evict);
        return all;
    }

    @GuardedBy("this")
    private CachedProgram find(String source, boolean urgent) {
        if (closed) {
            throw context.device.failure("its context was closed");
        }
        CachedProgram found = programs.get(source);
        if (found != null) {
            return found;
        }
        if (programs.size() - countBuilt() >= MOST_UNBUILT) {
            throw context.device.failure(MOST_UNBUILT + " builds are waiting for its compiler already");
        }
        CachedProgram program = new CachedProgram(context, source);
        program.handles.retain();
        try {
            Executor queue = urgent ? compiler::executeFirst : compiler;
            queue.execute(() -> build(program));
        } catch (OutOfMemoryError noThread) {
            program.handles.release();
            program.handles.release();
            throw context.device.failure(noThread);
        }
        programs.put(source, program);
        return program;
    }

    private void build(CachedProgram program) {
        if (program.evicted()) {
            // Whoever closed the cache fails its future.
            program.handles.release();
            return;
        }
        Throwable failure = null;
        try {
            program.build();
        } catch (RuntimeException | Error e) {
            failure = e;
            if (forget(program)) {
                program.handles.release();
            }
        }
        program.handles.release();
        if (failure != null) {
            fail(program, failure);
        } else if (!program.built.complete(true)) {
            // The context was closed meanwhile, and nobody would wait for a save, which may compile again.
            program.skipSave();
        }
        evictSurplus();
    }

    private void fail(CachedProgram program, Throwable failure) {
        while (!program.built.isDone()) {
            try {
                program.built.completeExceptionally(context.device.failure(failure));
            } catch (VirtualMachineError full) {
                FullHeap.pause();
            }
        }
    }

    private synchronized boolean forget(CachedProgram program) {
        return programs.remove(program.source, program);
    }

    private synchronized long countBuilt() {
        return programs.values().stream()
                .filter(program -> program.built.isDone())
                .count();
    }

    /** Programs that wait to be built do not count, or a burst of them would push out those that are in use. */
    private synchronized void evictSurplus() {
        long surplus = countBuilt() - CAPACITY;
        Iterator<CachedProgram> oldestFirst = programs.values().iterator();
        while (surplus > 0 && oldestFirst.hasNext()) {
            CachedProgram program = oldestFirst.next();
            if (program.built.isDone()) {
                surplus--;
                oldestFirst.remove();
                program.evict();
                context.threads.execute(program.handles::release);
            }
        }
    }
}
