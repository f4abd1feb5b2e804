package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Packs the values that the filters keep, with their indexes if those are wanted, and cuts them up by piece. */
final class SurvivorsCollector implements Collector {
    private final Terminal.Survivors terminal;
    private final Element element;
    private final Scratch scratch;
    private final int[] lengths;
    private Object survivors;
    private int[] indexes;
    private int size;

    SurvivorsCollector(Terminal.Survivors terminal, Element element, int pieces, Scratch scratch) {
        this.terminal = terminal;
        this.element = element;
        this.scratch = scratch;
        this.lengths = new int[pieces];
        this.survivors = scratch.borrow(element);
        this.indexes = terminal.indexed() ? (int[]) scratch.borrow(Element.INT) : new int[0];
    }

    @Override
    public void add(Block block) {
        Compaction compaction = scratch.compaction();
        int[] mask = (int[]) block.values(terminal.mask());
        int added = 0;
        for (int piece = block.firstPiece(); piece <= block.lastPiece(); piece++) {
            int kept = compaction.keep(mask, block.rowOf(piece), block.rowOf(piece + 1));
            if (terminal.indexed() && kept > 0) {
                indexes = (int[]) withRoom(Element.INT, indexes, added + kept);
                compaction.copyRows(added, block.indexIn(piece) - block.rowOf(piece), indexes, size + added);
            }
            lengths[piece] += kept;
            added += kept;
        }
        if (added > 0) {
            survivors = withRoom(element, survivors, added);
            element.copy(compaction.gather(element, block.values(terminal.value())), 0, survivors, size, added);
            size += added;
        }
    }

    @Override
    public Output finish() {
        List<Object> arrays = new ArrayList<>(lengths.length);
        List<int[]> positions = new ArrayList<>();
        int start = 0;
        for (int length : lengths) {
            Object array = element.newArray(length);
            element.copy(survivors, start, array, 0, length);
            arrays.add(array);
            if (terminal.indexed()) {
                positions.add(Arrays.copyOfRange(indexes, start, start + length));
            }
            start += length;
        }
        scratch.giveBack(element, survivors);
        if (!terminal.indexed()) {
            return new Output.Arrays(arrays);
        }
        scratch.giveBack(Element.INT, indexes);
        return new Output.Selected(positions, arrays);
    }

    private Object withRoom(Element of, Object array, int more) {
        return more > Array.getLength(array) - size ? of.resize(array, Math.max(size + more, 2 * size)) : array;
    }
}
