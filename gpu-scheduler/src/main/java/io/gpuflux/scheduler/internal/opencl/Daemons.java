package io.gpuflux.scheduler.internal.opencl;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Makes threads that never keep the JVM alive, and that take nothing over from whichever thread caused them. */
final class Daemons {
    /** Compilers recurse deeply, and an overflow in native code ends the process. */
    private static final long STACK_BYTES = 16 << 20;

    private Daemons() {}

    static Thread thread(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, STACK_BYTES, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Daemons.class.getClassLoader());
        return thread;
    }

    /** Returns a pool in which no task waits for another. Its threads end soon after their work, so it needs no closing. */
    static Executor pool(String name) {
        return new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> thread(name, task));
    }
}
