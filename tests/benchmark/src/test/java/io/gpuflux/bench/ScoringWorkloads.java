package io.gpuflux.bench;

import io.gpuflux.DoubleOperators;
import io.gpuflux.bench.Models.Forest;
import io.gpuflux.bench.Models.Logistic;
import io.gpuflux.bench.Models.Network;
import io.gpuflux.bench.OnGpuflux.Job;
import io.gpuflux.function.ItemFilter;
import io.gpuflux.sparse.SparseMatrix;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import reactor.core.publisher.Flux;

/** Models that score records, beside the plain Reactor code that gpuflux would replace. */
final class ScoringWorkloads {
    static final String FILTER = "filter, one thread";
    static final String DOT_PRODUCTS = "dot products in map, one thread";
    static final String VECTORISED = "vectorised loops in map, one thread";

    /** Their features take about as much memory as the other workloads' values, and so do not fit a core's cache. */
    private static final int ITEMS = Math.max(1, Data.VALUES / 32);

    private static final double THRESHOLD = 0.9;

    record Payment(int id, double[] features) {}

    record Scored(Payment payment, double score) {}

    private ScoringWorkloads() {}

    static List<Workload> all() {
        Logistic logistic = Logistic.random();
        Forest forest = Forest.random();
        Network network = Network.random();
        return List.of(
                filtering("logistic", p -> logistic.score(p.features()) > THRESHOLD),
                filtering("trees", p -> forest.score(p.features()) > THRESHOLD),
                workload("network")
                        .baseline(DOT_PRODUCTS, () -> scoring(network::score))
                        .baseline(VECTORISED, () -> {
                            double[] sums = new double[Network.UNITS];
                            return scoring(x -> network.score(x, sums));
                        })
                        .gpuflux(() -> joined(network)));
    }

    /** Both sides run the very same lambda. */
    private static Workload filtering(String name, ItemFilter<Payment> test) {
        return workload(name)
                .baseline(FILTER, () -> {
                    Flux<Payment> payments = payments();
                    return results ->
                            results.accept(ids(payments.filter(test::test)).blockLast());
                })
                .gpuflux(() -> {
                    Flux<Payment> payments = payments();
                    return Job.of(gpu ->
                            ids(payments.transform(gpu.items(Payment.class).filter(test))));
                });
    }

    private static Contender scoring(ToDoubleFunction<double[]> model) {
        Flux<Payment> payments = payments();
        return results -> results.accept(scores(payments.map(p -> new Scored(p, model.applyAsDouble(p.features()))))
                .blockLast());
    }

    private static Job joined(Network network) {
        Flux<Payment> payments = payments();
        double[] biases = network.biases();
        return Job.of(gpu -> {
            DoubleOperators doubles = gpu.doubles();
            return scores(payments.transform(gpu.items(Payment.class)
                    .mapVectors(
                            Payment::features,
                            x -> x.transform(doubles.spmv(SparseMatrix.dense(network.byUnit())))
                                    .transform(doubles.fusedMapIndexed((sum, unit) -> Math.max(0, sum + biases[unit])))
                                    .transform(doubles.spmv(SparseMatrix.dense(new double[][] {network.output()})))
                                    .transform(doubles.fusedMap(Models::sigmoid)),
                            (payment, score) -> new Scored(payment, score[0]))));
        });
    }

    private static Workload workload(String name) {
        return new Workload(name, () -> ITEMS, sums -> (double[]) sums, 1e-9);
    }

    private static Flux<Payment> payments() {
        Random random = new Random(1);
        Payment[] payments = new Payment[ITEMS];
        Arrays.setAll(payments, id -> new Payment(id, Models.gaussians(random, Models.FEATURES, 1)));
        return Flux.fromArray(payments);
    }

    private static Flux<double[]> ids(Flux<Payment> payments) {
        return payments.collect(() -> new double[2], (sums, payment) -> add(sums, payment.id()))
                .flux();
    }

    /** A score counts by its payment's id, so that one that is joined to the wrong payment shows. */
    private static Flux<double[]> scores(Flux<Scored> scored) {
        return scored.collect(
                        () -> new double[2],
                        (sums, each) -> add(sums, each.score() * each.payment().id()))
                .flux();
    }

    private static void add(double[] sums, double value) {
        sums[0]++;
        sums[1] += value;
    }
}
