package io.gpuflux.samples;

import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.sparse.MatrixMarket;
import io.gpuflux.sparse.SparseMatrix;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;

@Command(name = "spmv", description = "Multiply a Matrix Market matrix by a stream of vectors.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class SpmvCommand implements Callable<Integer> {
    private static final long TIMED_OPERATIONS = 200_000_000;
    private static final int MOST_VECTORS = 10_000;

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "FILE.mtx", description = "The matrix, gzipped or not.")
    Path file;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        SparseMatrix matrix = MatrixMarket.read(file);
        double[] x = new double[matrix.columns()];
        Arrays.setAll(x, j -> 1 + j % 7);
        long size = 1L + matrix.entries() + matrix.rows() + matrix.columns();
        int vectors = (int) Math.max(1, Math.min(MOST_VECTORS, TIMED_OPERATIONS / size));

        try (GpuScheduler scheduler = GpuScheduler.create()) {
            GpuOperator<double[], double[]> multiply =
                    GpuOperators.on(scheduler).doubles().spmv(matrix);
            Flux<double[]> products = Flux.range(0, vectors).map(i -> x).transform(multiply);

            DevicesCommand.print(scheduler, out);
            out.println("\nPlan:\n" + GpuOperators.explain(products).summary().indent(2));
            GpuOperators.warmUp(products).block();
            double[] y = products.last().blockOptional().orElseThrow();
            SchedulerStats before = scheduler.stats();
            long start = System.nanoTime();
            products.blockLast();
            double seconds = (System.nanoTime() - start) / 1e9;

            out.printf(
                    Locale.ROOT, "%s: %d x %d, %d entries%n", file, matrix.rows(), matrix.columns(), matrix.entries());
            out.println("y = A x, with x[j] = 1 + j mod 7:");
            out.println("  sum of y    " + Chart.exact(Arrays.stream(y).sum()));
            out.println("  sum of |y|  "
                    + Chart.exact(Arrays.stream(y).map(Math::abs).sum()));
            out.printf(
                    Locale.ROOT,
                    "%,d products in %.3f s: %,.0f a second, %,.1f million entries/s (%s)%n",
                    vectors,
                    seconds,
                    vectors / seconds,
                    vectors / seconds * matrix.entries() / 1e6,
                    DevicesCommand.placement(before, scheduler.stats()));
        }
        return ExitCode.OK;
    }
}
