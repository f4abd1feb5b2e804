package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Moments;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.Arrays;

/** Takes the moments of each block while it is in the cache, and merges them for each piece or for the batch. */
final class StatsCollector implements Collector {
    private final Terminal.Stats terminal;
    private final Scratch scratch;
    private final Moments[] moments;

    StatsCollector(Terminal.Stats terminal, int pieces, Scratch scratch) {
        this.terminal = terminal;
        this.scratch = scratch;
        this.moments = new Moments[terminal.ofEach() ? pieces : 1];
        Arrays.fill(moments, Moments.NONE);
    }

    @Override
    public void add(Block block) {
        if (!terminal.ofEach()) {
            add(block, 0, 0, block.rows());
            return;
        }
        for (int piece = block.firstPiece(); piece <= block.lastPiece(); piece++) {
            add(block, piece, block.rowOf(piece), block.rowOf(piece + 1));
        }
    }

    @Override
    public Output finish() {
        return new Output.Summarized(moments);
    }

    private void add(Block block, int index, int from, int to) {
        Object samples = block.values(terminal.sample());
        if (terminal.mask() != Node.NONE) {
            Compaction compaction = scratch.compaction();
            to = compaction.keep((int[]) block.values(terminal.mask()), from, to);
            from = 0;
            samples = compaction.gather(Element.DOUBLE, samples);
        }
        Moments before = moments[index];
        moments[index] =
                before.plus((double[]) samples, from, to).among(before.count() + before.nonFinite() + to - from);
    }
}
