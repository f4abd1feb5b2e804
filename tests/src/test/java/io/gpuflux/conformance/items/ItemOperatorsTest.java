package io.gpuflux.conformance.items;

import static io.gpuflux.conformance.items.Observed.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.Live;
import io.gpuflux.function.ItemFilter;
import io.gpuflux.function.ItemMap;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;

/** How the operators on items fuse, fail and discard. */
@ExtendWith(Invariants.class)
class ItemOperatorsTest {
    private record Payment(int id, double amount, float[] features) {
        static Payment of(int id) {
            float[] features = new float[1 + id % 5];
            Arrays.fill(features, id * 0.25f);
            features[features.length - 1] = -id;
            return new Payment(id, id * 1.5, features);
        }
    }

    private record Scored(Payment payment, double score) {}

    private static final List<Payment> PAYMENTS =
            IntStream.range(0, 300).mapToObj(Payment::of).toList();

    @OnEveryTarget
    @Tag("oclgrind")
    void filtersAndAMapReadEachNumberOnce(Target target) {
        ItemOperators<Payment> payments =
                target.operators().batching(37, PATIENT).items(Payment.class);
        ItemFilter<Payment> first = p -> p.id() % 3 != 0;
        ItemFilter<Payment> second = p -> p.features()[p.features().length - 1] < -p.id() % 7;
        // Item 3 would divide by zero, but is dropped. Item 251 has too few features.
        ItemMap<Payment> score = p -> p.amount() + 60 / (p.id() - 3) + p.features()[p.id() / 251 * 4];

        Flux<Scored> fused = Flux.fromIterable(PAYMENTS)
                .transform(payments.filter(first))
                .transform(payments.filter(second))
                .transform(payments.fusedMap(score, Scored::new));

        Observed java = Observed.of(Flux.fromIterable(PAYMENTS)
                .filter(first::test)
                .filter(second::test)
                .map(p -> new Scored(p, score.apply(p))));
        assertThat(java.error()).hasMessage("Index 4 out of bounds for length 2");
        Observed.of(fused).isLike(java, "");
        assertThat(GpuOperators.explain(fused).segments()).hasSize(1);
        assertThat(Observed.columns(fused)).hasSize(5).doesNotHaveDuplicates();
    }

    @OnEveryTarget
    @Tag("oclgrind")
    void anArrayThatCrossesWholeHasNoColumnsForItsEntries(Target target) {
        GpuOperators gpu = target.operators().batching(37, PATIENT);
        ItemFilter<Payment> test = p -> p.id() % 5 > 1 || p.id() > 250 ? p.features()[2] < 40 : p.features()[0] > 9;
        ItemMap<Payment> score = p -> Math.abs(p.features()[0]) + p.features()[p.id() % p.features().length];

        Flux<double[]> fused = Flux.fromIterable(PAYMENTS)
                .transform(gpu.items(Payment.class).filter(test))
                .transform(gpu.items(Payment.class).fusedMap(score))
                .transform(gpu.doubles().fusedMap(x -> x * 2));

        Observed java =
                Observed.of(Flux.fromIterable(PAYMENTS).filter(test::test).map(p -> score.apply(p) * 2));
        assertThat(java.error()).hasMessage("Index 2 out of bounds for length 2");
        Observed.of(fused).isLike(java, "");
        assertThat(Observed.columns(fused)).hasSize(4).noneMatch(column -> column.contains("["));
    }

    @OnEveryTarget
    @SuppressWarnings("unchecked") // That is how such an item gets in.
    void anItemOfAnotherClassEndsTheStreamAfterThoseBeforeIt(Target target) {
        ItemOperators<Payment> payments =
                target.operators().batching(100, PATIENT).items(Payment.class);
        for (int before : new int[] {100, 142}) {
            Flux<?> mixed = Flux.concat(Flux.fromIterable(PAYMENTS).take(before), Flux.just("text", PAYMENTS.get(0)));

            Observed even = Observed.of(((Flux<Payment>) mixed).transform(payments.filter(p -> p.id() % 2 == 0)));

            assertThat(even.values()).hasSize(before / 2).endsWith(PAYMENTS.get(before - 2));
            assertThat(even.error())
                    .isInstanceOf(ClassCastException.class)
                    .hasMessageContainingAll("Payment", "String");
        }
    }

    @OnEveryTarget
    void aLinearModelSeesNullAndShortFeaturesOnlyWhereJavaWould(Target target) {
        double[] weights = new Random(1).doubles(40, -1, 1).toArray();
        ItemMap<Payment> score = p -> {
            double z = 0;
            for (int i = 0; p.amount() >= 0 && i < weights.length; i++) {
                z += weights[i] * p.features()[i];
            }
            return Math.sqrt(Math.abs(z)) / 3;
        };
        Random random = new Random(2);
        List<Payment> payments = new ArrayList<>();
        for (int id = 0; id < 1500; id++) {
            float[] features = new float[id == 1400 || id % 7 == 1 ? 39 : 40];
            IntStream.range(0, features.length).forEach(i -> features[i] = random.nextFloat());
            payments.add(new Payment(id, id % 7 == 1 || id % 7 == 2 ? -1 : 1, id % 7 == 2 ? null : features));
        }

        assertThat(Observed.agrees(target.operators().batching(700, PATIENT), Payment.class, payments, score))
                .hasSize(43);
    }

    @OnEveryTarget
    void aMapFusesWithTheOperatorsOnDoubles(Target target) {
        GpuOperators gpu = target.operators();
        Flux<double[]> fused = Flux.fromIterable(PAYMENTS)
                .transform(gpu.items(Payment.class).filter(p -> p.id() % 2 == 0))
                .transform(gpu.items(Payment.class).fusedMap(Payment::amount))
                .transform(gpu.doubles().filter(x -> x > 100));

        assertThat(Observed.of(fused)).isEqualTo(Observed.of(Flux.range(34, 116).map(i -> i * 3.0)));
        assertThat(GpuOperators.explain(fused).segments()).hasSize(1);
        assertThatThrownBy(() -> fused.transform(gpu.doubles().fusedMapIndexed((x, i) -> i)))
                .hasMessageContaining("depend on timing");
    }

    @OnEveryTarget
    void aKernelTakesHundredsOfColumns(Target target) {
        List<int[]> items = IntStream.range(0, 70)
                .mapToObj(seed -> new Random(seed).ints(256).toArray())
                .toList();

        assertThat(Observed.agrees(target.operators(), int[].class, items, sumOf(0, 256)))
                .hasSize(257);
    }

    @Test
    void pastTheLimitOnColumnsALambdaIsRefusedAndOperatorsStayApart() {
        ItemOperators<int[]> rows = Target.JVM_SCALAR.operators().items(int[].class);
        ItemMap<int[]> head = sumOf(0, 600);
        Flux<double[]> apart = Flux.just(new int[1200])
                .transform(rows.filter(x -> head.apply(x) == 0))
                .transform(rows.fusedMap(sumOf(600, 1200)));

        assertThat(GpuOperators.explain(apart).segments().get(1).boundary())
                .hasValue("one kernel takes at most 1024 columns");
        assertThat(Observed.of(apart).values()).containsExactly(0.0);
        assertThatThrownBy(() -> rows.fusedMap(sumOf(0, 1024)))
                .hasMessageContaining("needs 1025 columns, where at most 1024");
    }

    private static ItemMap<int[]> sumOf(int from, int to) {
        return x -> {
            int sum = 0;
            for (int i = from; i < to; i++) {
                sum += x[i];
            }
            return sum;
        };
    }

    @OnEveryOpenClTarget
    void aBatchsTableCrossesOnceAndDoesNotStay(Target target) {
        try (GpuScheduler scheduler = target.builder().build()) {
            ItemOperators<int[]> rows = GpuOperators.on(scheduler)
                    .tuning(target.tuning())
                    .batching(100, PATIENT)
                    .items(int[].class);

            Observed entries = Observed.of(Flux.range(0, 5000)
                    .map(i -> IntStream.range(i, i + 200).toArray())
                    .transform(rows.filter(x -> x[x.length - 1] > 0))
                    .transform(rows.fusedMap(x -> x[x.length / 2])));

            assertThat(entries).isEqualTo(Observed.of(Flux.range(100, 5000).map(i -> (double) i)));
            assertThat(scheduler.stats().bytesToDevice()).isBetween(4_000_000L, 4_200_000L);
            assertThat(scheduler.stats().bytesAllocated()).isLessThan(2_000_000L);
        }
    }

    @Test
    void aLiveValueMayChangeWhichColumnsAreRead() {
        ItemOperators<int[]> rows = Target.JVM_SCALAR.operators().items(int[].class);
        Live<double[]> weights = Live.of(new double[] {1});
        List<double[]> later = List.of(new double[] {2}, new double[] {1, 1, 1}, new double[] {0, 1}, new double[4]);

        Observed sums = Observed.of(Flux.fromIterable(later)
                .doOnNext(weights::set)
                .map(set -> new int[] {1, 10, 100})
                .transform(rows.filter(x -> x[x[0] + 1] > 0))
                .transform(rows.fusedMap(x -> {
                    double sum = x[x[0] - 1];
                    for (int i = 0; i < weights.get().length; i++) {
                        sum += weights.get()[i] * x[i];
                    }
                    return sum;
                })));

        assertThat(sums.values()).containsExactly(3.0, 112.0, 11.0);
        assertThat(sums.error()).hasMessage("Index 3 out of bounds for length 3");
    }

    @Test
    void everyItemIsEmittedOrDiscardedOnce() {
        ItemOperators<Payment> payments =
                Target.JVM_SCALAR.operators().batching(16, PATIENT).items(Payment.class);
        SparseMatrix twice = SparseMatrix.coo(1, 1, new int[] {0}, new int[] {0}, new double[] {2});
        DoubleOperators doubles =
                Target.JVM_SCALAR.operators().batching(16, PATIENT).doubles();
        GpuOperator<Payment, Payment> filter = payments.filter(p -> 100 / (p.id() - 200) + p.id() % 3 != 1);
        List<Function<Flux<Payment>, Flux<Payment>>> pipelines = List.of(
                filter,
                filter.andThen(payments.fusedMap(Payment::amount, (p, amount) -> p)),
                payments.mapVectors(p -> new double[p.id() == 200 ? 2 : 1], doubles.spmv(twice), (p, y) -> p),
                payments.mapVectors(
                        p -> new double[p.id() == 200 ? 2 : 1],
                        doubles.filter(x -> x == 0).andThen(doubles.spmv(twice)),
                        (p, y) -> p));
        for (Function<Flux<Payment>, Flux<Payment>> pipeline : pipelines) {
            for (int wanted : new int[] {5, 1000}) {
                Queue<Payment> sent = new ConcurrentLinkedQueue<>();
                Queue<Payment> seen = new ConcurrentLinkedQueue<>();

                Observed.of(Flux.range(0, 300)
                        .map(Payment::of)
                        .doOnNext(sent::add)
                        .transform(pipeline)
                        .take(wanted)
                        .doOnNext(seen::add)
                        .doOnDiscard(Payment.class, seen::add));

                // A cancellation may reach the drain after the subscriber has finished.
                Flux.interval(Duration.ZERO, Duration.ofMillis(1))
                        .onBackpressureDrop()
                        .takeUntil(tick -> seen.size() >= sent.size())
                        .blockLast(Duration.ofSeconds(30));
                assertThat(seen).containsExactlyInAnyOrderElementsOf(sent);
            }
        }
    }

    @OnEveryTarget
    void mapVectorsJoinsAModelToItsItemsUntilOneHasTheWrongLength(Target target) {
        GpuOperators gpu = target.operators().batching(50, PATIENT);
        SparseMatrix difference = SparseMatrix.coo(1, 2, new int[] {0, 0}, new int[] {0, 1}, new double[] {1, -1});

        Observed scores = Observed.of(Flux.fromIterable(PAYMENTS)
                .transform(gpu.items(Payment.class)
                        .mapVectors(
                                p -> p.id() == 211 ? new double[3] : new double[] {p.amount(), p.id()},
                                x -> x.transform(gpu.doubles().spmv(difference))
                                        .transform(gpu.doubles().fusedMap(y -> y + 1)),
                                (p, y) -> new Scored(p, y[0]))));

        assertThat(scores.values())
                .isEqualTo(PAYMENTS.stream()
                        .limit(211)
                        .map(p -> new Scored(p, p.id() * 0.5 + 1))
                        .toList());
        assertThat(scores.error())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("length 2", "length 3");
    }

    @Test
    void aModelMayBeEmptyOrSeveralRuns() {
        GpuOperators gpu = Target.JVM_SCALAR.operators();
        DoubleOperators other = gpu.batching(3, PATIENT).doubles();
        Function<Flux<double[]>, Flux<double[]>> runs =
                x -> x.transform(gpu.doubles().filter(v -> v > 0)).transform(other.fusedMap(v -> -v));

        assertThat(joined(gpu, Function.identity(), p -> new double[] {p.id()}).values())
                .startsWith("0 [0.0]", "1 [1.0]")
                .hasSize(300);
        assertThat(joined(gpu, runs, p -> new double[] {p.id(), 0, p.amount()}).values())
                .startsWith("0 []", "1 [-1.0, -1.5]")
                .hasSize(300);
        Observed cut = joined(gpu, runs, p -> p.id() == 9 ? null : new double[0]);
        assertThat(cut.values()).hasSize(9);
        assertThat(cut.error()).hasMessage("The features function returned null");
    }

    @Test
    void anyOtherModelIsRefusedWhenTheOperatorIsMade() {
        GpuOperators gpu = Target.JVM_SCALAR.operators();
        DoubleOperators doubles = gpu.doubles();
        List<Function<Flux<double[]>, Flux<double[]>>> models = List.of(
                x -> x.map(v -> v),
                x -> x.skip(1).transform(doubles.fusedMap(v -> v)),
                x -> Flux.just(new double[1]).transform(doubles.fusedMap(v -> v)),
                x -> x.transform(doubles.unpack()).transform(doubles.pack(v -> v, 2)));

        for (Function<Flux<double[]>, Flux<double[]>> model : models) {
            assertThatThrownBy(() -> gpu.items(Payment.class).mapVectors(p -> new double[1], model, (p, y) -> p))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("one array out for each in");
        }
    }

    private static Observed joined(
            GpuOperators gpu, Function<Flux<double[]>, Flux<double[]>> model, Function<Payment, double[]> features) {
        return Observed.of(Flux.fromIterable(PAYMENTS)
                .transform(gpu.items(Payment.class)
                        .mapVectors(features, model, (p, y) -> p.id() + " " + Arrays.toString(y))));
    }
}
