package io.gpuflux.scheduler.internal.dispatch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue in which channels take turns, one batch each. Guarded by the scheduler's lock. */
final class FairQueue {
    private final IdentityHashMap<ChannelState, ArrayDeque<Job>> byFlow = new IdentityHashMap<>();
    private final ArrayDeque<ArrayDeque<Job>> turns = new ArrayDeque<>();
    private int size;

    int size() {
        return size;
    }

    /** Adds a batch. One that has failed before goes ahead of its channel's others, whose results wait for it. */
    void add(Job job) {
        ArrayDeque<Job> jobs = byFlow.get(job.flow);
        if (jobs == null) {
            jobs = new ArrayDeque<>(4);
            byFlow.put(job.flow, jobs);
            turns.add(jobs);
        }
        if (job.failure == null) {
            jobs.addLast(job);
        } else {
            jobs.addFirst(job);
        }
        size++;
    }

    @Nullable
    Job poll() {
        ArrayDeque<Job> jobs = turns.poll();
        if (jobs == null) {
            return null;
        }
        Job job = jobs.remove();
        if (jobs.isEmpty()) {
            byFlow.remove(job.flow);
        } else {
            turns.add(jobs);
        }
        size--;
        return job;
    }

    Collection<Job> remove(ChannelState flow) {
        ArrayDeque<Job> jobs = byFlow.remove(flow);
        if (jobs == null) {
            return List.of();
        }
        turns.remove(jobs);
        size -= jobs.size();
        return jobs;
    }

    List<Job> removeAll() {
        List<Job> all = new ArrayList<>(size);
        for (Job job = poll(); job != null; job = poll()) {
            all.add(job);
        }
        return all;
    }
}
