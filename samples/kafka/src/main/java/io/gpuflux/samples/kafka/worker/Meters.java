package io.gpuflux.samples.kafka.worker;

import java.util.Arrays;

/** What a worker has done, and where its polling thread's time went. It is for that thread alone. */
public final class Meters {
    /** What the polling thread can be doing. */
    public enum Phase {
        POLLING,
        DECODING,
        COMMITTING,
        PAUSED
    }

    private final long[] nanos = new long[Phase.values().length];
    private long mark = System.nanoTime();
    long read;
    long committed;
    long deadLetters;

    /** Charges the time since the last call to a phase. What comes before the first sample is start-up. */
    @SuppressWarnings("EnumOrdinal")
    void spent(Phase phase) {
        long now = System.nanoTime();
        nanos[phase.ordinal()] += read > 0 ? now - mark : 0;
        mark = now;
    }

    @SuppressWarnings("EnumOrdinal")
    public double share(Phase phase) {
        return nanos[phase.ordinal()] / (double) totalNanos();
    }

    public long totalNanos() {
        return Arrays.stream(nanos).sum();
    }

    /** Returns the samples read, those read again after a rewind included. */
    public long read() {
        return read;
    }

    public long committed() {
        return committed;
    }

    @Override
    public String toString() {
        return "committed " + (committed - deadLetters) + " samples and " + deadLetters + " dead letters";
    }
}
