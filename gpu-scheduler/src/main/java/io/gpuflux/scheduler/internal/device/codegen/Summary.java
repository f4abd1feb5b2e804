package io.gpuflux.scheduler.internal.device.codegen;

import java.nio.ByteBuffer;

/** What a kernel keeps beside a histogram's counts, as summary.cl has it. Buckets are numbered from the first. */
record Summary(double sum, double min, double max, long lowest, int highest) {
    static final int BYTES = 32;
    static final Summary NONE = new Summary(0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Long.MAX_VALUE, -1);

    /** Reads one, and moves on past it. */
    static Summary read(ByteBuffer from) {
        return new Summary(
                from.getDouble(),
                from.getDouble(),
                from.getDouble(),
                Integer.toUnsignedLong(from.getInt()),
                from.getInt());
    }

    Summary plus(Summary other) {
        return new Summary(
                sum + other.sum,
                Math.min(min, other.min),
                Math.max(max, other.max),
                Math.min(lowest, other.lowest),
                Math.max(highest, other.highest));
    }

    /** Returns the lowest bucket that was touched, or 0 if none was. */
    int first() {
        return highest < 0 ? 0 : (int) lowest;
    }

    /** Returns how many buckets there are from the lowest that was touched to the highest. */
    int touched() {
        return highest + 1 - first();
    }
}
