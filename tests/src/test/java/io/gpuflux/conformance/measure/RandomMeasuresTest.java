package io.gpuflux.conformance.measure;

import static io.gpuflux.conformance.measure.MeasureModel.count;
import static io.gpuflux.conformance.measure.MeasureModel.histogram;
import static io.gpuflux.conformance.measure.MeasureModel.stats;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.conformance.measure.MeasureModel.Pane;
import io.gpuflux.function.ItemFilter;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import reactor.core.publisher.Flux;

/** Random measures, keys, times, windows and batchings, against plain Java. */
public class RandomMeasuresTest {
    private static final List<MeasureModel<Request, ?>> MEASURES = List.of(
            count((Request r) -> r.status() >= 500),
            count((Request r) -> r.peer().hops() > 2).where(r -> r.peer() != null),
            stats(Request::load),
            stats((Request r) -> 1e12 + r.phases()[r.status() & 1]),
            stats((Request r) -> r.peer().weight() / r.peer().hops()).where(r -> r.peer() != null),
            histogram((Request r) -> r.nanos() / 1e6, Bins.exponential(3)),
            histogram(Request::load, Bins.exponential()).where(r -> r.kind() != Request.Kind.PROBE),
            histogram(Request::load, Bins.even(-2, 2, 16)),
            histogram((Request r) -> r.phases()[0], Bins.even(0, 1, 4)).where(r -> r.status() < 500));

    private static final ItemFilter<Request> FILTER = r -> r.kind() != Request.Kind.WRITE;

    @OnEveryTarget
    void measuresAreThoseOfPlainJava(Target target) {
        // Each choice of measures is a program to build, so each serves many trials.
        for (int seed = 0; seed < (target.isOpenCl() ? 2 : 5); seed++) {
            run(target.operators(), seed, 10, 1500);
        }
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void fewKeysAreCountedByCell(Target target) {
        List<MeasureModel<Request, ?>> models = List.of(MEASURES.get(0), MEASURES.get(2), MEASURES.get(7));
        List<Request> requests = Request.random(new Random(1), 600, 3, 0);

        List<Windowed<KeyedMeasurements<String>>> windows = Flux.fromIterable(requests)
                .transform(target.operators()
                        .batching(600, Duration.ofDays(1))
                        .items(Request.class)
                        .byKey(Request::route)
                        .measure(Window.count(600), MeasureModel.measures(models)))
                .collectList()
                .block();

        assertThat(windows).hasSize(1);
        MeasureModel.check(models, windows.get(0).value(), requests, Request::route, 3);
    }

    /** Runs trials of one choice of measures, with or without keys and a filter. */
    public static void run(GpuOperators operators, int seed, int trials, int mostItems) {
        Random random = new Random(seed);
        List<MeasureModel<Request, ?>> shuffled = new ArrayList<>(MEASURES);
        Collections.shuffle(shuffled, random);
        List<MeasureModel<Request, ?>> models = shuffled.subList(0, seed == 0 ? MEASURES.size() : seed - 1);
        for (int trial = 0; trial < trials; trial++) {
            try {
                trial(operators, models, seed % 2 == 1, new Random(random.nextLong()), mostItems);
            } catch (AssertionError failed) {
                throw new AssertionError("seed " + seed + ", trial " + trial, failed);
            }
        }
    }

    private static void trial(
            GpuOperators operators,
            List<MeasureModel<Request, ?>> models,
            boolean filtered,
            Random random,
            int mostItems) {
        ItemOperators<Request> gpu = operators
                .batching(
                        1 + random.nextInt(4 << random.nextInt(10)) + mostItems / 50, ofMillis(random.nextInt(3) * 20))
                .items(Request.class);
        List<Request> all =
                Request.random(random, 1 + random.nextInt(mostItems), 1 + random.nextInt(12), random.nextInt(3) * 70);
        Flux<Request> source = filtered ? Flux.fromIterable(all).transform(gpu.filter(FILTER)) : Flux.fromIterable(all);
        List<Request> items =
                all.stream().filter(r -> !filtered || FILTER.test(r)).toList();
        Measure<Request, ?>[] measures = MeasureModel.measures(models);
        int maxKeys = 1 + random.nextInt(14);
        boolean keyed = random.nextInt(3) > 0;
        BiConsumer<KeyedMeasurements<String>, List<Request>> byKey =
                (actual, its) -> MeasureModel.check(models, actual, its, Request::route, maxKeys);
        BiConsumer<Measurements, List<Request>> plain = (actual, its) -> MeasureModel.check(models, actual, its);

        if (random.nextInt(3) == 0) {
            int size = 20 + random.nextInt(mostItems);
            List<Pane<Request>> panes = MeasureModel.byCount(items, size);
            if (keyed) {
                compare(
                        source.transform(gpu.byKey(Request::route, maxKeys).measure(Window.count(size), measures)),
                        panes,
                        byKey,
                        false);
            } else {
                compare(source.transform(gpu.measure(Window.count(size), measures)), panes, plain, false);
            }
            return;
        }
        int step = 40 + random.nextInt(400);
        int lateness = random.nextInt(3) * 33;
        EventWindow lax = Window.eventTime(ofMillis(step)).lateness(ofMillis(lateness));
        // A bound that no time passes changes nothing, but keeps the rows.
        EventWindow window = random.nextInt(4) == 0 ? lax.maxJump(Duration.ofDays(1)) : lax;
        List<Pane<Request>> panes = MeasureModel.byEventTime(items, Request::epochMillis, step, lateness);
        if (keyed) {
            compare(
                    source.transform(
                            gpu.byKey(Request::route, maxKeys).measure(Request::epochMillis, window, measures)),
                    panes,
                    byKey,
                    true);
        } else {
            compare(source.transform(gpu.measure(Request::epochMillis, window, measures)), panes, plain, true);
        }
    }

    private static <V> void compare(
            Flux<Windowed<V>> pipeline,
            List<Pane<Request>> panes,
            BiConsumer<V, List<Request>> check,
            boolean eventTime) {
        List<Windowed<V>> windows = pipeline.limitRate(2).collectList().block();
        assertThat(windows).hasSameSizeAs(panes);
        for (int i = 0; i < panes.size(); i++) {
            if (eventTime) {
                assertThat(windows.get(i).start().toEpochMilli())
                        .isEqualTo(panes.get(i).start());
            }
            assertThat(windows.get(i).late()).isEqualTo(panes.get(i).late());
            check.accept(windows.get(i).value(), panes.get(i).items());
        }
    }
}
