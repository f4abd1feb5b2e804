package io.gpuflux.scheduler.internal.dispatch;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    @Nullable
    Job poll() {
        if (size == 0) {
            return null;
        }
        Deque<Job> jobs = byChannel.values().iterator().next();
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

    List<Job> removeAll() {
        return Stream.generate(this::poll).limit(size).toList();
    }
}
