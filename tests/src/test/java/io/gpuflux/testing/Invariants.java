package io.gpuflux.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.internal.dispatch.Idleness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import reactor.core.publisher.Hooks;
import reactor.test.StepVerifier;

/**
 * What must hold after every test: no memory is in use, no error was dropped, Oclgrind has reported nothing, and a test
 * that took an OpenCL {@link Target} launched a kernel, unless it is marked {@link NoLaunch}.
 */
public final class Invariants implements BeforeEachCallback, AfterEachCallback {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final List<Throwable> dropped = new CopyOnWriteArrayList<>();

    @Override
    public void beforeEach(ExtensionContext context) {
        begin();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        end(context.getExecutionException().isEmpty()
                && !context.getRequiredTestMethod().isAnnotationPresent(NoLaunch.class));
    }

    /** For jqwik's properties, which JUnit's extensions do not reach. */
    public void begin() {
        StepVerifier.setDefaultTimeout(PATIENCE);
        // The TCK runs without these checks.
        awaitIdle();
        SharedSchedulers.takeUses();
        dropped.clear();
        Hooks.onErrorDropped(dropped::add);
    }

    public void end(boolean mustLaunch) throws IOException {
        Hooks.resetOnErrorDropped();
        awaitIdle();
        for (Map.Entry<Target, SchedulerStats> use : SharedSchedulers.takeUses().entrySet()) {
            GpuScheduler scheduler = SharedSchedulers.get(use.getKey());
            assertThat(scheduler.stats().bytesInUse()).as("bytes in use").isZero();
            if (mustLaunch && use.getKey().isOpenCl()) {
                assertThat(scheduler.stats().kernelLaunches())
                        .as("kernel launches")
                        .isGreaterThan(use.getValue().kernelLaunches());
            }
        }
        assertThat(dropped).as("dropped errors").isEmpty();
        assertThat(oclgrindReport()).as("Oclgrind's log").isEmpty();
    }

    /** The batches and builds of a stream that failed or was cancelled go on, and would count in the next test's stats. */
    private static void awaitIdle() {
        long start = System.nanoTime();
        for (GpuScheduler scheduler : SharedSchedulers.all()) {
            while (!Idleness.isIdle(scheduler)) {
                assertThat(Duration.ofNanos(System.nanoTime() - start))
                        .as("the wait for %s to be idle", scheduler)
                        .isLessThan(PATIENCE);
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    /** Returns what Oclgrind has found. Each new OpenCL context empties its log. */
    public static String oclgrindReport() throws IOException {
        String log = System.getenv("OCLGRIND_LOG");
        return log == null || Files.notExists(Path.of(log)) ? "" : Files.readString(Path.of(log));
    }
}
