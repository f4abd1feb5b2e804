package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Stores something for every row, and has a second kernel reduce that by {@link Chunks}, where a batch has those and
 * their results are fewer bytes than the rows. Otherwise the rows come back.
 */
abstract class ReducingEpilogue extends TerminalEpilogue {
    private final String kernel;

    ReducingEpilogue(String kind) {
        super(kind);
        this.kernel = "reduce_" + kind;
    }

    /** Returns the sections that the body writes. */
    abstract List<Section> rowSections();

    /** Returns the sections that the second kernel writes. It takes their offsets after those of the rows'. */
    abstract List<Section> chunkSections();

    /** Whether a batch's chunks divide it as this terminal's results must be divided. */
    boolean suits(BatchLayout batch, Chunks chunks) {
        return chunks.cells != null || batch.aggregable;
    }

    boolean reduces(BatchLayout batch) {
        return batch.chunks != null
                && suits(batch, batch.chunks)
                && bytes(chunkSections(), batch) < bytes(rowSections(), batch);
    }

    @Override
    public String open(BodyWriter body) {
        body.include("reduce.cl");
        body.include(kernel.replace('_', '-') + ".cl");
        return "";
    }

    @Override
    final List<Launch> launches(BatchLayout batch) {
        if (!reduces(batch)) {
            return List.of();
        }
        Chunks chunks = Objects.requireNonNull(batch.chunks);
        List<Object> arguments = new ArrayList<>(batch.plan.input.chunkArguments(batch, chunks));
        rowSections().forEach(section -> arguments.add(batch.offset(section)));
        chunkSections().forEach(section -> arguments.add(batch.offset(section)));
        arguments.addAll(moreArguments(batch));
        return List.of(new Launch(kernel, batch.plan.grid.groups(chunks.count), arguments));
    }

    List<Object> moreArguments(BatchLayout batch) {
        return List.of();
    }

    @Override
    final List<BatchLayout.Range> wanted(BatchLayout batch) {
        return batch.ranges(reduces(batch) ? chunkSections() : rowSections());
    }

    private static long bytes(List<Section> sections, BatchLayout batch) {
        return batch.ranges(sections).stream()
                .mapToLong(BatchLayout.Range::bytes)
                .sum();
    }
}
