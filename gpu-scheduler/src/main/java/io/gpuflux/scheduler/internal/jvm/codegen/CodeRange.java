package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.bins.Binning;

/** The codes from {@code first} up to {@code end}. */
public record CodeRange(int first, int end) {
    public static final CodeRange EMPTY = new CodeRange(Binning.FIRST_BUCKET, Binning.FIRST_BUCKET);

    /** Returns the least range that holds the buckets among the first {@code size} codes. */
    public static CodeRange ofBuckets(int[] codes, int size) {
        int least = Integer.MAX_VALUE;
        int greatest = 0;
        for (int i = 0; i < size; i++) {
            if (codes[i] >= Binning.FIRST_BUCKET) {
                least = Math.min(least, codes[i]);
                greatest = Math.max(greatest, codes[i]);
            }
        }
        return greatest == 0 ? EMPTY : new CodeRange(least, greatest + 1);
    }

    public int size() {
        return end - first;
    }

    public CodeRange union(CodeRange other) {
        if (size() == 0 || other.size() == 0) {
            return size() == 0 ? other : this;
        }
        return new CodeRange(Math.min(first, other.first), Math.max(end, other.end));
    }

    /** Returns this range with room on both sides, for a next batch that is much like the last. */
    public CodeRange widened() {
        int margin = size() / 8;
        return new CodeRange(Math.max(0, first - margin), end + margin);
    }
}
