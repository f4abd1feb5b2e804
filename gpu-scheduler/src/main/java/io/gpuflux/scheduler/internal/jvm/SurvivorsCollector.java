package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** Packs the values that the filters keep, and cuts them into an array for each piece. */
final class SurvivorsCollector implements Collector {
    private final Terminal.Survivors terminal;
    private final Element element;
    private final Scratch scratch;
    private final int[] lengths;
    private Object survivors;
    private int size;

    SurvivorsCollector(Terminal.Survivors terminal, Element element, int pieces, Scratch scratch) {
        this.terminal = terminal;
        this.element = element;
        this.scratch = scratch;
        this.lengths = new int[pieces];
        this.survivors = scratch.borrow(element);
    }

    @Override
    public void add(Block block) {
        Compaction compaction = scratch.compaction();
        int[] mask = (int[]) block.values(terminal.mask());
        int added = 0;
        for (int piece = block.firstPiece(); piece <= block.lastPiece(); piece++) {
            int kept = compaction.keep(mask, block.rowOf(piece), block.rowOf(piece + 1));
            lengths[piece] += kept;
            added += kept;
        }
        if (added > Array.getLength(survivors) - size) {
            survivors = element.resize(survivors, Math.max(size + added, 2 * size));
        }
        element.copy(compaction.gather(element, block.values(terminal.value())), 0, survivors, size, added);
        size += added;
    }

    @Override
    public Output finish() {
        List<Object> arrays = new ArrayList<>(lengths.length);
        int start = 0;
        for (int length : lengths) {
            Object array = element.newArray(length);
            element.copy(survivors, start, array, 0, length);
            arrays.add(array);
            start += length;
        }
        scratch.giveBack(element, survivors);
        return new Output.Arrays(arrays);
    }
}
