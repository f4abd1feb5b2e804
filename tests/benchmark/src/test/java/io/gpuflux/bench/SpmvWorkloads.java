package io.gpuflux.bench;

import io.gpuflux.bench.OnGpuflux.Pipeline;
import io.gpuflux.histogram.Bins;
import io.gpuflux.internal.sparse.CsrMatrix;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.sparse.SparseMatrix;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.sparse.csc.mult.MatrixVectorMult_DSCC;
import reactor.core.publisher.Flux;

/** A stream of vectors through one matrix. Times are for each entry of the matrix and each vector. */
final class SpmvWorkloads {
    private static final int FEWEST_VECTORS = 16;
    private static final int FEWEST_HUGE_VECTORS = 4;

    private SpmvWorkloads() {}

    static List<Workload> all() {
        List<Workload> all = new ArrayList<>();
        Matrices.all().forEach((name, matrix) -> {
            Workload workload = product("spmv-" + name, 1, matrix)
                    .baseline("EJML", () -> ejml(matrix.get(), false))
                    .baseline("EJML, by columns", () -> ejml(matrix.get(), true));
            if (Matrices.HEADLINE.contains(name)) {
                workload.peer("Java loop, all cores", () -> allCores(matrix.get()))
                        .peer("Aparapi", () -> aparapi(csr(matrix.get())));
            }
            all.add(workload.gpuflux(() -> pipeline(matrix.get()), OnGpuflux.EVERY_BACKEND));
        });
        all.add(chain(Matrices.all().getOrDefault("bcsstk33", Matrices.all().get("power-law"))));
        all.add(small());
        return all;
    }

    static Workload product(String name, double target, Supplier<SparseMatrix> matrix) {
        return new Workload(name, target, () -> work(matrix.get()), Digests::array, 1e-9).baseline("Java loop", () -> {
            Csr csr = csr(matrix.get());
            List<double[]> vectors = vectors(csr);
            return results -> vectors.forEach(x -> results.accept(multiply(csr, x)));
        });
    }

    static Pipeline pipeline(SparseMatrix matrix) {
        Flux<double[]> vectors = Flux.fromIterable(vectors(csr(matrix)));
        return gpu -> vectors.transform(gpu.doubles().spmv(matrix));
    }

    /** spmv, score and bins. */
    private static Workload chain(Supplier<SparseMatrix> matrices) {
        Bins bins = EvenCounts.bins(1);
        return new Workload("chain", 0, () -> work(matrices.get()), Digests::counts, 1e-3)
                .baseline("Java loop", () -> counting(csr(matrices.get()), false))
                .peer("Java loop, all cores", () -> counting(csr(matrices.get()), true))
                .gpuflux(
                        () -> {
                            SparseMatrix matrix = matrices.get();
                            Flux<double[]> vectors = Flux.fromIterable(vectors(csr(matrix)));
                            return gpu -> vectors.transform(gpu.doubles().spmv(matrix))
                                    .transform(gpu.doubles().fusedMap(Data::score))
                                    .transform(gpu.doubles().histogram(bins));
                        },
                        OnGpuflux.DEFAULT);
    }

    private static Workload small() {
        return new Workload("small-spmv", 1, () -> work(Matrices.tiny()), Digests::array, 1e-9)
                .baseline("Java loop in Flux.map", () -> {
                    Csr csr = csr(Matrices.tiny());
                    Flux<double[]> vectors = Flux.fromIterable(vectors(csr));
                    return results ->
                            vectors.map(x -> multiply(csr, x)).doOnNext(results).blockLast();
                })
                .gpuflux(() -> pipeline(Matrices.tiny()), OnGpuflux.DEFAULT);
    }

    private static Contender counting(Csr csr, boolean parallel) {
        List<double[]> vectors = vectors(csr);
        return results -> results.accept((parallel ? vectors.parallelStream() : vectors.stream())
                .collect(
                        () -> new EvenCounts(1),
                        (counts, x) -> counts.countScores(multiply(csr, x)),
                        EvenCounts::merge));
    }

    private static Contender allCores(SparseMatrix matrix) {
        Csr csr = csr(matrix);
        List<double[]> vectors = vectors(csr);
        return results -> vectors.parallelStream().map(x -> multiply(csr, x)).forEachOrdered(results);
    }

    private static Contender aparapi(Csr csr) {
        return OnAparapi.products(csr, vectors(csr));
    }

    /** EJML stores columns: the matrix's own, or those of its transpose, which it then multiplies from the left. */
    private static Contender ejml(SparseMatrix matrix, boolean byColumns) {
        Csr lines = csr(byColumns ? matrix.transpose() : matrix);
        DMatrixSparseCSC stored = new DMatrixSparseCSC(lines.columns(), lines.rows(), 0);
        stored.col_idx = lines.rowOffsets();
        stored.nz_rows = lines.columnIndexes();
        stored.nz_values = lines.values();
        stored.nz_length = lines.entries();
        List<double[]> vectors = vectors(csr(matrix));
        return results -> vectors.forEach(x -> {
            double[] y = new double[matrix.rows()];
            if (byColumns) {
                MatrixVectorMult_DSCC.mult(stored, x, 0, y, 0);
            } else {
                MatrixVectorMult_DSCC.mult(x, 0, stored, y, 0);
            }
            results.accept(y);
        });
    }

    private static double[] multiply(Csr csr, double[] x) {
        int[] offsets = csr.rowOffsets();
        int[] indexes = csr.columnIndexes();
        double[] values = csr.values();
        double[] y = new double[csr.rows()];
        for (int row = 0; row < y.length; row++) {
            double sum = 0;
            for (int entry = offsets[row], end = offsets[row + 1]; entry < end; entry++) {
                sum += values[entry] * x[indexes[entry]];
            }
            y[row] = sum;
        }
        return y;
    }

    private static long work(SparseMatrix matrix) {
        return (long) matrix.entries() * vectorCount(csr(matrix));
    }

    /** As many values as the other workloads have, or more for large vectors. */
    private static int vectorCount(Csr csr) {
        return csr.columns() > Data.VALUES
                ? FEWEST_HUGE_VECTORS
                : Math.max(FEWEST_VECTORS, Data.VALUES / csr.columns());
    }

    private static List<double[]> vectors(Csr csr) {
        Random random = new Random(3);
        return Stream.generate(() -> random.doubles(csr.columns()).toArray())
                .limit(vectorCount(csr))
                .toList();
    }

    private static Csr csr(SparseMatrix matrix) {
        return ((CsrMatrix) matrix).csr();
    }
}
