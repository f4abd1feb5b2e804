package io.gpuflux.scheduler.internal.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.dispatch.LogCapture;
import io.gpuflux.scheduler.internal.dispatch.Plans;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchedulerBuilderTest {
    private static final Environment EMPTY = new Environment(name -> null, name -> null);

    @AutoClose
    private final LogCapture log = new LogCapture();

    @Test
    void theBuilderWinsOverThePropertyAndThatOverTheVariable() {
        Environment variable = new Environment(name -> " ", Map.of("GPUFLUX_BACKEND", "jvm")::get);
        Environment both = new Environment(Map.of("gpuflux.backend", "Auto")::get, variable.variables());

        assertThat(backend(withoutOpenCl(EMPTY))).isEqualTo(Backend.AUTO);
        assertThat(backend(withoutOpenCl(variable))).isEqualTo(Backend.JVM);
        assertThat(backend(withoutOpenCl(both))).isEqualTo(Backend.AUTO);
        assertThat(backend(withoutOpenCl(both).backend(Backend.JVM))).isEqualTo(Backend.JVM);
    }

    @Test
    void refusesBadSettings() {
        assertThatThrownBy(new SchedulerBuilder(new Environment(name -> null, name -> "cuda"))::build)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("GPUFLUX_BACKEND=cuda names no back end; use one of [AUTO, GPU, OPENCL, JVM]");
        assertThatThrownBy(() -> GpuScheduler.builder().memoryLimit(0))
                .hasMessage("memoryLimit must be positive, not 0");
        assertThatThrownBy(() -> GpuScheduler.builder().deviceTimeout(Duration.ZERO))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> GpuScheduler.builder().noKernelCache().kernelCache(Path.of("kernels")))
                .hasMessage("kernelCache and noKernelCache cannot both be set");
        assertThatThrownBy(() ->
                        GpuScheduler.builder().kernelCache(Path.of("kernels")).noKernelCache())
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void takesAnEndlessTimeout() {
        GpuScheduler.Builder patient = withoutOpenCl(EMPTY).deviceTimeout(Duration.ofSeconds(Long.MAX_VALUE));

        assertThat(backend(patient)).isEqualTo(Backend.AUTO);
    }

    @Test
    void autoWithoutOpenClSaysWhyOnceForEachScheduler() {
        for (int built = 1; built <= 2; built++) {
            try (GpuScheduler scheduler = withoutOpenCl(EMPTY).build()) {
                Forgetful.runBatch(scheduler);

                assertThat(scheduler.devices()).isEmpty();
                assertThat(scheduler.skipped()).containsExactly("No loader.");
                assertThat(scheduler.stats().jvmBatches()).isEqualTo(1);
                assertThat(log.messages()).hasSize(built).containsOnly("gpuflux runs on the JVM. No loader.");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"GPU", "OPENCL"})
    void strictBackEndsFailAtBuildWithTheReason(Backend backend) {
        assertThatThrownBy(withoutOpenCl(EMPTY).backend(backend)::build)
                .isInstanceOf(DeviceException.class)
                .hasMessage("Backend." + backend + " has no device to run on. No loader.");
    }

    @Test
    void theJvmBackEndLoadsNoNativeCodeAndAForgottenSchedulerLetsTheJvmExit(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("classes.txt");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-verbose:class",
                        "-Dgpuflux.backend=JVM",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Forgetful.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            // Workers that were no daemons would stay for 30 seconds.
            assertThat(child.waitFor(25, TimeUnit.SECONDS)).isTrue();
        } finally {
            child.destroyForcibly();
        }
        assertThat(child.exitValue()).isZero();
        assertThat(Files.readAllLines(output))
                .anyMatch(line -> line.contains("JvmRunner"))
                .noneMatch(
                        line -> line.matches(".*(org\\.jocl|com\\.sun\\.jna|io\\.micrometer|internal\\.opencl)\\..*"));
    }

    /** Runs a batch, and closes nothing. */
    static final class Forgetful implements Engine.Listener {
        public static void main(String[] arguments) {
            runBatch(GpuScheduler.create());
        }

        static void runBatch(GpuScheduler scheduler) {
            CompletableFuture<Engine.Outcome> outcome = new CompletableFuture<>();
            ((Engine) scheduler)
                    .bind(Plans.DOUBLING, Tuning.defaults())
                    .open(new Forgetful())
                    .submit(Plans.large(), outcome::complete);
            outcome.join();
        }

        @Override
        public void onShutdown() {}

        @Override
        public void onDisposed(RuntimeException reason) {}
    }

    private static SchedulerBuilder withoutOpenCl(Environment environment) {
        return new SchedulerBuilder(environment).driver(() -> {
            throw new DeviceException("No loader.");
        });
    }

    private static Backend backend(GpuScheduler.Builder builder) {
        try (GpuScheduler scheduler = builder.build()) {
            return scheduler.backend();
        }
    }
}
