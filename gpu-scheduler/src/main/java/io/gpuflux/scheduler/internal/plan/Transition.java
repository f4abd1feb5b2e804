package io.gpuflux.scheduler.internal.plan;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.reflect.Array;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state that a batch's scans start from, and the way to pass on the state that they leave. The slices of one frame
 * share one, each with its own channels. Any worker may use it.
 *
 * <p>A run only reads the state before it, so it can be repeated anywhere. It passes the next state on as soon as it
 * has it, which lets the next batch start while this one is still making its results. Only the first report counts, so
 * a retry repeats no step.
 */
public final class Transition {
    private final ScanState before;
    private final @Nullable Consumer<ScanState> next;

    /** Whether a slice's report is passed on as it is, with only that slice's channels. */
    private final boolean partial;

    @GuardedBy("this")
    private final Set<Integer> reported = new HashSet<>();

    @GuardedBy("this")
    private @Nullable ScanState gathered;

    @GuardedBy("this")
    private int gatheredChannels;

    /** Makes one that calls {@code next} at most once, on a thread that runs the batch. Null if nobody wants that. */
    public Transition(ScanState before, @Nullable Consumer<ScanState> next) {
        this(before, next, false);
    }

    private Transition(ScanState before, @Nullable Consumer<ScanState> next, boolean partial) {
        this.before = before;
        this.next = next;
        this.partial = partial;
    }

    /** Makes one for a part of a batch, whose maker puts the parts' states together. */
    static Transition ofPart(ScanState before, Consumer<ScanState> next) {
        return new Transition(before, next, true);
    }

    public ScanState before() {
        return before;
    }

    /** Reports the state after a batch, and takes over the arrays. Those of a slice have only its channels. */
    public void leave(Batch batch, List<Object> fields) {
        if (next != null) {
            ScanState after = gather(batch, fields);
            if (after != null) {
                next.accept(after);
            }
        }
    }

    private synchronized @Nullable ScanState gather(Batch batch, List<Object> fields) {
        if (reported.contains(batch.offset())) {
            return null;
        }
        ScanState after = new ScanState(List.copyOf(fields));
        if (!partial && batch.length(0) < batch.wholeLength(0)) {
            gathered = gathered == null ? before.blank() : gathered;
            for (int field = 0; field < fields.size(); field++) {
                Object part = fields.get(field);
                System.arraycopy(part, 0, gathered.fields().get(field), batch.offset(), Array.getLength(part));
            }
            gatheredChannels += batch.length(0);
            after = gatheredChannels == batch.wholeLength(0) ? gathered : null;
        }
        reported.add(batch.offset());
        return after;
    }
}
