package io.gpuflux.samples;

import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.sparse.MatrixMarket;
import io.gpuflux.sparse.SparseMatrix;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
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
        Input input = read();
        SparseMatrix matrix = input.matrix();
        int parts = input.complex() ? 2 : 1;
        int entries = matrix.entries() / (parts * parts);
        double[] x = new double[matrix.columns()];
        Arrays.setAll(x, j -> j % parts == 0 ? 1 + j / parts % 7 : 0);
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
                    Locale.ROOT,
                    "%s: %d x %d, %d %sentries%n",
                    file,
                    matrix.rows() / parts,
                    matrix.columns() / parts,
                    entries,
                    input.complex() ? "complex " : "");
            out.println("y = A x, with x[j] = 1 + j mod 7:");
            out.println("  sum of y    "
                    + (input.complex()
                            ? complexSum(y)
                            : Chart.exact(Arrays.stream(y).sum())));
            out.println("  sum of |y|  "
                    + Chart.exact(
                            input.complex()
                                    ? sumOfPairs(y, Math::hypot)
                                    : Arrays.stream(y).map(Math::abs).sum()));
            out.printf(
                    Locale.ROOT,
                    "%,d products in %.3f s: %,.0f a second, %,.1f million entries/s (%s)%n",
                    vectors,
                    seconds,
                    vectors / seconds,
                    vectors / seconds * entries / 1e6,
                    DevicesCommand.placement(before, scheduler.stats()));
        }
        return ExitCode.OK;
    }

    private record Input(SparseMatrix matrix, boolean complex) {}

    /** {@code readComplex} takes real files too, but would double their size. So it is the second choice. */
    private Input read() throws IOException {
        try {
            return new Input(MatrixMarket.read(file), false);
        } catch (IOException refusal) {
            if (!String.valueOf(refusal.getMessage()).endsWith("use readComplex")) {
                throw refusal;
            } else if (!Files.isRegularFile(file)) {
                throw new IOException(
                        file + ": a complex matrix cannot come from a pipe; save it to a file first", refusal);
            }
            return new Input(MatrixMarket.readComplex(file), true);
        }
    }

    private static String complexSum(double[] y) {
        double imaginary = sumOfPairs(y, (re, im) -> im);
        return Chart.exact(sumOfPairs(y, (re, im) -> re)) + (imaginary < 0 ? " - " : " + ")
                + Chart.exact(Math.abs(imaginary)) + "i";
    }

    private static double sumOfPairs(double[] y, DoubleBinaryOperator term) {
        return IntStream.range(0, y.length / 2)
                .mapToDouble(i -> term.applyAsDouble(y[2 * i], y[2 * i + 1]))
                .sum();
    }
}
