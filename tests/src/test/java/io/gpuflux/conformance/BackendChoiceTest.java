package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.batches;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.SharedSchedulers;
import io.gpuflux.testing.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Where each back end runs, and that the stats say so. */
@ExtendWith(Invariants.class)
class BackendChoiceTest {
    @ParameterizedTest
    @EnumSource(Target.class)
    void aChosenBackEndRunsEveryBatchItself(Target target) {
        SchedulerStats before = target.scheduler().stats();

        StepVerifier.create(Flux.just(new double[1])
                        .repeat(19)
                        .transform(scale(target.operators().batching(1, PATIENT), 2)))
                .expectNextCount(20)
                .verifyComplete();

        SchedulerStats after = target.scheduler().stats();
        assertThat(after.deviceBatches() - before.deviceBatches()).isEqualTo(target.isOpenCl() ? 20 : 0);
        assertThat(after.jvmBatches() - before.jvmBatches()).isEqualTo(target.isOpenCl() ? 0 : 20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void autoGivesJavasResultsWithOrWithoutADevice(boolean withDevices) {
        try (GpuScheduler scheduler = GpuScheduler.builder()
                .backend(Backend.AUTO)
                .devices(device -> withDevices)
                .noKernelCache()
                .build()) {
            int length = 1 << 16;
            double[] values = new Random(1).doubles(length).toArray();
            double[] expected = Arrays.stream(values).map(x -> x * 3 - 0.5).toArray();
            Flux<double[]> flux = Flux.just(values)
                    .repeat(99)
                    .transform(scale(GpuOperators.on(scheduler).batching(length, PATIENT), 3));
            Flux<double[]> coldThenWarm =
                    flux.concatWith(GpuOperators.warmUp(flux).thenMany(flux));

            StepVerifier.create(coldThenWarm.filter(array -> Arrays.equals(array, expected)))
                    .expectNextCount(200)
                    .verifyComplete();

            assertThat(batches(scheduler)).isEqualTo(200);
            if (!withDevices) {
                assertThat(scheduler.stats().jvmBatches()).isEqualTo(200);
                assertThat(scheduler.skipped()).isNotEmpty();
            }
        }
    }

    @Test
    void autoListsACpuRuntimeButBuildsNothingOnItAndSaysSo() {
        SharedSchedulers.requireOpenCl();
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.AUTO).noKernelCache().build()) {
            assumeTrue(scheduler.devices().stream().allMatch(device -> device.kind() == DeviceInfo.Kind.CPU));
            Flux<double[]> flux =
                    Flux.just(new double[1 << 19]).repeat(9).transform(scale(GpuOperators.on(scheduler), 3));

            assertThat(GpuOperators.warmUp(flux).then(flux.count()).block()).isEqualTo(10);

            assertThat(scheduler.devices()).isNotEmpty();
            assertThat(scheduler.stats().kernelCompilations()).isZero();
            assertThat(scheduler.stats().deviceBatches()).isZero();
            assertThat(GpuOperators.explain(flux).summary())
                    .contains(
                            "nothing is built on " + scheduler.devices().get(0).name(), "GPUFLUX_DEVICE", "libjsig");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Backend.class,
            names = {"GPU", "OPENCL"})
    void aBackEndWithoutItsDeviceFailsAtBuild(Backend backend) {
        GpuScheduler.Builder builder = GpuScheduler.builder()
                .backend(backend)
                .noKernelCache()
                .devices(device -> backend == Backend.GPU && device.kind() != DeviceInfo.Kind.GPU);

        assertThatThrownBy(builder::build).isInstanceOf(DeviceException.class);
    }

    @Test
    void theJvmBackEndLoadsNoNativeCode() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java, "-verbose:class", "-cp", System.getProperty("java.class.path"), OnTheJvm.class.getName())
                .redirectErrorStream(true)
                .start();

        List<String> lines = process.inputReader().lines().toList();

        assertThat(process.waitFor()).isZero();
        assertThat(lines)
                .anyMatch(line -> line.contains("result 1.5"))
                .anyMatch(line -> line.contains(" io.gpuflux.GpuOperators "));
        assertThat(lines.stream().filter(line -> line.contains(" org.jocl.") || line.contains(" com.sun.jna.")))
                .isEmpty();
    }

    static final class OnTheJvm {
        public static void main(String[] arguments) {
            try (GpuScheduler scheduler =
                    GpuScheduler.builder().backend(Backend.JVM).build()) {
                System.out.println("result "
                        + Flux.just(new double[] {1})
                                .transform(scale(GpuOperators.on(scheduler), 2))
                                .blockLast()[0]);
            }
        }
    }
}
