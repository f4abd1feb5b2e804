package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.WatchedDriver;
import io.gpuflux.scheduler.internal.setup.SchedulerBuilder;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.SharedSchedulers;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** A GPU that lacks some of Java's arithmetic, as most laptops' do, runs just the pipelines that it gets right. */
class PartialDeviceTest {
    private static final long DENORMALS = 1;
    private static final float[] FLOATS = {-1e30f, -2.5f, -0f, Float.MIN_VALUE, 7, 0x1p62f, 0x1p63f, Float.NaN};

    private final List<String> builds = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @CsvSource({
        "false, 129, no double precision, doubles|through doubles|histogram|spmv",
        "true, 128, denormals, float sum|float division|float root|through doubles|spmv",
        "true, 1, round float division, float division|float root"
    })
    void explainSaysWhichPipelinesStayOffAndWhy(boolean doubles, long floats, String reason, String refused) {
        try (GpuScheduler scheduler = scheduler(Backend.AUTO, doubles, floats)) {
            List<String> off = List.of(refused.split("\\|"));
            pipelines(GpuOperators.on(scheduler)).forEach((name, flux) -> {
                assertThat(GpuOperators.explain(flux).summary().matches("(?s).*not on .*" + reason + ".*"))
                        .as(name)
                        .isEqualTo(off.contains(name));
                assertThat(GpuOperators.explain(flux)
                                .segments()
                                .get(0)
                                .kernels()
                                .isEmpty())
                        .as(name)
                        .isEqualTo(off.contains(name));
                if (off.contains(name)) {
                    GpuOperators.warmUp(flux).block();
                    assertThat(flux.count().block()).isOne();
                }
            });
            assertThat(builds).isEmpty();
            assertThat(scheduler.stats().deviceFailures()).isZero();
        }
    }

    @Test
    void itRunsWhatItCanInKernelsThatAskForNoMore() {
        try (GpuScheduler scheduler = scheduler(Backend.GPU, false, DENORMALS)) {
            GpuOperators gpu = GpuOperators.on(scheduler);
            long[] expected = new long[FLOATS.length];
            Arrays.setAll(expected, i -> (long) (FLOATS[i] + 1));

            assertThat(Flux.just(FLOATS)
                            .transform(gpu.floats().fusedMapToLong(x -> (long) (x + 1)))
                            .blockLast())
                    .isEqualTo(expected);
            assertThat(scheduler.stats().kernelLaunches()).isPositive();
            assertThat(builds).singleElement().asString().doesNotContain("double", "correctly-rounded");
            StepVerifier.create(pipelines(gpu).get("doubles"))
                    .verifyErrorSatisfies(error -> assertThat(error)
                            .isInstanceOf(DeviceException.class)
                            .hasMessageContaining("no double precision"));
        }
    }

    private static Map<String, Flux<?>> pipelines(GpuOperators gpu) {
        Flux<int[]> ints = Flux.just(new int[] {1, 2});
        Flux<float[]> floats = Flux.just(new float[] {1, 2});
        Map<String, Flux<?>> all = new LinkedHashMap<>();
        all.put("ints", ints.transform(gpu.ints().fusedMap(x -> x / 3)));
        all.put("float sum", floats.transform(gpu.floats().fusedMap(x -> x + 1)));
        all.put("float division", floats.transform(gpu.floats().fusedMap(x -> 1 / x)));
        all.put("float root", floats.transform(gpu.floats().fusedMap(x -> (float) Math.sqrt(x))));
        all.put("through doubles", floats.transform(gpu.floats().fusedMap(x -> (float) (x * 0.1))));
        all.put("doubles", Flux.just(new double[] {1}).transform(gpu.doubles().fusedMap(x -> x / 3)));
        all.put("histogram", ints.transform(gpu.ints().histogram(Bins.even(0, 4, 4))));
        all.put("spmv", floats.transform(gpu.floats().spmv(SparseMatrix.dense(new float[][] {{1, 2}}))));
        return all;
    }

    private GpuScheduler scheduler(Backend backend, boolean doubles, long floats) {
        SharedSchedulers.requireOpenCl();
        return new SchedulerBuilder()
                .backend(backend)
                .noKernelCache()
                .driver(() -> WatchedDriver.intercept(OpenCl.load(), (method, arguments, real) -> {
                    if (method.equals("buildProgram")) {
                        builds.add(((String) arguments[2]).replaceAll("//.*", "") + arguments[3]);
                    } else if (arguments.length == 2 && arguments[1] instanceof DeviceProperty property) {
                        return switch (property) {
                            case TYPE -> 4L;
                            case EXTENSIONS -> doubles ? "cl_khr_fp64" : "";
                            case SINGLE_FP_CONFIG -> floats;
                            default -> real.call();
                        };
                    }
                    return real.call();
                }))
                .build();
    }
}
