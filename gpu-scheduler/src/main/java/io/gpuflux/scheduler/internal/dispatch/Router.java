package io.gpuflux.scheduler.internal.dispatch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the device for batches of one kind and size, by what they were measured to cost.
 *
 * <p>A batch goes where it is expected to end first, which spreads a stream over devices in proportion to their speed.
 * The JVM keeps every core busy by itself, so of it and the devices on the same cores only the cheapest competes.
 *
 * <p>Costs change, so each device is measured in trials. The first is long enough to outlast its slow first runs. A
 * device that is then passed over gets another once the time spent elsewhere is many times what that trial would take.
 * A trial is a run of batches, since a lone batch would neither overlap with others nor have the cores to itself.
 */
final class Router {
    static final int FIRST_TRIAL = 8;

    /** The first few share the cores with the other device's last batches; the rest make the estimate's median. */
    private static final int LATER_TRIAL = 12;

    /** The time between trials, in trials' lengths. It starts short, as the JIT may still be at work, and doubles. */
    private static final int FIRST_SPACING = 2;

    private static final int LAST_SPACING = 64;

    /** A launch and its wait take about 25 us on PoCL, so what the JVM does in twice that is not worth a build. */
    private static final long TINY_NANOS = 50_000;

    private static final int SAMPLES_TO_JUDGE = 3;
    private static final long LARGE_WEIGHT = 1 << 16;

    private static final class Candidate {
        final CostEstimate cost = new CostEstimate();
        int trialBatches = FIRST_TRIAL;
        int spacing = FIRST_SPACING;
        long passedOverNanos;
    }

    private final Map<DeviceQueue, Candidate> candidates = new HashMap<>();

    void record(DeviceQueue queue, long weight, long nanos) {
        candidate(queue).cost.add(weight, nanos);
    }

    long expectedNanos(DeviceQueue queue, long weight) {
        return candidate(queue).cost.nanos(weight);
    }

    /** Whether another device could beat the fallback at all. */
    boolean isWorthADevice(DeviceQueue fallback, long weight) {
        return candidate(fallback).cost.samples() < SAMPLES_TO_JUDGE
                ? weight >= LARGE_WEIGHT
                : expectedNanos(fallback, weight) * fallback.latencyFactor() >= TINY_NANOS;
    }

    /**
     * Returns whether the GPUs among some queues, taken together, outrun the best device on the host's cores. If either
     * side has yet to be measured, it returns what was thought before.
     */
    boolean gpusLead(List<DeviceQueue> queues, long weight, boolean before) {
        boolean anyGpu = false;
        double gpuSpeed = 0;
        double hostSpeed = 0;
        for (DeviceQueue queue : queues) {
            boolean usable = !queue.breaker.isSuspect();
            boolean measured = usable && candidate(queue).cost.samples() >= SAMPLES_TO_JUDGE;
            double speed = measured ? 1.0 / Math.max(1, expectedNanos(queue, weight)) : 0;
            if (queue.traits.onHostCores()) {
                hostSpeed = Math.max(hostSpeed, speed);
            } else {
                anyGpu |= usable;
                gpuSpeed += speed;
            }
        }
        boolean known = gpuSpeed > 0 && hostSpeed > 0;
        return anyGpu && (known ? gpuSpeed > hostSpeed : before);
    }

    /** Returns one of the queues, among which the fallback's, if it is there, comes last. */
    DeviceQueue choose(List<DeviceQueue> queues, long weight) {
        DeviceQueue chosen = queues.size() == 1 ? queues.get(0) : onTrial(queues);
        if (chosen == null) {
            chosen = soonest(queues, weight);
            for (DeviceQueue queue : queues) {
                if (!queue.equals(chosen)) {
                    passOver(queue, weight, expectedNanos(chosen, weight));
                }
            }
        }
        Candidate candidate = candidate(chosen);
        candidate.trialBatches = Math.max(0, candidate.trialBatches - 1);
        candidate.passedOverNanos = 0;
        return chosen;
    }

    /** Devices hold their trials side by side, and the fallback after them. */
    private @Nullable DeviceQueue onTrial(List<DeviceQueue> queues) {
        DeviceQueue best = null;
        for (DeviceQueue queue : queues) {
            if (candidate(queue).trialBatches > 0
                    && (best == null || (!queue.isFallback && queue.held() < best.held()))) {
                best = queue;
            }
        }
        return best;
    }

    private DeviceQueue soonest(List<DeviceQueue> queues, long weight) {
        DeviceQueue best = queues.get(queues.size() - 1);
        boolean oneHost = best.traits.corePerWorker();
        for (DeviceQueue queue : queues) {
            if (oneHost && queue.traits.onHostCores() && cost(queue, weight) < cost(best, weight)) {
                best = queue;
            }
        }
        for (DeviceQueue queue : queues) {
            if (!oneHost || !queue.traits.onHostCores()) {
                int order = Long.compare(end(queue, weight), end(best, weight));
                if (order < 0 || (order == 0 && queue.held() < best.held())) {
                    best = queue;
                }
            }
        }
        return best;
    }

    /** A device that has not been measured loses every comparison. */
    private long cost(DeviceQueue queue, long weight) {
        return candidate(queue).cost.samples() == 0 ? Long.MAX_VALUE : expectedNanos(queue, weight);
    }

    private long end(DeviceQueue queue, long weight) {
        long cost = cost(queue, weight);
        return cost == Long.MAX_VALUE ? cost : queue.backlog() + cost * queue.latencyFactor();
    }

    private void passOver(DeviceQueue queue, long weight, long spentElsewhere) {
        Candidate candidate = candidate(queue);
        candidate.passedOverNanos += spentElsewhere;
        long each = Math.max(expectedNanos(queue, weight), spentElsewhere);
        // Results keep their order, so a trial holds the stream up for at least one batch's latency.
        long trialNanos = each * Math.max(LATER_TRIAL, queue.latencyFactor());
        if (candidate.passedOverNanos > trialNanos * candidate.spacing) {
            candidate.trialBatches = LATER_TRIAL;
            candidate.spacing = Math.min(2 * candidate.spacing, LAST_SPACING);
        }
    }

    private Candidate candidate(DeviceQueue queue) {
        return candidates.computeIfAbsent(queue, absent -> new Candidate());
    }
}
