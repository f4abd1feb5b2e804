package io.gpuflux.scheduler.internal.dispatch;

/** A thread of a scheduler's. It does not keep the JVM alive, and inherits nothing from whoever made it start. */
final class Daemon extends Thread {
    @SuppressWarnings("ThreadPriorityCheck") // only so as not to inherit one
    Daemon(String name, Runnable task) {
        super(null, task, "gpuflux-" + name, 0, false);
        setDaemon(true);
        setPriority(NORM_PRIORITY);
        setContextClassLoader(Daemon.class.getClassLoader());
    }
}
