package io.gpuflux.internal.lambda;

import io.gpuflux.internal.lambda.LiveCell.Version;
import java.util.Arrays;

/**
 * One version of each live value that some lambdas read: the one that it had when it was first asked for. So they all
 * agree, however often it is set meanwhile. One thread fills it, and after that any may ask whether it is current.
 */
public final class LiveView {
    private record Seen(LiveCell<?> cell, Version<?> version) {}

    private Seen[] seen = {};

    @SuppressWarnings("ReferenceEquality") // Cells are compared by identity.
    public Object valueOf(LiveCell<?> cell) {
        for (Seen earlier : seen) {
            if (earlier.cell == cell) {
                return earlier.version.value;
            }
        }
        Version<?> version = cell.version();
        seen = Arrays.copyOf(seen, seen.length + 1);
        seen[seen.length - 1] = new Seen(cell, version);
        return version.value;
    }

    public boolean isEmpty() {
        return seen.length == 0;
    }

    /** Whether none of the values has been set since it was read. */
    @SuppressWarnings("ReferenceEquality") // So are versions.
    public boolean isCurrent() {
        for (Seen earlier : seen) {
            if (earlier.cell.version() != earlier.version) {
                return false;
            }
        }
        return true;
    }
}
