package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Grain;
import io.gpuflux.scheduler.internal.plan.Moments;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Takes the moments of a column. */
final class SamplesEpilogue extends ReducingEpilogue {
    /** The size of {@code Moments} in reduce-samples.cl. */
    static final int MOMENTS_BYTES = 56;

    private final Terminal.Stats terminal;
    private final Section samples = section(Dimension.OUTPUT_ROWS, Double.BYTES);
    private final Section moments = section(Dimension.CHUNKS, MOMENTS_BYTES);

    SamplesEpilogue(Terminal.Stats terminal) {
        super("samples");
        this.terminal = terminal;
    }

    @Override
    List<Section> rowSections() {
        return List.of(samples);
    }

    @Override
    List<Section> chunkSections() {
        return List.of(moments);
    }

    @Override
    boolean suits(BatchLayout batch, Chunks chunks) {
        return terminal.ofEach() ? chunks.cells == null : super.suits(batch, chunks);
    }

    @Override
    long localBytes(Geometry geometry, int counterSlots) {
        return (long) geometry.groupSize() * MOMENTS_BYTES;
    }

    @Override
    public String open(BodyWriter kernel) {
        kernel.include("extremes.cl");
        return super.open(kernel);
    }

    @Override
    public String row(BodyWriter kernel) {
        return kernel.store(Element.DOUBLE, samples, kernel.value(terminal.marked()));
    }

    @Override
    Output read(Readback from) {
        if (reduces(from.layout())) {
            return readMoments(from.view(moments), Objects.requireNonNull(from.layout().chunks));
        }
        Batch batch = from.batch();
        double[] rows = new double[from.plan().outputSize(batch)];
        from.view(samples).asDoubleBuffer().get(rows);
        if (!terminal.ofEach()) {
            return new Output.Sampled(rows);
        }
        Grain grain = from.plan().grain();
        Moments[] byPiece = new Moments[batch.pieces()];
        Arrays.setAll(
                byPiece,
                piece -> Moments.of(rows, Chunks.start(grain, batch, piece), Chunks.start(grain, batch, piece + 1)));
        return new Output.Summarized(byPiece);
    }

    private Output readMoments(ByteBuffer byChunk, Chunks chunks) {
        boolean byPart = terminal.ofEach() || chunks.cells != null;
        Moments[] merged = new Moments[byPart ? chunks.parts : 1];
        Arrays.fill(merged, Moments.NONE);
        for (int part = 0; part < chunks.parts; part++) {
            int index = byPart ? part : 0;
            for (int chunk = chunks.first(part); chunk < chunks.first(part + 1); chunk++) {
                merged[index] = merged[index].merge(next(byChunk));
            }
        }
        return new Output.Summarized(merged);
    }

    private static Moments next(ByteBuffer from) {
        double pivot = from.getDouble();
        double distances = from.getDouble();
        double squares = from.getDouble();
        double sum = from.getDouble();
        double min = from.getDouble();
        double max = from.getDouble();
        return Moments.about(pivot, distances, squares, from.getInt(), from.getInt(), sum, min, max);
    }
}
