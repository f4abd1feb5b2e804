package io.gpuflux.scheduler.internal.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramCacheTest {
    @TempDir
    Path folder;

    @Test
    void aSlowBuildIsMadeOnceSurvivesCancellationAndHoldsUpNoOther() {
        CountDownLatch answer = new CountDownLatch(1);
        String slow = Rig.variant("slow");
        try (Rig rig = new Rig(Transfer.PLAIN)) {
            rig.watched.interceptor = (method, arguments, real) -> {
                if (method.equals("buildProgram") && arguments[2].equals(slow)) {
                    answer.await();
                }
                return real.call();
            };
            rig.context.prepare(slow).cancel(true);
            List<CompletableFuture<Boolean>> workers = Stream.generate(() -> Rig.async(() -> {
                        rig.job(slow);
                        return true;
                    }))
                    .limit(6)
                    .toList();

            rig.job(Rig.SOURCE);
            assertThat(workers).noneMatch(CompletableFuture::isDone);
            answer.countDown();
            workers.forEach(CompletableFuture::join);

            assertThat(rig.watched.count("buildProgram")).isEqualTo(2);
            assertThat(rig.meters.kernelCompilations).hasValue(2);
            assertThat(rig.meters.memoryCacheHits).hasValue(5);
        }
    }

    @Test
    void manyBuildsShareAFewThreadsAndClosingEndsThoseThatWait() {
        CountDownLatch answer = new CountDownLatch(1);
        AtomicInteger started = new AtomicInteger();
        try (Rig rig = new Rig(Transfer.PLAIN)) {
            rig.job(Rig.SOURCE);
            rig.watched.interceptor = (method, arguments, real) -> {
                if (method.equals("buildProgram")) {
                    started.incrementAndGet();
                    answer.await();
                    throw new DeviceException("CL_BUILD_PROGRAM_FAILURE");
                }
                return real.call();
            };
            List<CompletableFuture<?>> builds = IntStream.range(0, 2 * ProgramCache.CAPACITY)
                    .<CompletableFuture<?>>mapToObj(i -> rig.context.prepare(Rig.variant(i)))
                    .toList();
            Rig.eventually("builds start", () -> started.get() == ProgramCache.BUILD_THREADS);

            rig.job(Rig.SOURCE);
            rig.context.close();
            answer.countDown();

            assertThat(builds).allMatch(CompletableFuture::isCompletedExceptionally);
            Rig.eventually("all is released", () -> rig.watched.liveHandles().isEmpty());
            assertThat(started).hasValue(ProgramCache.BUILD_THREADS);
        }
    }

    @Test
    void buildsDoNotPileUpBehindACompilerThatHangs() {
        CountDownLatch answer = new CountDownLatch(1);
        try (Rig rig = new Rig(Transfer.PLAIN)) {
            rig.job(Rig.SOURCE);
            rig.watched.interceptor = (method, arguments, real) -> {
                if (method.equals("buildProgram") && !arguments[2].equals(Rig.variant("later"))) {
                    answer.await();
                    throw new DeviceException("CL_BUILD_PROGRAM_FAILURE");
                }
                return real.call();
            };
            List<CompletableFuture<?>> builds = IntStream.range(0, ProgramCache.MOST_UNBUILT)
                    .<CompletableFuture<?>>mapToObj(i -> rig.context.prepare(Rig.variant(i)))
                    .toList();

            assertThat(builds).noneMatch(CompletableFuture::isDone);
            assertThatThrownBy(rig.context.prepare(Rig.variant("later"))::join)
                    .cause()
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining("1024 builds are waiting");
            rig.job(Rig.SOURCE);

            answer.countDown();
            Rig.eventually("the builds end", () -> builds.stream().allMatch(CompletableFuture::isDone));
            rig.job(Rig.variant("later"));
        }
    }

    @Test
    void aFailedBuildCarriesTheLogAndTheSourceAndIsTriedAgain() {
        String source = "kernel void k(global int *out) { out[0] = missing; }";
        try (Rig rig = new Rig(Transfer.PLAIN)) {
            assertThatThrownBy(() -> rig.job(source))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll(
                            Rig.device().info().name(), "CL_BUILD_PROGRAM_FAILURE", "undeclared identifier", source);
            assertThatThrownBy(rig.context.prepare(source)::join).hasCauseInstanceOf(DeviceException.class);

            assertThat(rig.watched.count("buildProgram")).isEqualTo(2);
        }
    }

    @Test
    void theCacheIsBoundedButFreesNothingInUse() {
        try (Rig rig = new Rig(Transfer.PLAIN);
                CommandQueue queue = rig.context.openQueue();
                DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, 1))) {
            int before = rig.watched.liveHandles().size();
            for (int i = 0; i < ProgramCache.CAPACITY + 5; i++) {
                rig.context.prepare(Rig.variant(i)).join();
            }
            Rig.eventually(
                    "the oldest are freed", () -> rig.watched.liveHandles().size() == before + ProgramCache.CAPACITY);

            Rig.compute(run, this, 4, 1);
        }
    }

    @Test
    void whoeverAskedForAProgramCanTellThatItWasEvicted() {
        try (Rig rig = new Rig(Transfer.PLAIN)) {
            List<Device.Code> codes = IntStream.rangeClosed(0, ProgramCache.CAPACITY)
                    .mapToObj(i ->
                            (Device.Code) rig.context.prepare(Rig.variant(i)).join())
                    .toList();
            Rig.eventually("the oldest is dropped", codes.get(0)::isDropped);

            assertThat(codes).filteredOn(Device.Code::isDropped).containsExactly(codes.get(0));
            assertThat(rig.context.prepare(Rig.variant(1)).join()).isSameAs(codes.get(1));
        }
    }

    @Test
    void closingRightAfterTheFirstResultLeavesAnEntryThatWasNotOnItsPath() {
        try (Rig first = withDisk();
                CommandQueue queue = first.context.openQueue();
                DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, 1))) {
            Rig.compute(run, this, 2, 1);
            assertThat(first.watched.calls).doesNotContain("binary");
        }
        try (Rig second = withDisk()) {
            second.job(Rig.SOURCE);
            second.context.close();

            assertThat(second.meters.diskCacheHits).hasValue(1);
            assertThat(second.watched.calls).doesNotContain("buildProgram", "binary");
        }
    }

    @Test
    void aBuildThatOutlastsClosingIsNotSaved() {
        CompletableFuture<Void> started = new CompletableFuture<>();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        try (Rig rig = withDisk()) {
            rig.watched.interceptor = (method, arguments, real) -> {
                Object result = real.call();
                if (method.equals("buildProgram")) {
                    started.complete(null);
                    answer.join();
                }
                return result;
            };
            CompletableFuture<?> build = rig.context.prepare(Rig.SOURCE);
            started.join();

            rig.context.close();
            answer.complete(null);

            assertThat(build).isCompletedExceptionally();
            Rig.eventually(
                    "all is released",
                    () -> rig.meters.kernelCompilations.get() == 1
                            && rig.watched.liveHandles().isEmpty());
            assertThat(rig.watched.calls).doesNotContain("binary");
        }
    }

    @Test
    void aBuildThatWaitsForASharedCompilerAtClosingNeverStarts() {
        CompletableFuture<Void> waiting = new CompletableFuture<>();
        AtomicBoolean compiled = new AtomicBoolean();
        try (Rig rig = new Rig(Transfer.PLAIN)) {
            rig.watched.interceptor = (method, arguments, real) -> {
                if (method.equals("buildProgram")) {
                    waiting.complete(null);
                    SharedCompiler.call(() -> compiled.getAndSet(true));
                }
                return real.call();
            };

            SharedCompiler.call(() -> {
                CompletableFuture<?> build = rig.context.prepare(Rig.SOURCE);
                waiting.join();
                rig.context.close();
                return build;
            });

            Rig.eventually("all is released", () -> rig.watched.liveHandles().isEmpty());
            assertThat(compiled).isFalse();
        }
    }

    @Test
    void theSavesThatClosingDidNotWaitForNeverStart() {
        CompletableFuture<Void> answer = new CompletableFuture<>();
        try (Rig rig = withDisk()) {
            AtomicBoolean closing = new AtomicBoolean();
            AtomicInteger late = new AtomicInteger();
            rig.watched.interceptor = (method, arguments, real) -> {
                if (method.equals("binary")) {
                    if (closing.get()) {
                        late.incrementAndGet();
                        answer.join();
                    }
                    throw new DeviceException("CL_OUT_OF_RESOURCES");
                }
                return real.call();
            };
            // The build threads and the closing one can each be in a save, which leaves one that has not begun.
            int programs = ProgramCache.BUILD_THREADS + 2;
            IntStream.range(0, programs)
                    .forEach(i -> rig.context.prepare(Rig.variant(i)).join());
            closing.set(true);

            // An interrupt ends the wait as its time limit would.
            Thread.currentThread().interrupt();
            rig.context.close();
            assertThat(Thread.interrupted()).isTrue();
            answer.complete(null);

            Rig.eventually("all is released", () -> rig.watched.liveHandles().isEmpty());
            assertThat(late).hasValueLessThan(programs);
        }
    }

    @Test
    void aContextThatIsNeverClosedSavesToo() {
        try (Rig rig = withDisk()) {
            rig.context.prepare(Rig.SOURCE).join();

            Rig.eventually(
                    "an entry appears", () -> folder.toFile().list((in, name) -> name.endsWith(".bin")).length == 1);
        }
    }

    @Test
    void aBinaryThatTheDriverRefusesIsOnlyAMiss() {
        try (Rig first = withDisk()) {
            first.job(Rig.SOURCE);
        }
        try (Rig second = withDisk()) {
            second.watched.interceptor = (method, arguments, real) -> {
                if (method.equals("loadProgram")) {
                    throw new DeviceException("CL_INVALID_BINARY");
                }
                return real.call();
            };

            second.job(Rig.SOURCE);

            assertThat(second.watched.calls).containsSubsequence("loadProgram", "buildProgram");
            assertThat(second.meters.diskCacheHits).hasValue(0);
        }
    }

    private Rig withDisk() {
        return new Rig(Rig.device(), new MemoryBudget(1 << 20), new DiskCache(folder, OpenCl::userId));
    }
}
