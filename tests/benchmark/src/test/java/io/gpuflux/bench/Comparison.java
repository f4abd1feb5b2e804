package io.gpuflux.bench;

import static io.gpuflux.bench.SetUp.PLAIN;
import static io.gpuflux.bench.SetUp.VECTOR;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** A row of the first table: how many times faster than a peer the default scheduler is in each set-up. */
record Comparison(String title, String peer, Map<SetUp, Double> targets, Map<SetUp, Ratio> ratios) {
    /** @param deviceShare of the batches, those that ran on OpenCL */
    record Ratio(double value, OptionalDouble deviceShare) {}

    /**
     * The geometric mean over some workloads of the ratio to the fastest of some peers.
     *
     * @param labels a regex for those peers
     */
    private record Row(String title, List<String> workloads, String peer, String labels, Map<SetUp, Double> targets) {
        Row(String title, String workload, String peer, Map<SetUp, Double> targets) {
            this(title, List.of(workload), peer, peer, targets);
        }
    }

    private static final String LOOP = Workload.LOOP;
    private static final String SCORE = "score, then 256 even bins";
    private static final List<String> PRODUCTS =
            Matrices.HEADLINE.stream().map(name -> "spmv-" + name).toList();

    private static final List<Row> ROWS = List.of(
            new Row(SCORE, "score-bins", LOOP, Map.of(PLAIN, 3.0, VECTOR, 5.5)),
            new Row(SCORE, "score-bins", "C", Map.of(VECTOR, 0.85)),
            new Row("an expression of floats, arrays out", "floats", LOOP, Map.of(PLAIN, 4.0, VECTOR, 7.0)),
            new Row("256 even bins, with sum, min and max", "bins", LOOP, Map.of(PLAIN, 1.0, VECTOR, 1.2)),
            new Row(
                    "exponential bins, scale 5",
                    List.of("exponential"),
                    "HdrHistogram or DDSketch",
                    "HdrHistogram|DDSketch",
                    Map.of(PLAIN, 1.3, VECTOR, 1.6)),
            new Row("spmv, geometric mean", PRODUCTS, "MKL", "MKL", Map.of(PLAIN, 1.2, VECTOR, 1.5)),
            new Row("spmv, geometric mean", PRODUCTS, "MKL, held to AVX2 where that is faster", "MKL.*", Map.of()),
            new Row("spmv, geometric mean", PRODUCTS, LOOP, LOOP, Map.of()),
            new Row("1,000 keys", "keyed", ItemWorkloads.SKETCHES_BY_KEY, Map.of(PLAIN, 1.5)),
            new Row("service levels of 200 routes", "service-levels", ServiceLevels.SUMS_AND_HDR, Map.of(PLAIN, 2.5)),
            new Row("a sensor job on frames of shorts", "sensors", Workload.LOOP_IN_MAP, Map.of(PLAIN, 3.0)),
            new Row("logistic regression, as a filter", "logistic", ScoringWorkloads.FILTER, Map.of(PLAIN, 1.5)),
            new Row("20 trees, as a filter", "trees", ScoringWorkloads.FILTER, Map.of(PLAIN, 1.5)),
            new Row("a dense network, joined", "network", ScoringWorkloads.DOT_PRODUCTS, Map.of(PLAIN, 4.0)),
            new Row("a dense network, joined", "network", ScoringWorkloads.VECTORISED, Map.of()),
            new Row("single records, score, bins", "records", ItemWorkloads.MAP_AND_COLLECT, Map.of(PLAIN, 2.5)),
            new Row("a subscription for each 256 values", "requests", Workload.LOOP_IN_MAP, Map.of(PLAIN, 1.0)));

    static boolean isCompared(String workload) {
        return ROWS.stream().anyMatch(row -> row.workloads.contains(workload));
    }

    /** Returns the rows for which something was measured. */
    static List<Comparison> all(Results results) {
        List<Comparison> all = new ArrayList<>();
        for (Row row : ROWS) {
            all.add(of(row.title, row.peer, row.targets, label -> ratio(results, row, label)));
        }
        all.add(firstRuns(results, "the first five runs of a new JVM: total", FirstRuns::total, Map.of(PLAIN, 1.0)));
        all.add(firstRuns(results, "the first five runs: median run", FirstRuns::medianRun, Map.of(PLAIN, 1.0)));
        all.add(firstRuns(
                results, "the first five runs, and making the scheduler", FirstRuns::totalWithStart, Map.of()));
        all.removeIf(comparison -> comparison.ratios.isEmpty());
        return all;
    }

    /** Returns whether a set-up reached its target, if it has one. */
    Optional<Boolean> isMet(SetUp setUp) {
        return Optional.ofNullable(targets.get(setUp)).map(target -> ratios.get(setUp).value >= target);
    }

    private static Comparison of(
            String title, String peer, Map<SetUp, Double> targets, Function<String, Optional<Ratio>> byLabel) {
        Map<SetUp, Ratio> ratios = new EnumMap<>(SetUp.class);
        for (OnGpuflux.Setting setting : OnGpuflux.DEFAULTS) {
            byLabel.apply(setting.label()).ifPresent(ratio -> ratios.put(setting.setUp(), ratio));
        }
        return new Comparison(title, peer, targets, ratios);
    }

    private static Optional<Ratio> ratio(Results results, Row row, String label) {
        double product = 1;
        List<Timing> ours = new ArrayList<>();
        for (String workload : row.workloads) {
            Optional<Results.Race> race = results.race(workload, label);
            Optional<Timing> peer =
                    race.flatMap(heat -> heat.fastest(timing -> timing.label().matches(row.labels)));
            if (peer.isEmpty()) {
                return Optional.empty();
            }
            Timing timing = race.orElseThrow().find(label).orElseThrow();
            product *= peer.get().nanos() / timing.nanos();
            ours.add(timing);
        }
        OptionalDouble share = ours.stream()
                .flatMapToDouble(timing -> Turn.deviceShare(timing.turns()).stream())
                .average();
        return Optional.of(new Ratio(Math.pow(product, 1.0 / ours.size()), share));
    }

    private static Comparison firstRuns(
            Results results, String title, ToDoubleFunction<FirstRuns> millis, Map<SetUp, Double> targets) {
        return of(
                title,
                LOOP,
                targets,
                label -> results.firstRuns(LOOP)
                        .flatMap(peer -> results.firstRuns(label)
                                .map(ours -> new Ratio(
                                        millis.applyAsDouble(peer) / millis.applyAsDouble(ours),
                                        Turn.deviceShare(ours.turns())))));
    }
}
