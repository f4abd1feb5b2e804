package io.gpuflux.scheduler.internal.dispatch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the place for batches of one kind and size, by what they were measured to cost. Guarded by the scheduler's
 * lock.
 *
 * <p>A batch goes where it is expected to end first, which spreads a stream over devices in proportion to their speed.
 * The JVM and a CPU device draw on the same cores, so only the cheaper of the two competes.
 *
 * <p>Each place starts with a trial, long enough to outlast its slow first runs. After that a place that is passed over
 * earns credit, a small share of the time spent elsewhere, and gets another trial when it can pay for one. Trials are
 * runs of batches, since a lone batch would neither overlap with others nor have the cores to itself.
 */
final class Router {
    static final int FIRST_TRIAL = 8;

    /** The first few share the cores with the last batches of the other place; the rest make a {@link CostEstimate}'s median. */
    private static final int LATER_TRIAL = 12;

    /** The share of the time that trials may take falls from 1/2, while the JIT may still be at work, to 1/64. */
    private static final int FIRST_THRIFT = 2;

    private static final int LAST_THRIFT = 64;

    /** A launch and its wait take about 25 us on PoCL, so what the JVM does in twice that is not worth a build. */
    private static final long TINY_NANOS = 50_000;

    private static final int SAMPLES_TO_JUDGE = 3;
    private static final long LARGE_WEIGHT = 1 << 16;

    private static final class Candidate {
        final CostEstimate cost = new CostEstimate();
        int trial = FIRST_TRIAL;
        int thrift = FIRST_THRIFT;
        long credit;
    }

    private final Candidate[] candidates;

    Router(int places) {
        candidates = new Candidate[places];
        for (int index = 0; index < places; index++) {
            candidates[index] = new Candidate();
        }
    }

    void record(DeviceQueue place, long weight, long nanos) {
        cost(place).add(weight, nanos);
    }

    long expectedNanos(DeviceQueue place, long weight) {
        return cost(place).nanos(weight);
    }

    /** Whether a device could beat the JVM at all. */
    boolean isWorthADevice(DeviceQueue jvm, long weight) {
        return cost(jvm).samples() < SAMPLES_TO_JUDGE
                ? weight >= LARGE_WEIGHT
                : expectedNanos(jvm, weight) * jvm.latencyFactor() >= TINY_NANOS;
    }

    /** Returns one of the places, among which the JVM, if it is there, comes last. */
    DeviceQueue choose(List<DeviceQueue> places, long weight) {
        DeviceQueue chosen = places.size() == 1 ? places.get(0) : onTrial(places);
        if (chosen == null) {
            chosen = soonest(places, weight);
            for (DeviceQueue place : places) {
                if (place.index != chosen.index) {
                    earn(place, weight, expectedNanos(chosen, weight));
                }
            }
        }
        Candidate candidate = candidates[chosen.index];
        candidate.trial = Math.max(0, candidate.trial - 1);
        candidate.credit = 0;
        return chosen;
    }

    /** Devices hold their trials side by side, and the JVM after them. */
    private @Nullable DeviceQueue onTrial(List<DeviceQueue> places) {
        DeviceQueue best = null;
        for (DeviceQueue place : places) {
            if (candidates[place.index].trial > 0 && (best == null || (!place.isJvm() && place.held() < best.held()))) {
                best = place;
            }
        }
        return best;
    }

    private DeviceQueue soonest(List<DeviceQueue> places, long weight) {
        DeviceQueue last = places.get(places.size() - 1);
        DeviceQueue host = last.isJvm() ? cheapestHost(places, weight) : null;
        DeviceQueue best = host == null ? last : host;
        for (DeviceQueue place : places) {
            if (host == null || !place.isHost()) {
                int order = Long.compare(end(place, weight), end(best, weight));
                if (order < 0 || (order == 0 && place.held() < best.held())) {
                    best = place;
                }
            }
        }
        return best;
    }

    private DeviceQueue cheapestHost(List<DeviceQueue> places, long weight) {
        DeviceQueue best = places.get(places.size() - 1);
        for (DeviceQueue place : places) {
            if (place.isHost() && known(place, weight) < known(best, weight)) {
                best = place;
            }
        }
        return best;
    }

    private long end(DeviceQueue place, long weight) {
        return cost(place).samples() == 0
                ? Long.MAX_VALUE
                : place.backlog() + expectedNanos(place, weight) * place.latencyFactor();
    }

    private long known(DeviceQueue place, long weight) {
        return cost(place).samples() == 0 ? Long.MAX_VALUE : expectedNanos(place, weight);
    }

    private void earn(DeviceQueue place, long weight, long spentElsewhere) {
        Candidate candidate = candidates[place.index];
        candidate.credit += spentElsewhere;
        long each = Math.max(expectedNanos(place, weight), spentElsewhere);
        // Results keep their order, so a trial holds the stream up for at least one batch's latency.
        long price = each * Math.max(LATER_TRIAL, place.latencyFactor());
        if (candidate.credit > price * candidate.thrift) {
            candidate.trial = LATER_TRIAL;
            candidate.thrift = Math.min(2 * candidate.thrift, LAST_THRIFT);
        }
    }

    private CostEstimate cost(DeviceQueue place) {
        return candidates[place.index].cost;
    }
}
