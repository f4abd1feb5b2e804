package io.gpuflux.scheduler.internal.device.runtime;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One session's programs, by source. Each is built once, on a thread of its own; the least recently used go first. */
final class ProgramCache {
    static final int CAPACITY = 128;

    private final DeviceContext session;
    private final @Nullable DiskCache disk;
    private final Map<String, CachedProgram> programs = new LinkedHashMap<>(16, 0.75f, true);
    private boolean closed;

    ProgramCache(DeviceContext session, @Nullable DiskCache disk) {
        this.session = session;
        this.disk = disk;
    }

    /** Returns a future of the caller's own, whose cancellation harms nobody else. */
    synchronized CompletableFuture<?> prepare(String source) {
        return find(source).built.copy();
    }

    /** Returns a program, built or not, with the caller as one of its users. */
    synchronized CachedProgram acquire(String source) {
        CachedProgram program = find(source);
        program.users.join();
        return program;
    }

    /** Refuses further requests, and returns the programs, which the caller must leave in the cache's stead. */
    synchronized List<CachedProgram> close() {
        closed = true;
        List<CachedProgram> all = new ArrayList<>(programs.values());
        programs.clear();
        all.forEach(CachedProgram::evict);
        return all;
    }

    private CachedProgram find(String source) {
        if (closed) {
            throw session.device.failure("its context was closed");
        }
        CachedProgram found = programs.get(source);
        if (found != null) {
            return found;
        }
        CachedProgram program = new CachedProgram(session, disk, source);
        program.users.join();
        try {
            session.threads.execute(() -> build(program));
        } catch (OutOfMemoryError noThread) {
            program.users.leave();
            program.users.leave();
            throw session.device.failure(noThread);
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
                program.users.leave();
            }
        }
        program.users.leave();
        if (failure != null) {
            program.built.completeExceptionally(session.device.failure(failure));
        } else if (!program.built.complete(true)) {
            // The context was closed meanwhile, so there is no stream to keep out of the way of.
            program.save();
        }
    }

    private synchronized boolean forget(CachedProgram program) {
        return programs.remove(program.source, program);
    }

    private void evictSurplus() {
        Iterator<CachedProgram> oldestFirst = programs.values().iterator();
        while (programs.size() > CAPACITY && oldestFirst.hasNext()) {
            CachedProgram program = oldestFirst.next();
            if (program.built.isDone()) {
                oldestFirst.remove();
                program.evict();
                session.threads.execute(program.users::leave);
            }
        }
    }
}
