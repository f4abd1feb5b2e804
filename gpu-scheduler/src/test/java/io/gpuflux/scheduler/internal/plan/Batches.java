package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;

/** Makes batches of {@code columns[column][piece]}. They capture nothing until they are bound to a plan. */
public final class Batches {
    private Batches() {}

    public static Batch ofArrays(Object[][] columns, int pieces, boolean aggregable) {
        int[] starts = new int[pieces + 1];
        for (int piece = 0; piece < pieces; piece++) {
            starts[piece + 1] = starts[piece] + Array.getLength(columns[0][piece]);
        }
        return Batch.ofArrays(typed(columns), Captures.NONE, starts, pieces, aggregable);
    }

    public static Batch ofItems(Object[][] columns, int size, boolean aggregable) {
        return Batch.ofItems(typed(columns), Captures.NONE, size, aggregable);
    }

    public static Batch ofSlice(Object[][] columns, int offset, int size, boolean aggregable, Batch.SlicedArray whole) {
        return Batch.ofSlice(typed(columns), Captures.NONE, offset, size, aggregable, whole);
    }

    /** Returns the batch with a plan's captured values. */
    public static Batch bound(Plan plan, Batch batch) {
        return plan.captures().scalarCount() == 0 && plan.captures().tables().isEmpty()
                ? batch
                : batch.with(plan.captures());
    }

    public static List<Object> arrays(Result result) {
        return ((Output.Arrays) result.output(0)).arrays();
    }

    private static List<Column> typed(Object[][] columns) {
        return Arrays.stream(columns)
                .map(pieces -> new Column(element(pieces), pieces))
                .toList();
    }

    private static Element element(Object[] pieces) {
        return Arrays.stream(Element.values())
                .filter(element ->
                        pieces.length == 0 || element.primitive().arrayType().isInstance(pieces[0]))
                .findFirst()
                .orElseThrow();
    }
}
