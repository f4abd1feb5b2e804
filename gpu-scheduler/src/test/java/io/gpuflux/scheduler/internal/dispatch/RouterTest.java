package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.jvm.JvmDevice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Routing, with made-up costs and no threads. */
class RouterTest {
    private static final long WEIGHT = 1 << 17;
    private static final int CORES = 4;
    private static final long MS = 1_000_000;

    private final DeviceQueue cpu = device(0, Kind.CPU);
    private final DeviceQueue gpu = device(1, Kind.GPU);
    private final DeviceQueue slowGpu = device(2, Kind.GPU);
    private final DeviceQueue jvm = new DeviceQueue(new JvmDevice(CORES));
    private final Router router = new Router();
    private final int[] runs = new int[4];

    @ParameterizedTest
    @CsvSource({"1, 6", "6, 1", "100, 1", "1, 100"})
    void probingTheLoserCostsUnderTwoPercent(long onCpu, long onJvm) {
        ToLongFunction<DeviceQueue> cost = place -> (place.isFallback ? onJvm : onCpu) * MS;
        run(List.of(cpu, jvm), 20_000, cost);
        int loser = onCpu < onJvm ? index(jvm) : index(cpu);
        int before = runs[loser];

        long total = run(List.of(cpu, jvm), 200_000, cost);

        assertThat(runs[loser]).isGreaterThan(before);
        assertThat(total).isLessThan((long) (200_000 * MS * 1.02));
    }

    @Test
    void slowFirstLaunchesDoNotCountAgainstADevice() {
        run(List.of(cpu, jvm), 50, place -> place.isFallback ? 5 * MS : runs[index(cpu)] <= 3 ? 200 * MS : MS);

        assertThat(runs[index(jvm)]).isEqualTo(Router.FIRST_TRIAL);
    }

    @Test
    void theJvmWinsOnceItsCodeIsCompiled() {
        ToLongFunction<DeviceQueue> cost = place -> !place.isFallback ? 2 * MS : runs[index(jvm)] <= 10 ? 20 * MS : MS;
        run(List.of(cpu, jvm), 1500, cost);
        int before = runs[index(jvm)];
        run(List.of(cpu, jvm), 100, cost);

        assertThat(runs[index(jvm)] - before).isGreaterThan(90);
    }

    @Test
    void theJvmTakesNoOverflowFromADeviceOnItsOwnCores() {
        run(List.of(cpu, jvm), 16, place -> place.isFallback ? 2 * MS : MS);

        assertThat(queue(List.of(cpu, jvm), 40)).containsOnly(cpu);
    }

    @Test
    void theJvmTakesOverflowFromAGpu() {
        run(List.of(gpu, jvm), 16, place -> place.isFallback ? 2 * MS : MS);
        List<DeviceQueue> chosen = queue(List.of(gpu, jvm), 40);

        assertThat(chosen.subList(0, 6)).containsOnly(gpu);
        assertThat(chosen).contains(jvm);
    }

    @Test
    void gpusLeadWhileTogetherTheyOutrunTheHostAndAreHealthy() {
        List<DeviceQueue> all = List.of(gpu, slowGpu, jvm);
        assertThat(router.gpusLead(all, WEIGHT, false)).isFalse();
        assertThat(router.gpusLead(all, WEIGHT, true)).isTrue();

        run(all, 24, place -> place.isFallback ? 2 * MS : 3 * MS);
        assertThat(router.gpusLead(all, WEIGHT, false)).isTrue();
        assertThat(router.gpusLead(List.of(gpu, jvm), WEIGHT, true)).isFalse();

        gpu.breaker.failed(true, 0);
        slowGpu.breaker.failed(true, 0);
        assertThat(router.gpusLead(all, WEIGHT, true)).isFalse();
    }

    @Test
    void devicesShareAStreamByTheirSpeed() {
        run(List.of(gpu, slowGpu), 16, place -> place == gpu ? MS : 3 * MS);

        assertThat(Collections.frequency(queue(List.of(gpu, slowGpu), 400), slowGpu))
                .isBetween(98, 102);
    }

    @Test
    void onlyWorkThatOutlastsALaunchIsWorthADevice() {
        assertThat(router.isWorthADevice(jvm, 1000)).isFalse();
        for (long nanos : new long[] {50 * MS, 1000, 1000}) {
            router.record(jvm, 1000, nanos);
        }
        assertThat(router.isWorthADevice(jvm, 1000)).isFalse();

        IntStream.range(0, 3).forEach(run -> router.record(jvm, 1000, MS));
        assertThat(router.isWorthADevice(jvm, 1000)).isTrue();
    }

    @Test
    void costIsTheTimeForWhichARunHadTheWholePlace() {
        long first = gpu.startRun(0);
        long second = gpu.startRun(100);
        assertThat(gpu.stopRun(first, 300)).isEqualTo(200);
        assertThat(gpu.stopRun(second, 350)).isEqualTo(150);

        assertThat(jvm.stopRun(jvm.startRun(100), 500)).isEqualTo(400 / CORES);
    }

    /** Runs batches one after another, and returns their total cost. */
    private long run(List<DeviceQueue> places, int batches, ToLongFunction<DeviceQueue> cost) {
        long total = 0;
        for (int batch = 0; batch < batches; batch++) {
            DeviceQueue place = router.choose(places, WEIGHT);
            runs[index(place)]++;
            long nanos = cost.applyAsLong(place);
            router.record(place, WEIGHT, nanos);
            total += nanos;
        }
        return total;
    }

    /** Queues batches and runs none. */
    private List<DeviceQueue> queue(List<DeviceQueue> places, int batches) {
        ChannelState channel = new ChannelState(Plans.DOUBLING, Tuning.defaults(), new Profile(Map.of()), null);
        List<DeviceQueue> chosen = new ArrayList<>();
        for (int batch = 0; batch < batches; batch++) {
            DeviceQueue place = router.choose(places, WEIGHT);
            Job job = new Job(channel, Plans.one(0), outcome -> {});
            job.expectedNanos = router.expectedNanos(place, WEIGHT);
            place.accept(job);
            chosen.add(place);
        }
        return chosen;
    }

    private int index(DeviceQueue queue) {
        return List.of(cpu, gpu, slowGpu, jvm).indexOf(queue);
    }

    private static DeviceQueue device(int index, Kind kind) {
        return new DeviceQueue(new FakeDevice(index, kind));
    }
}
