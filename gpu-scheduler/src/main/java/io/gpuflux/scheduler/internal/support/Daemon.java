package io.gpuflux.scheduler.internal.support;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A thread of gpuflux's. It does not keep the JVM alive, and inherits nothing from the thread that made it. */
public final class Daemon extends Thread {
    /** A driver's compiler recurses deeply, and an overflow in native code ends the process. */
    private static final long STACK_BYTES = 16 << 20;

    @SuppressWarnings("ThreadPriorityCheck") // The priority is set only so as not to inherit one.
    private Daemon(String name, Runnable task) {
        super(null, task, "gpuflux-" + name, STACK_BYTES, false);
        setDaemon(true);
        setPriority(NORM_PRIORITY);
        setContextClassLoader(Daemon.class.getClassLoader());
    }

    /** Returns a thread that has not been started. */
    public static Daemon of(String name, Runnable task) {
        return apartFromTheStack(() -> new Daemon(name, task));
    }

    /**
     * Runs code that makes a thread. Before Java 24, a thread keeps the loader of each class on its maker's stack, and
     * one of them may be an application's that is to be unloaded.
     */
    @SuppressWarnings("removal")
    public static <T> T apartFromTheStack(PrivilegedAction<T> making) {
        return Runtime.version().feature() < 24 ? AccessController.doPrivileged(making) : making.run();
    }

    /** Returns a timer whose thread ends soon after its last task. The JDK's shared one would keep our class loader. */
    public static ScheduledExecutorService timer(String name) {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> of(name, task));
        timer.setKeepAliveTime(1, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    /** Returns a pool in which no task waits for another. Its threads end soon after their work, so it needs no closing. */
    public static Executor pool(String name) {
        return new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> of(name, task));
    }
}
