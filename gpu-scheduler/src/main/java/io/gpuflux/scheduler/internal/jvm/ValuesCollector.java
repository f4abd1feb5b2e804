package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Output;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Copies each row's value to its piece's array. */
final class ValuesCollector implements Collector {
    private final int value;
    private final Element element;
    private final Object[] outputs;
    private final IntFunction<Object> newOutput;
    private final int origin;

    /** A piece whose output is null gets one only when its rows come, so that it is in the cache when it is filled. */
    ValuesCollector(int value, Element element, Object[] outputs, IntFunction<Object> newOutput) {
        this(value, new Column(element, outputs), newOutput);
    }

    /** Fills a column that has all its arrays. */
    ValuesCollector(int value, Column column) {
        this(value, column, column::piece);
    }

    private ValuesCollector(int value, Column column, IntFunction<Object> newOutput) {
        this.value = value;
        this.element = column.element();
        this.outputs = column.pieces();
        this.origin = column.origin();
        this.newOutput = newOutput;
    }

    @Override
    public void add(Block block) {
        Object values = block.values(value);
        for (int piece = block.firstPiece(); piece <= block.lastPiece(); piece++) {
            int row = block.rowOf(piece);
            element.copy(values, row, output(piece), block.indexIn(piece) - origin, block.rowOf(piece + 1) - row);
        }
    }

    @Override
    public Output finish() {
        // Empty pieces may be in no block.
        for (int piece = 0; piece < outputs.length; piece++) {
            output(piece);
        }
        return new Output.Arrays(Arrays.asList(outputs));
    }

    private Object output(int piece) {
        if (outputs[piece] == null) {
            outputs[piece] = newOutput.apply(piece);
        }
        return outputs[piece];
    }
}
