package io.gpuflux.scheduler.internal.jvm;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.TimeUnit;

/**
 * Chooses between two ways to do the same work, by timing both. Any thread may use it.
 *
 * <p>Vector code is the faster only once the JIT has compiled it, which takes running it. Until then it is many times
 * slower, and on some processors, compilers and data it stays so. So the way that leads does the work, and the other
 * gets trials, paid for with a share of the leader's time: a large share while the vector code is warming up, and a
 * tiny one from then on.
 */
final class Race {
    /** The plain way, which is tolerable from the start, and the vector way. */
    enum Way {
        PLAIN,
        VECTOR
    }

    /** Work that ends sooner than this is not worth generating and compiling more code for. */
    private static final long HEAD_START = TimeUnit.MILLISECONDS.toNanos(1);

    /** How long the vector code may run before it is taken to be as fast as it will get. */
    private static final long WARM_UP = TimeUnit.MILLISECONDS.toNanos(1500);

    private static final int WARMING_SHARE = 2;
    private static final int SETTLED_SHARE = 128;

    /** A run that was slower than the estimate may have lost its core, so the estimate rises only by this factor. */
    private static final double MOST_RISE = 1.1;

    /** A trial wins only by a clear gain. */
    private static final double LEAD = 0.95;

    /** One short trial is often lucky on a shared core, so the leader changes only after so many wins in a row. */
    private static final int WINS_TO_LEAD = 4;

    /** What work is estimated to cost in the leader's way. */
    @GuardedBy("this")
    private double leaderCost = Double.POSITIVE_INFINITY;

    @GuardedBy("this")
    private int wins;

    @GuardedBy("this")
    private Way leader = Way.PLAIN;

    /** The time that trials may take now. A lost trial is paid from it, and so puts the next one off. */
    @GuardedBy("this")
    private long trialNanos = -HEAD_START;

    @GuardedBy("this")
    private long vectorNanos;

    synchronized Way leader() {
        return leader;
    }

    /** Returns the way to do the next work. If that is not the leader's, the work is a trial, and should be short. */
    synchronized Way next() {
        return trialNanos > 0 ? other(leader) : leader;
    }

    /** Notes how long some work took. Any measure of work will do, if it is always the same. */
    synchronized void record(Way way, long work, long nanos) {
        double cost = (double) Math.max(1, nanos) / work;
        vectorNanos += way == Way.VECTOR ? nanos : 0;
        if (way == leader) {
            leaderCost = Math.min(cost, leaderCost * MOST_RISE);
            trialNanos += nanos / (leader == Way.PLAIN && vectorNanos < WARM_UP ? WARMING_SHARE : SETTLED_SHARE);
        } else if (cost >= LEAD * leaderCost) {
            wins = 0;
            trialNanos -= nanos;
        } else if (++wins == WINS_TO_LEAD) {
            leader = way;
            leaderCost = cost;
            wins = 0;
            trialNanos = 0;
        }
    }

    private static Way other(Way way) {
        return way == Way.PLAIN ? Way.VECTOR : Way.PLAIN;
    }
}
