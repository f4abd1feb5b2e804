package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.stream.Trigger;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of one key a kind of window is sure to treat alike, whatever came before their batch.
 *
 * @param panes the steps of event time, if the rows' times matter
 * @param latenessMillis how far behind the greatest time a pane closes; {@link #NEVER} if no row closes one
 * @param samples the rows after which a window ends, or {@link #NEVER}
 * @param doubt where that is not so sure, and the drain may have to count a batch row by row
 */
public record CellRule(Trigger.@Nullable Steps panes, long latenessMillis, long samples, Doubt doubt) {
    public static final long NEVER = Long.MAX_VALUE;

    /** For windows that no batch spans. */
    public static final CellRule BY_KEY = new CellRule(null, NEVER, NEVER, Doubt.NONE);

    /** Times are held within 73 million years of 1970 where they close panes, so that no sum of them overflows. */
    private static final long FARTHEST = 1L << 61;

    /** Which batches the drain may have to take apart. */
    public enum Doubt {
        NONE,
        /** Those of more than one element, since a result may fall due after any element. */
        BETWEEN_ELEMENTS,
        /** All, since any row may be turned away. */
        ANY_ROW
    }

    public static long clamp(long time) {
        return Math.max(-FARTHEST, Math.min(FARTHEST, time));
    }
}
