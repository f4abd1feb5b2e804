package io.gpuflux.internal.sparse;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;

/**
 * Finds a file with symmetry that lists both (i, j) and (j, i), which mirroring would double. Most files keep to one
 * triangle, and need no search.
 */
final class MirroredPairs {
    /** The places off the diagonal, in the file's order, with the row in the upper half of a long. */
    private final LongStream.Builder places = LongStream.builder();

    /** The lines of the last of those, from the first in a second triangle on. No earlier one can complete a pair. */
    private final LongStream.Builder lines = LongStream.builder();

    private boolean below;
    private boolean above;

    void add(int row, int column, long line) {
        if (row != column) {
            places.add((long) row << Integer.SIZE | column);
            below |= row > column;
            above |= row < column;
            if (below && above) {
                lines.add(line);
            }
        }
    }

    /** Refuses the first line that completes a pair. */
    void requireNone(MarketLines file) throws IOException {
        if (!below || !above) {
            return;
        }
        long[] listed = places.build().toArray();
        long[] sorted = listed.clone();
        Arrays.sort(sorted);
        BitSet seen = new BitSet(sorted.length);
        for (int i = 0; i < listed.length; i++) {
            int mirror = Arrays.binarySearch(sorted, Long.rotateLeft(listed[i], Integer.SIZE));
            if (mirror >= 0 && seen.get(mirror)) {
                long[] lastLines = lines.build().toArray();
                long row = (listed[i] >>> Integer.SIZE) + 1;
                int column = (int) listed[i] + 1;
                throw file.error(
                        lastLines[i - (listed.length - lastLines.length)],
                        "both (" + column + ", " + row + ") and (" + row + ", " + column + ") are listed, but with"
                                + " symmetry each implies the other; list one, or make the banner say general");
            }
            seen.set(Arrays.binarySearch(sorted, listed[i]));
        }
    }
}
