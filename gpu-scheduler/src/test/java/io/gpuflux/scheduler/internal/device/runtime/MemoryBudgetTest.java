package io.gpuflux.scheduler.internal.device.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.internal.backend.DeviceDescription;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryBudgetTest {
    /** An empty input and output take a byte each on the device, and one between them on the host. */
    private static final int EMPTY_ENDS = 3;

    private final List<String> events = new CopyOnWriteArrayList<>();

    @Test
    void aRunThatFitsExactlyRunsAndOneByteMoreIsRefusedWithBothSizes() {
        try (Rig rig = rig(new MemoryBudget(100_001))) {
            run(rig, scratch(30_000, "pooled in a larger class"));
            run(rig, scratch(100_001 - EMPTY_ENDS, "exact"));

            assertThatThrownBy(() -> run(rig, scratch(100_002 - EMPTY_ENDS, "too large")))
                    .isInstanceOf(UnfitException.class)
                    .cause()
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll("100002 bytes", "100001 bytes");
            assertThat(events).containsExactly("pooled in a larger class", "exact");
        }
    }

    @Test
    void theDevicesOwnLimitsHold() {
        FoundDevice real = Rig.device();
        FoundDevice small = new FoundDevice(
                new DeviceDescription(0, "Small", "", "", Kind.GPU, 400_000, 1),
                new DeviceLimits(64, 1024, 190_001, Set.of()),
                "",
                false,
                Transfer.PLAIN,
                real.platform(),
                real.device());
        try (Rig rig = new Rig(small, new MemoryBudget(1 << 30), null)) {
            run(rig, needs(List.of(190_001L, 190_001L), List.of(), "alone, it may pass the share"));
            run(rig, scratch(10_000, "then the pool returns to three quarters"));
            assertThat(rig.meters.bytesAllocated).hasValueLessThanOrEqualTo(300_000);

            assertThatThrownBy(() -> run(rig, scratch(190_002, "")))
                    .isInstanceOf(UnfitException.class)
                    .hasMessageContainingAll("Small", "190002 bytes", "190001 bytes");
            assertThatThrownBy(() -> run(rig, needs(List.of(150_000L, 150_000L, 150_000L), List.of(), "")))
                    .isInstanceOf(UnfitException.class)
                    .hasMessageContainingAll("450002 bytes", "400000 bytes");
        }
    }

    @Test
    void aSmallRunDoesNotOvertakeALargeOneThatWaits() {
        try (Rig rig = rig(new MemoryBudget(200_000));
                CommandQueue queue = rig.context.openQueue()) {
            DeviceRun first = queue.begin(scratch(100_000, "first"));
            CompletableFuture<?> large = waiting(rig, scratch(199_000, "large"));
            CompletableFuture<?> small = waiting(rig, scratch(1_000, "small"));
            assertThat(events).containsExactly("first");

            first.close();
            CompletableFuture.allOf(large, small).join();

            assertThat(events).containsExactly("first", "large", "small");
        }
    }

    @Test
    void aDeviceThatOpensWhileAnotherFillsTheLimitWaitsForRoomToProbe() {
        MemoryBudget budget = new MemoryBudget(100_001);
        try (Rig full = rig(budget);
                Rig late = new Rig(Rig.device().withTransfer(Transfer.SHARED), budget, null);
                CommandQueue queue = full.context.openQueue()) {
            DeviceRun run = queue.begin(scratch(100_001 - EMPTY_ENDS, "all"));
            AtomicLong heldByTheOther = new AtomicLong(-1);
            CompletableFuture<Thread> opener = new CompletableFuture<>();
            late.watched.interceptor = (method, arguments, call) -> {
                opener.complete(Thread.currentThread());
                if (method.equals("allocateHost")) {
                    heldByTheOther.accumulateAndGet(full.meters.bytesAllocated.get(), Math::max);
                }
                return call.call();
            };
            CompletableFuture<?> built = late.context.prepare(Rig.SOURCE);
            Rig.eventually("it waits", () -> opener.join().getState() == Thread.State.TIMED_WAITING);

            run.close();
            built.join();

            assertThat(heldByTheOther).hasValueBetween(0, 100_001 - 72);
            assertThat(late.meters.bytesAllocated).hasValue(0);
        }
    }

    @Test
    void closingWaitsForTheSharingProbeToFreeItsMemory() throws InterruptedException {
        CountDownLatch probing = new CountDownLatch(1);
        CountDownLatch answer = new CountDownLatch(1);
        MemoryBudget budget = new MemoryBudget(1 << 20);
        try (Rig rig = new Rig(Rig.device().withTransfer(Transfer.SHARED), budget, null)) {
            rig.watched.disturb(call -> {
                if (call.method().equals("createSharedBuffer")) {
                    probing.countDown();
                    answer.await();
                }
            });
            rig.context.prepare(Rig.SOURCE);
            probing.await();
            assertThat(rig.meters.bytesAllocated).hasPositiveValue();

            CompletableFuture<Long> leftAtClose = Rig.async(() -> {
                rig.context.close();
                return rig.meters.bytesAllocated.get();
            });
            Rig.eventually("closing ends or waits", () -> leftAtClose.isDone() || isAwaited(budget));
            answer.countDown();

            assertThat(leftAtClose.join()).isZero();
        }
    }

    /** Returns whether some thread is in {@code wait} on a monitor. */
    private static boolean isAwaited(Object monitor) {
        return Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(false, false, 0))
                .anyMatch(thread -> thread.getThreadState() == Thread.State.WAITING
                        && thread.getLockInfo() != null
                        && thread.getLockInfo().getIdentityHashCode() == System.identityHashCode(monitor));
    }

    @Test
    void closingFailsTheRunsThatWait() {
        try (Rig rig = rig(new MemoryBudget(200_000));
                CommandQueue queue = rig.context.openQueue()) {
            queue.begin(scratch(100_000, "first"));
            CompletableFuture<?> second = waiting(rig, scratch(150_000, "second"));

            rig.context.close();

            assertThatThrownBy(second::join)
                    .cause()
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining("closed");
        }
    }

    @Test
    void residentsOfAnyContextAreEvictedLeastRecentlyUsedFirst() {
        MemoryBudget budget = new MemoryBudget(3 * 100_000 + 150_000);
        try (Rig one = rig(budget);
                Rig other = rig(budget)) {
            for (String part : List.of("a", "b", "c", "a")) {
                run(one, resident(this, part, 100_000));
            }
            run(other, scratch(200_000, "other"));
            for (String part : List.of("a", "c", "b")) {
                run(one, resident(this, part, 100_000));
            }

            assertThat(events).filteredOn(event -> !event.isEmpty()).containsExactly("a", "b", "c", "other", "b");
        }
    }

    @Test
    void aDeviceThatHangsWhileFreeingHoldsUpNoOther() {
        MemoryBudget budget = new MemoryBudget(300_000);
        CountDownLatch answer = new CountDownLatch(1);
        try (Rig hung = rig(budget);
                Rig healthy = rig(budget)) {
            run(hung, needs(List.of(110_000L), List.of(), ""));
            run(healthy, needs(List.of(110_000L), List.of(), ""));
            hung.watched.interceptor = (method, arguments, real) -> {
                answer.await();
                return real.call();
            };

            run(healthy, scratch(120_000, "ran"));

            assertThat(events).contains("ran");
            assertThat(hung.meters.bytesAllocated).hasValueGreaterThan(110_000);
            answer.countDown();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatNoThreadCouldBeStartedToFreeGoesWithTheNextTrimOrRun(boolean byARun) {
        AtomicBoolean noThreads = new AtomicBoolean(true);
        Executor pool = Daemon.pool("test-free");
        Executor threads = task -> {
            if (noThreads.get()) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            pool.execute(task);
        };
        try (Rig rig = new Rig(new MemoryBudget(100_001), threads)) {
            run(rig, scratch(100_001 - EMPTY_ENDS, "first"));
            trim(rig, 2);
            assertThat(rig.meters.bytesAllocated).hasValue(100_001);
            noThreads.set(false);

            if (byARun) {
                run(rig, scratch(100_001 - EMPTY_ENDS, "second"));
                assertThat(events).containsExactly("first", "second");
                assertThat(rig.watched.bytes()).isEqualTo(100_001);
            } else {
                trim(rig, 1);
                Rig.eventually("all is freed", () -> rig.meters.bytesAllocated.get() == 0);
                assertThat(rig.watched.bytes()).isZero();
            }
        }
    }

    @Test
    void aFullHeapWhileOneAllocationIsFreedLosesNoOther() {
        AtomicBoolean full = new AtomicBoolean(true);
        try (Rig rig = rig(new MemoryBudget(1 << 20))) {
            run(rig, needs(List.of(10_000L, 20_000L), List.of(), ""));
            rig.watched.disturb(call -> {
                if (full.getAndSet(false)) {
                    throw new OutOfMemoryError("Java heap space");
                }
            });

            trim(rig, 2);

            Rig.eventually("all is freed", () -> rig.meters.bytesAllocated.get() == 0);
            assertThat(full).isFalse();
            assertThat(rig.watched.bytes()).isZero();
        }
    }

    @Test
    void idlePoolsGoAfterOneIdleTrimAndResidentsLaterButNeverInUse() {
        try (Rig rig = rig(new MemoryBudget(1 << 20));
                CommandQueue queue = rig.context.openQueue()) {
            try (DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, 7))) {
                trim(rig, 10);
                Rig.compute(run, this, 2, 7);
            }
            trim(rig, 1);
            rig.watched.calls.clear();
            queue.begin(Rig.needs(Rig.SOURCE, this, 7)).close();
            assertThat(rig.watched.calls).doesNotContain("createBuffer", "write");

            trim(rig, 2);
            Rig.eventually("only the resident is left", () -> rig.meters.bytesAllocated.get() == Integer.BYTES);
            trim(rig, 2);
            Rig.eventually("nothing is left", () -> rig.meters.bytesAllocated.get() == 0);
        }
    }

    @Test
    void aResidentGoesWithItsOwnerAndEqualOwnersShareNothing() {
        try (Rig rig = rig(new MemoryBudget(1 << 24))) {
            run(rig, resident(new ArrayList<>(), "part", 1 << 20));
            run(rig, resident(new ArrayList<>(), "part", 1 << 20));
            assertThat(events).filteredOn("part"::equals).hasSize(2);

            Rig.eventually("the residents are freed", () -> {
                System.gc();
                run(rig, resident(new Object(), "another", 1));
                return rig.meters.bytesAllocated.get() < 2 << 20;
            });
        }
    }

    @Test
    void tablesLeftOnADeviceAreBoundedInNumberAndTheOldestGoFirst() {
        List<Object> owners = Stream.generate(Object::new)
                .limit(MemoryPool.MOST_UNUSED_RESIDENTS + 200)
                .toList();
        try (Rig rig = rig(new MemoryBudget(1 << 24));
                CommandQueue queue = rig.context.openQueue()) {
            Requirements kept = resident(this, "kept", 4);
            for (Object owner : owners) {
                queue.begin(kept).close();
                queue.begin(resident(owner, "table", 4)).close();
            }
            events.clear();

            run(rig, kept);
            run(rig, resident(owners.get(owners.size() - 1000), "table", 4));
            assertThat(events).doesNotContain("kept", "table");
            run(rig, resident(owners.get(0), "table", 4));
            assertThat(events).contains("table");
        }
    }

    @Test
    void aResidentWhoseFillThrowsIsNotKept() {
        Resident broken = new Resident(this, "table", Integer.BYTES, (chunk, offset) -> chunk.putLong(1));
        try (Rig rig = rig(new MemoryBudget(1 << 20));
                CommandQueue queue = rig.context.openQueue()) {
            assertThatThrownBy(() -> queue.begin(needs(List.of(), List.of(broken), "")))
                    .isInstanceOf(java.nio.BufferOverflowException.class);

            try (DeviceRun run = queue.begin(Rig.needs(Rig.SOURCE, this, 7))) {
                Rig.compute(run, this, 2, 7);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void manyWorkersOnTwoContextsShareResidentsAndStayUnderTheLimit(Transfer transfer) {
        for (long limit : new long[] {60_000, 1 << 24}) {
            MemoryBudget budget = new MemoryBudget(limit);
            FoundDevice device = Rig.device().withTransfer(transfer);
            AtomicLong peak = new AtomicLong();
            try (Rig one = new Rig(device, budget, null);
                    Rig other = new Rig(device, budget, null)) {
                Runnable measure = () -> {
                    synchronized (budget) {
                        long allocated = one.meters.bytesAllocated.get() + other.meters.bytesAllocated.get();
                        peak.accumulateAndGet(allocated, Math::max);
                    }
                };
                List<CompletableFuture<?>> workers = new ArrayList<>();
                for (int worker = 0; worker < 6; worker++) {
                    Rig rig = worker % 2 == 0 ? one : other;
                    Random random = new Random(worker);
                    workers.add(Rig.async(() -> randomRuns(rig, random, measure)));
                }
                workers.forEach(CompletableFuture::join);

                assertThat(peak).hasValueBetween(1, limit);
                if (limit > 60_000) {
                    assertThat(one.meters.bytesToDevice).hasValue(3 * 40 * 256 + Integer.BYTES);
                }
            }
        }
    }

    private boolean randomRuns(Rig rig, Random random, Runnable measure) {
        try (CommandQueue queue = rig.context.openQueue()) {
            for (int i = 0; i < 40; i++) {
                Map<String, Long> scratch = Map.of(Rig.SCRATCH, 256L + random.nextInt(50_000));
                List<Resident> table = Rig.needs(Rig.SOURCE, this, 9).residents();
                try (DeviceRun run = queue.begin(new Requirements(Rig.SOURCE, 256, 256, scratch, table, measure))) {
                    Rig.compute(run, this, i, 9);
                }
            }
        }
        return true;
    }

    private static Rig rig(MemoryBudget budget) {
        return new Rig(Rig.device().withTransfer(Transfer.PLAIN), budget, null);
    }

    private static void trim(Rig rig, int times) {
        for (int i = 0; i < times; i++) {
            rig.context.trim();
        }
    }

    private static void run(Rig rig, Requirements needs) {
        try (CommandQueue queue = rig.context.openQueue()) {
            queue.begin(needs).close();
        }
    }

    /** Starts a run on another thread, and returns once it waits for memory. */
    private static CompletableFuture<?> waiting(Rig rig, Requirements needs) {
        AtomicReference<Thread> thread = new AtomicReference<>();
        CompletableFuture<?> done = Rig.async(() -> {
            thread.set(Thread.currentThread());
            run(rig, needs);
            return true;
        });
        Rig.eventually(
                "the run waits",
                () -> done.isDone() || (thread.get() != null && thread.get().getState() == Thread.State.TIMED_WAITING));
        return done;
    }

    private Requirements scratch(long bytes, String name) {
        return needs(List.of(bytes), List.of(), name);
    }

    private Requirements resident(Object owner, String part, long bytes) {
        return needs(
                List.of(),
                List.of(new Resident(owner, part, bytes, (chunk, offset) -> events.add(offset == 0 ? part : ""))),
                "");
    }

    private Requirements needs(List<Long> scratch, List<Resident> residents, String name) {
        Map<String, Long> named = new LinkedHashMap<>();
        scratch.forEach(bytes -> named.put("scratch" + named.size(), bytes));
        return new Requirements(Rig.SOURCE, 0, 0, named, residents, () -> events.add(name));
    }
}
