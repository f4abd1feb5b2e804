package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.codegen.Ends;
import io.gpuflux.scheduler.internal.device.codegen.Geometry;
import io.gpuflux.scheduler.internal.device.codegen.OutputForm;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies a batch's results from a device's output to the heap. {@link OutputForm} gives the layouts. */
record Readback(Plan plan, DevicePlan on, BatchLayout footprint, Batch batch, ByteBuffer output) {
    /** Returns null if the batch's buckets went round the ring of counters, so that the counts are void. */
    @Nullable
    Result read() {
        if (on.key.flagBytes() > 0 && output.getInt(0) != 0) {
            return new Result.Flagged();
        }
        return switch (footprint.sink) {
            case COUNTS -> counts();
            case BUCKETS -> buckets();
            default -> new Ends(plan.last()).filters() ? survivors() : arrays();
        };
    }

    private Result arrays() {
        Element.Cursor cursor = new Ends(plan.last()).output().reader(at(0));
        List<Object> arrays = new ArrayList<>(batch.pieces());
        for (int piece = 0; piece < batch.pieces(); piece++) {
            Object array = batch.newOutput(plan, new Ends(plan.last()).output(), piece);
            cursor.copy(array, batch.offset(), plan.outputLength(batch.length(piece)));
            arrays.add(array);
        }
        return new Result.Outputs(List.of(new Output.Arrays(arrays)));
    }

    /** Compacts in place, without a branch for each value: what a filter keeps is often a coin toss. */
    private Result survivors() {
        Element element = new Ends(plan.last()).output();
        int size = element.bytes();
        int values = on.key.flagBytes();
        int kept = values + (int) footprint.stride * size;
        Element.Cursor cursor = element.reader(at(0));
        List<Object> arrays = new ArrayList<>(batch.pieces());
        int row = 0;
        int survivors = 0;
        for (int piece = 0; piece < batch.pieces(); piece++) {
            int before = survivors;
            for (int end = row + plan.outputLength(batch.length(piece)); row < end; row++) {
                if (size == Long.BYTES) {
                    output.putLong(values + survivors * size, output.getLong(values + row * size));
                } else {
                    output.putInt(values + survivors * size, output.getInt(values + row * size));
                }
                survivors += output.get(kept + row);
            }
            Object array = element.newArray(survivors - before);
            cursor.copy(array, 0, survivors - before);
            arrays.add(array);
        }
        return new Result.Outputs(List.of(new Output.Arrays(arrays)));
    }

    private Result buckets() {
        int columns = plan.binnings().size();
        List<int[]> codes = new ArrayList<>();
        List<double[]> values = new ArrayList<>();
        for (int column = 0; column < columns; column++) {
            values.add(new double[(int) footprint.samples]);
            at(footprint.stride * column * Double.BYTES).asDoubleBuffer().get(values.get(column));
            codes.add(new int[(int) footprint.samples]);
            at(footprint.stride * (columns * Double.BYTES + column * Integer.BYTES))
                    .asIntBuffer()
                    .get(codes.get(column));
        }
        return new Result.Outputs(IntStream.range(0, columns)
                .<Output>mapToObj(column -> new Output.Bucketed(codes.get(column), values.get(column)))
                .toList());
    }

    private @Nullable Result counts() {
        List<Output> tallies = new ArrayList<>();
        for (int column = 0; column < plan.binnings().size(); column++) {
            Tally tally = tally(column);
            if (tally == null) {
                return null;
            }
            tallies.add(new Output.Counted(tally));
        }
        return new Result.Outputs(tallies);
    }

    private @Nullable Tally tally(int column) {
        double sum = 0;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        long lowest = Long.MAX_VALUE;
        int highest = -1;
        for (long group = 0; group < footprint.groups; group++) {
            ByteBuffer summary =
                    at(on.counterBytes + (group * plan.binnings().size() + column) * Geometry.SUMMARY_BYTES);
            sum += summary.getDouble();
            min = Math.min(min, summary.getDouble());
            max = Math.max(max, summary.getDouble());
            lowest = Math.min(lowest, Integer.toUnsignedLong(summary.getInt()));
            highest = Math.max(highest, summary.getInt());
        }
        int first = highest < 0 ? 0 : (int) lowest;
        int touched = highest + 1 - first;
        if (touched > on.ring) {
            return null;
        }
        IntBuffer counters = at((long) column * (Binning.FIRST_BUCKET + on.ring) * Integer.BYTES)
                .asIntBuffer();
        int[] special = new int[Binning.FIRST_BUCKET];
        int[] counts = new int[touched];
        int start = first % on.ring;
        int beforeWrap = Math.min(touched, on.ring - start);
        counters.get(0, special)
                .get(Binning.FIRST_BUCKET + start, counts, 0, beforeWrap)
                .get(Binning.FIRST_BUCKET, counts, beforeWrap, touched - beforeWrap);
        return new Tally(special, Binning.FIRST_BUCKET + first, counts, sum, min, max);
    }

    private ByteBuffer at(long offset) {
        return output.position((int) (on.key.flagBytes() + offset));
    }
}
