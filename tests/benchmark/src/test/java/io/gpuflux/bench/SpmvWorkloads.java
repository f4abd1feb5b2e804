package io.gpuflux.bench;

import static io.gpuflux.bench.Workload.LOOP;

import io.gpuflux.bench.OnGpuflux.Job;
import io.gpuflux.sparse.SparseMatrix;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.sparse.csc.mult.MatrixVectorMult_DSCC;
import reactor.core.publisher.Flux;

/** A stream of vectors through one matrix. Times are for each entry of the matrix and each vector. */
final class SpmvWorkloads {
    private static final int FEWEST_VECTORS = 16;
    private static final int FEWEST_HUGE_VECTORS = 4;
    private static final double TOLERANCE = 1e-9;

    private SpmvWorkloads() {}

    static List<Workload> all() {
        List<Workload> all = new ArrayList<>();
        Matrices.all()
                .forEach((name, matrix) -> all.add(product("spmv-" + name, matrix)
                        .add(mkl("MKL", on(matrix, (csr, vectors) -> OnMkl.byVectors(csr, vectors))))
                        .add(mkl("MKL, AVX2", on(matrix, (csr, vectors) -> OnMkl.byVectorsWithAvx2(csr, vectors))))
                        .add(mkl("MKL, its own threads", on(matrix, (csr, vectors) -> OnMkl.byRows(csr, vectors)))
                                .onRequest())
                        .extra("EJML", on(matrix, (csr, vectors) -> ejml(csr, vectors, false)))
                        .extra("EJML, by columns", on(matrix, (csr, vectors) -> ejml(csr, vectors, true)))
                        .add(Entrant.peer("Aparapi", on(matrix, (csr, vectors) -> OnAparapi.products(csr, vectors)))
                                .in(SetUp.OPENCL)
                                .onRequest())
                        .gpuflux(job(matrix))));
        all.add(chain(Matrices.typical()));
        all.add(small());
        return all;
    }

    static Workload product(String name, Supplier<Csr> matrix) {
        return new Workload(name, () -> work(matrix.get()), Digests::array, TOLERANCE)
                .baseline(LOOP, on(matrix, (csr, vectors) -> AllCores.map(vectors, csr::multiply)));
    }

    static Supplier<Job> job(Supplier<Csr> matrix) {
        return job(matrix, (products, gpu) -> products);
    }

    private static Supplier<Job> job(Supplier<Csr> matrices, StreamWorkloads.OverArrays then) {
        return on(matrices, (csr, vectors) -> {
            SparseMatrix matrix = csr.forGpuflux();
            return Job.of(gpu -> then.apply(
                    Flux.fromIterable(vectors).transform(gpu.doubles().spmv(matrix)), gpu));
        });
    }

    /** spmv, score and bins. */
    private static Workload chain(Supplier<Csr> matrix) {
        return new Workload("chain", () -> work(matrix.get()), Digests::counts, 1e-3)
                .baseline(
                        LOOP,
                        on(
                                matrix,
                                (csr, vectors) -> AllCores.fold(
                                        vectors,
                                        () -> new EvenCounts(1),
                                        (counts, x) -> counts.countScores(csr.multiply(x)),
                                        EvenCounts::merge)))
                .gpuflux(job(matrix, StreamWorkloads.SCORE_AND_BINS));
    }

    private static Workload small() {
        return new Workload("small-spmv", () -> work(Matrices.tiny()), Digests::array, TOLERANCE)
                .baseline(
                        Workload.LOOP_IN_MAP,
                        on(
                                Matrices::tiny,
                                (csr, vectors) -> results -> Flux.fromIterable(vectors)
                                        .map(csr::multiply)
                                        .doOnNext(results)
                                        .blockLast()))
                .gpuflux(job(Matrices::tiny));
    }

    private static Entrant mkl(String label, Supplier<Contender> make) {
        return Entrant.peer(label, make).needing(NativePeer.MKL);
    }

    /** EJML stores columns: the matrix's own, or those of its transpose, which it then multiplies from the left. */
    private static Contender ejml(Csr matrix, List<double[]> vectors, boolean byColumns) {
        Csr lines = byColumns ? matrix.transpose() : matrix;
        DMatrixSparseCSC stored = new DMatrixSparseCSC(lines.columns(), lines.rows(), 0);
        stored.col_idx = lines.offsets();
        stored.nz_rows = lines.indexes();
        stored.nz_values = lines.values();
        stored.nz_length = lines.entries();
        return AllCores.map(vectors, x -> {
            double[] y = new double[matrix.rows()];
            if (byColumns) {
                MatrixVectorMult_DSCC.mult(stored, x, 0, y, 0);
            } else {
                MatrixVectorMult_DSCC.mult(x, 0, stored, y, 0);
            }
            return y;
        });
    }

    /** Makes the matrix and its vectors once the contender is wanted. */
    private static <T> Supplier<T> on(Supplier<Csr> matrix, BiFunction<Csr, List<double[]>, T> make) {
        return () -> {
            Csr csr = matrix.get();
            Random random = new Random(3);
            return make.apply(
                    csr,
                    Stream.generate(() -> random.doubles(csr.columns()).toArray())
                            .limit(vectorCount(csr))
                            .toList());
        };
    }

    private static long work(Csr matrix) {
        return (long) matrix.entries() * vectorCount(matrix);
    }

    /** As many values as the other workloads have, or more for large vectors. */
    private static int vectorCount(Csr csr) {
        return csr.columns() > Data.VALUES
                ? FEWEST_HUGE_VECTORS
                : Math.max(FEWEST_VECTORS, Data.VALUES / csr.columns());
    }
}
