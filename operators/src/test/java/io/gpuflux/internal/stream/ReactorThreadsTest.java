package io.gpuflux.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.scheduler.VirtualTimeScheduler;

/** A scheduler with threads gets every task, and one of virtual time gets only the timers. */
class ReactorThreadsTest {
    @Test
    void aSchedulerOfPlainThreadsIsUsedEvenIfOneOfThemSubscribed() throws Exception {
        ExecutorService executor = Executors.newSingleThreadExecutor();
        try {
            Scheduler plain = Schedulers.fromExecutorService(executor);
            ReactorThreads threads = executor.submit(() -> open(plain)).get();
            Thread itsThread = executor.submit(Thread::currentThread).get();
            CompletableFuture<Thread> delivering = new CompletableFuture<>();

            threads.deliver(() -> delivering.complete(Thread.currentThread()));

            assertThat(delivering).succeedsWithin(Duration.ofMinutes(1)).isSameAs(itsThread);
        } finally {
            executor.shutdown();
        }
    }

    @Test
    void virtualTimeIsRecognisedEvenIfOneOfItsTasksSubscribedFirst() {
        VirtualTimeScheduler time = VirtualTimeScheduler.create();
        List<String> steps = new ArrayList<>();
        time.schedule(() -> open(time));
        ReactorThreads threads = open(time);

        time.schedule(() -> {
            threads.deliver(() -> steps.add("delivered"));
            steps.add("returned");
        });

        assertThat(steps).containsExactly("delivered", "returned");
    }

    private static ReactorThreads open(Scheduler scheduler) {
        return new ReactorThreads(scheduler, rejected -> {});
    }
}
