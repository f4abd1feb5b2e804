package io.gpuflux.scheduler.internal.device.codegen;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where each section of a buffer lies. An offset is a sum of the sizes that vary from batch to batch, each times a
 * constant. Kernels get that sum as text and the host gets its value, so the two cannot disagree.
 */
final class BufferLayout {
    /** A section of fixed size is a multiple of this, so that what follows it stays aligned. */
    static final int ALIGNMENT = 128;

    /** What a section has one item for. Numbers of rows are padded to a multiple of the widest vector's lanes. */
    enum Dimension {
        INPUT_ROWS("inputRows", 0),
        /** The channels of a scan. They come first, so that every form of the output has the state in one place. */
        CHANNELS("channelSlots", -1),
        /** The input rows if the batch sends its positions, and otherwise none. */
        POSITIONS("positionRows", 0),
        OUTPUT_ROWS("outputRows", 0),
        ONCE("1", 1),
        /** The counters of one histogram. */
        COUNTERS("counterSlots", 2),
        /** The groups of all the launches of the last pass. */
        GROUPS("allGroups", 3),
        /** The batch's {@link Chunks}. Only second kernels use this and the rest, and they are given their offsets. */
        CHUNKS("", 4),
        /** The output rows if the batch has chunks, for a second kernel to pack some of them into. */
        PACKED_ROWS("", 4),
        /** The counters of one histogram for each chunk, if the device counts by cell. */
        CHUNK_COUNTERS("", 5),
        /** The rows in the list of the batch's cells. */
        SORTED_ROWS("", 5);

        /** The kernel parameter that holds its size. */
        final String parameter;

        private final int rank;

        Dimension(String parameter, int rank) {
            this.parameter = parameter;
            this.rank = rank;
        }
    }

    /** Those that the offsets in a body's kernel are made of. */
    static final List<Dimension> DIMENSIONS = List.copyOf(EnumSet.range(Dimension.INPUT_ROWS, Dimension.GROUPS));

    /** An array within a buffer. Sections are compared by identity. */
    static final class Section {
        final Dimension dimension;
        final int itemBytes;

        Section(Dimension dimension, int itemBytes) {
            this.dimension = dimension;
            this.itemBytes = itemBytes;
        }
    }

    /**
     * After the state come the rows, the widest first, so no vector needs padding. The flag, all else of a fixed size and the counters follow, side by side, so
     * one call into the driver zeroes them all.
     */
    private static final Comparator<Section> PLACEMENT = Comparator.comparingInt(
                    (Section section) -> section.dimension.rank)
            .thenComparingInt(section -> -section.itemBytes);

    private final String buffer;
    private final Map<Section, Map<Dimension, Long>> offsets = new HashMap<>();
    private final Map<Dimension, Long> end = new EnumMap<>(Dimension.class);

    /** Lays sections out in the buffer that kernels know by a name. */
    BufferLayout(String buffer, Stream<Section> sections) {
        this.buffer = buffer;
        for (Section section : sections.sorted(PLACEMENT).toList()) {
            offsets.put(section, new EnumMap<>(end));
            end.merge(section.dimension, (long) section.itemBytes, Long::sum);
        }
    }

    /** Returns a section's address in OpenCL C, as a pointer to bytes. */
    String address(Section section) {
        return Objects.requireNonNull(offsets.get(section)).entrySet().stream()
                .filter(term -> term.getValue() > 0)
                .map(term -> " + " + term.getKey().parameter + " * " + term.getValue() + "L")
                .collect(Collectors.joining("", "(" + buffer, ")"));
    }

    int offset(Section section, BatchLayout batch) {
        return (int) evaluate(Objects.requireNonNull(offsets.get(section)), batch);
    }

    /** Returns where the sections of one dimension begin. It must be the only one of its rank. */
    long start(Dimension dimension, BatchLayout batch) {
        return end.keySet().stream()
                .filter(before -> before.rank < dimension.rank)
                .mapToLong(before -> bytes(before, batch))
                .sum();
    }

    long bytes(BatchLayout batch) {
        return evaluate(end, batch);
    }

    /** Returns the size of all the sections of one dimension. */
    long bytes(Dimension dimension, BatchLayout batch) {
        return end.getOrDefault(dimension, 0L) * batch.size(dimension);
    }

    private static long evaluate(Map<Dimension, Long> factors, BatchLayout batch) {
        long bytes = 0;
        for (Map.Entry<Dimension, Long> term : factors.entrySet()) {
            bytes += term.getValue() * batch.size(term.getKey());
        }
        return bytes;
    }
}
