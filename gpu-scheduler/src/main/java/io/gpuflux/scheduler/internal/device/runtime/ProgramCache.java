package io.gpuflux.scheduler.internal.device.runtime;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One context's programs, by source. Each is built once, on a thread of its own; the least recently used go first. */
final class ProgramCache {
    static final int CAPACITY = 128;

    private final DeviceContext context;

    @GuardedBy("this")
    private final Map<String, CachedProgram> programs = new LinkedHashMap<>(16, 0.75f, true);

    @GuardedBy("this")
    private boolean closed;

    ProgramCache(DeviceContext context) {
        this.context = context;
    }

    /** Returns a future of the caller's own, whose cancellation harms nobody else. */
    synchronized CompletableFuture<?> prepare(String source) {
        return find(source).built.copy();
    }

    /** Returns a program, built or not, with a reference for the caller. */
    synchronized CachedProgram acquire(String source) {
        CachedProgram program = find(source);
        program.handles.retain();
        return program;
    }

    /** Refuses further requests, and returns the programs, whose references from the cache the caller must release. */
    synchronized List<CachedProgram> close() {
        closed = true;
        List<CachedProgram> all = new ArrayList<>(programs.values());
        programs.clear();
        all.forEach(CachedProgram::evict);
        return all;
    }

    @GuardedBy("this")
    private CachedProgram find(String source) {
        if (closed) {
            throw context.device.failure("its context was closed");
        }
        CachedProgram found = programs.get(source);
        if (found != null) {
            return found;
        }
        CachedProgram program = new CachedProgram(context, source);
        program.handles.retain();
        try {
            context.threads.execute(() -> build(program));
        } catch (OutOfMemoryError noThread) {
            program.handles.release();
            program.handles.release();
            throw context.device.failure(noThread);
        }
        programs.put(source, program);
        evictSurplus();
        return program;
    }

    private void build(CachedProgram program) {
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
            program.built.completeExceptionally(context.device.failure(failure));
        } else if (!program.built.complete(true)) {
            // The context was closed meanwhile, so saving at once can stall no stream.
            program.save();
        }
    }

    private synchronized boolean forget(CachedProgram program) {
        return programs.remove(program.source, program);
    }

    @GuardedBy("this")
    private void evictSurplus() {
        Iterator<CachedProgram> oldestFirst = programs.values().iterator();
        while (programs.size() > CAPACITY && oldestFirst.hasNext()) {
            CachedProgram program = oldestFirst.next();
            if (program.built.isDone()) {
                oldestFirst.remove();
                program.evict();
                context.threads.execute(program.handles::release);
            }
        }
    }
}
