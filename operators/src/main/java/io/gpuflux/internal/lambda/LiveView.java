package io.gpuflux.internal.lambda;

import io.gpuflux.internal.lambda.LiveCell.Version;
import io.gpuflux.scheduler.internal.expr.Origin;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One version of each live value that some lambdas read: the one that it had when it was first asked for. So they all
 * agree, however often it is set meanwhile. One thread fills it, and after that any may ask whether it is current.
 */
public final class LiveView implements Origin {
    private record Seen(LiveCell<?> cell, Version<?> version) {}

    private static final ThreadLocal<LiveView> SHOWN = new ThreadLocal<>();

    private Seen[] seen = {};

    public Object valueOf(LiveCell<?> cell) {
        Version<?> version = versionOf(cell);
        if (version == null) {
            version = cell.version();
            seen = Arrays.copyOf(seen, seen.length + 1);
            seen[seen.length - 1] = new Seen(cell, version);
        }
        return version.value;
    }

    /** Runs ordinary Java on this thread, and has it get this view's values in place of the latest. */
    <R> R showing(Supplier<R> code) {
        SHOWN.set(this);
        try {
            return code.get();
        } finally {
            SHOWN.remove();
        }
    }

    static <T> @Nullable Version<T> shown(LiveCell<T> cell) {
        LiveView view = SHOWN.get();
        return view == null ? null : view.versionOf(cell);
    }

    // Cells are compared by identity, and each stands with a version of its own.
    @SuppressWarnings({"ReferenceEquality", "unchecked"})
    private <T> @Nullable Version<T> versionOf(LiveCell<T> cell) {
        for (Seen earlier : seen) {
            if (earlier.cell == cell) {
                return (Version<T>) earlier.version;
            }
        }
        return null;
    }

    public boolean isEmpty() {
        return seen.length == 0;
    }

    /** Whether none of the values has been set since it was read. */
    @SuppressWarnings("ReferenceEquality") // Versions are compared by identity.
    public boolean isCurrent() {
        for (Seen earlier : seen) {
            if (earlier.cell.version() != earlier.version) {
                return false;
            }
        }
        return true;
    }
}
