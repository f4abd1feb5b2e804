package io.gpuflux.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** What tests need of the machine. A missing program or device skips a test, except in CI. */
public final class Machine {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private Machine() {}

    public static String program(String name) {
        Optional<Path> found = Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        require(found.isPresent(), name + " is not on the PATH");
        return found.orElseThrow().toString();
    }

    public static void requireOpenCl() {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.AUTO).build()) {
            require(!scheduler.devices().isEmpty(), "No OpenCL device: " + scheduler.skipped());
        }
    }

    public static Path data(String name) {
        Path folder = Path.of(System.getProperty("gpuflux.data", "data"));
        assumeTrue(Files.isDirectory(folder), () -> "No real data in " + folder + "; set gpuflux.data");
        return folder.resolve(name);
    }

    /** Polls until a value passes a test, and returns it. */
    public static <T> T await(Callable<T> probe, Predicate<T> done) throws Exception {
        long end = System.nanoTime() + PATIENCE.toNanos();
        T value = probe.call();
        while (!done.test(value) && System.nanoTime() - end < 0) {
            Thread.sleep(100);
            value = probe.call();
        }
        assertThat(value).matches(done);
        return value;
    }

    /** Ends a process that a test started, and its children. */
    public static void end(Process process) throws InterruptedException {
        ProcessHandle[] children = process.descendants().toArray(ProcessHandle[]::new);
        process.destroy();
        if (!process.waitFor(20, TimeUnit.SECONDS)) {
            process.destroyForcibly().waitFor();
        }
        Arrays.stream(children).forEach(ProcessHandle::destroyForcibly);
    }

    private static void require(boolean present, String absence) {
        assumeTrue(present || "true".equals(System.getenv("CI")), absence);
        assertThat(present).as(absence).isTrue();
    }
}
