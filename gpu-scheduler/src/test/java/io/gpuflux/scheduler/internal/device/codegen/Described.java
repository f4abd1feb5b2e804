package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.internal.backend.DeviceDescription;
import io.gpuflux.scheduler.internal.bins.SearchBinning;
import io.gpuflux.scheduler.internal.device.runtime.DeviceLimits;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.device.runtime.Transfer;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Devices that exist only as descriptions, and plans for them. */
public final class Described {
    public static final FoundDevice GPU = device(Kind.GPU, 80, 1024, 48 << 10);
    public static final FoundDevice SMALL_GPU = device(Kind.GPU, 2, 64, 16 << 10);
    public static final FoundDevice CPU = device(Kind.CPU, 8, 4096, 512 << 10);

    private Described() {}

    public static Csr matrix(int rows, IntUnaryOperator rowLength) {
        int[] offsets = new int[rows + 1];
        Arrays.setAll(offsets, row -> row == 0 ? 0 : offsets[row - 1] + rowLength.applyAsInt(row - 1));
        int[] columns = IntStream.range(0, rows)
                .flatMap(row -> IntStream.range(0, rowLength.applyAsInt(row)))
                .toArray();
        int width = Math.max(rows, IntStream.of(columns).max().orElse(0) + 1);
        return new Csr(width, offsets, columns, new double[columns.length]);
    }

    public static Plan product(Csr... matrices) {
        return Fusion.fuse(
                List.of(Element.DOUBLE),
                Arrays.stream(matrices).<Stage>map(Stage.Spmv::new).toList());
    }

    public static Plan histogram(int bins) {
        double[] edges = IntStream.rangeClosed(0, bins).asDoubleStream().toArray();
        return Fusion.fuse(List.of(Element.DOUBLE), List.of(new Stage.Bin(List.of(SearchBinning.halfOpen(edges)))));
    }

    private static FoundDevice device(Kind kind, int units, int largestGroup, int localMemory) {
        return new FoundDevice(
                new DeviceDescription(0, "the " + kind, "", "", kind, 8L << 30, units),
                new DeviceLimits(largestGroup, localMemory, 2L << 30, Set.of()),
                "",
                false,
                kind == Kind.CPU ? Transfer.SHARED : Transfer.PINNED,
                null,
                null);
    }
}
