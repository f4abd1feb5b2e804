package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Stores every row's bucket code and summand. They come back for the host to count, unless the batch has cells few
 * enough for the device to count by them. If a chunk then goes round its ring of counters, they come back after all.
 */
final class BucketsEpilogue extends ReducingEpilogue {
    private final Terminal.Histogram terminal;
    private final boolean grouped;
    private final Section summands = section(Dimension.OUTPUT_ROWS, Double.BYTES);
    private final Section codes = section(Dimension.OUTPUT_ROWS, Integer.BYTES);
    private final Section counters = section(Dimension.CHUNK_COUNTERS, Integer.BYTES);
    private final Section summaries = section(Dimension.CHUNKS, Summary.BYTES);

    /** Only a grouped plan has the second kernel. */
    BucketsEpilogue(Terminal.Histogram terminal, boolean grouped) {
        super("buckets");
        this.terminal = terminal;
        this.grouped = grouped;
    }

    @Override
    List<Section> rowSections() {
        return List.of(codes, summands);
    }

    @Override
    List<Section> chunkSections() {
        return List.of(counters, summaries);
    }

    @Override
    boolean reduces(BatchLayout batch) {
        return batch.talliesCells;
    }

    @Override
    List<Object> moreArguments(BatchLayout batch) {
        return List.of(batch.plan.ring);
    }

    @Override
    long localBytes(Geometry geometry, int counterSlots) {
        return grouped ? (long) geometry.groupSize() * Summary.BYTES : 0;
    }

    @Override
    public String open(BodyWriter kernel) {
        if (!grouped) {
            return "";
        }
        kernel.include("extremes.cl");
        kernel.include("summary.cl");
        return super.open(kernel);
    }

    @Override
    public String row(BodyWriter kernel) {
        return kernel.store(Element.DOUBLE, summands, kernel.value(terminal.summand()))
                + kernel.store(Element.INT, codes, kernel.value(terminal.code()));
    }

    @Override
    List<BatchLayout.Range> wantedNext(Readback from) {
        return reduces(from.layout()) && overran(from) ? from.layout().ranges(rowSections()) : List.of();
    }

    @Override
    Output read(Readback from) {
        if (reduces(from.layout()) && !overran(from)) {
            return readCounts(from, Objects.requireNonNull(from.layout().chunks));
        }
        int rows = from.plan().outputSize(from.batch());
        Output.Bucketed buckets = new Output.Bucketed(new int[rows], new double[rows]);
        from.view(codes).asIntBuffer().get(buckets.codes());
        from.view(summands).asDoubleBuffer().get(buckets.values());
        return buckets;
    }

    private boolean overran(Readback from) {
        ByteBuffer byChunk = from.view(summaries);
        return IntStream.range(0, Objects.requireNonNull(from.layout().chunks).count)
                .anyMatch(chunk -> Summary.read(byChunk).touched() > from.layout().plan.ring);
    }

    private Output readCounts(Readback from, Chunks chunks) {
        int ring = from.layout().plan.ring;
        int slots = from.layout().plan.counterSlots();
        int most = (int) Math.min(chunks.sortedRows(), (long) chunks.count * slots);
        int[] counts = new int[most];
        Output.Tallied tallied = new Output.Tallied(
                new int[chunks.parts + 1], new int[most], counts, Output.Tallied.noSummaries(chunks.parts));
        IntBuffer counted = from.view(counters).asIntBuffer();
        ByteBuffer byChunk = from.view(summaries);
        int entries = 0;
        for (int cell = 0; cell < chunks.parts; cell++) {
            Summary all = Summary.NONE;
            for (int chunk = chunks.first(cell); chunk < chunks.first(cell + 1); chunk++) {
                Summary summary = Summary.read(byChunk);
                all = all.plus(summary);
                for (int i = 0; i < Binning.FIRST_BUCKET + summary.touched(); i++) {
                    int code = i < Binning.FIRST_BUCKET ? i : i + summary.first();
                    int slot =
                            i < Binning.FIRST_BUCKET ? i : Binning.FIRST_BUCKET + (code - Binning.FIRST_BUCKET) % ring;
                    int count = counted.get(chunk * slots + slot);
                    if (count > 0) {
                        tallied.codes()[entries] = code;
                        counts[entries++] = count;
                    }
                }
            }
            tallied.starts()[cell + 1] = entries;
            Output.Tallied.summarize(tallied.summaries(), cell, all.sum(), all.min(), all.max());
        }
        return tallied;
    }
}
