package io.gpuflux.scheduler.internal.dispatch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A round-robin queue: channels take turns, one batch each. */
final class FairQueue {
    /** In the order of their turns. None is empty. */
    private final Map<ChannelState, Deque<Job>> byChannel = new LinkedHashMap<>();

    private int size;

    int size() {
        return size;
    }

    /** Adds a batch. One that has failed before goes ahead of its channel's others, whose results wait for it. */
    void add(Job job) {
        Deque<Job> jobs = byChannel.computeIfAbsent(job.channel, channel -> new ArrayDeque<>(4));
        if (job.failure == null) {
            jobs.addLast(job);
        } else {
            jobs.addFirst(job);
        }
        size++;
    }

    /** Takes a batch from the first channel that may have its turn. */
    @Nullable
    Job poll(Predicate<ChannelState> eligible) {
        for (Map.Entry<ChannelState, Deque<Job>> entry : byChannel.entrySet()) {
            if (eligible.test(entry.getKey())) {
                return takeTurn(entry.getValue());
            }
        }
        return null;
    }

    private Job takeTurn(Deque<Job> jobs) {
        Job job = jobs.remove();
        byChannel.remove(job.channel);
        if (!jobs.isEmpty()) {
            byChannel.put(job.channel, jobs);
        }
        size--;
        return job;
    }

    List<Job> remove(ChannelState channel) {
        Deque<Job> jobs = size == 0 ? null : byChannel.remove(channel);
        List<Job> removed = jobs == null ? List.of() : List.copyOf(jobs);
        size -= removed.size();
        return removed;
    }

    /** Allocates nothing. */
    void clear() {
        byChannel.clear();
        size = 0;
    }

    List<Job> removeAll() {
        List<Job> all = new ArrayList<>(size);
        while (!byChannel.isEmpty()) {
            all.add(takeTurn(byChannel.values().iterator().next()));
        }
        return all;
    }
}
