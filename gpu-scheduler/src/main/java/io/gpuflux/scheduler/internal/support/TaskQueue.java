package io.gpuflux.scheduler.internal.support;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks in turn on a few threads, which end as soon as it is empty. Any thread may use it. Unlike the JDK's pools it
 * never parks its caller, so Reactor's non-blocking threads may too.
 */
public final class TaskQueue implements Executor {
    private final String name;
    private final int mostThreads;

    @GuardedBy("this")
    private final Deque<Runnable> tasks = new ArrayDeque<>();

    @GuardedBy("this")
    private int threads;

    public TaskQueue(String name, int mostThreads) {
        this.name = name;
        this.mostThreads = mostThreads;
    }

    /** If no thread can be started, it throws and has not taken the task. */
    @Override
    public synchronized void execute(Runnable task) {
        addThread();
        tasks.addLast(task);
    }

    /** Does the same, but ahead of the tasks that wait. */
    public synchronized void executeFirst(Runnable task) {
        addThread();
        tasks.addFirst(task);
    }

    /** Drops the tasks that have not started. */
    public synchronized void clear() {
        tasks.clear();
    }

    @GuardedBy("this")
    private void addThread() {
        if (threads < mostThreads) {
            Daemon.of(name, this::work).start();
            threads++;
        }
    }

    private void work() {
        for (Runnable task = next(); task != null; task = next()) {
            try {
                task.run();
            } catch (RuntimeException | Error thrown) {
                report(thrown);
            }
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable task = tasks.poll();
        threads -= task == null ? 1 : 0;
        return task;
    }

    private static void report(Throwable thrown) {
        try {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), thrown);
        } catch (RuntimeException | Error unreported) {
            // The thread must go on, since it is still counted.
        }
    }
}
