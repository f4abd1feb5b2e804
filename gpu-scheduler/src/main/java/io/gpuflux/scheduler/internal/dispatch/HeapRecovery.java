package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.support.FullHeap;
import java.lang.ref.SoftReference;
import java.time.Duration;

/**
 * Brings a scheduler and its streams through a full heap, so that each stream either goes on or gets an error.
 *
 * <p>An allocation can fail in the middle of any step, and no step is written to be undone. The thread that it happens
 * to only drops the queues and marks the channels that had batches under way ({@link Coordinator#dropWork}), which
 * allocates nothing. The watchdog's thread does the rest, here. It fails those streams, which frees what they hold,
 * waits until there is room, and then has everyone repeat what may have been lost.
 */
final class HeapRecovery {
    /** A heap that stays full for this long may be full of what idle streams hold, so then they fail too. */
    private static final long PATIENCE_NANOS = Duration.ofSeconds(3).toNanos();

    private final Monitor monitor;
    private volatile boolean wanted;

    /**
     * The JVM clears it before any allocation fails. So it also tells of failures that none of our code saw, such as the
     * death of one of Reactor's threads with our timer in its queue.
     */
    private SoftReference<Object> canary = new SoftReference<>(new Object());

    HeapRecovery(Monitor monitor) {
        this.monitor = monitor;
        // The heap may be too full to load this class when it is needed.
        FullHeap.retry(() -> {});
    }

    /** Any thread may call it. It allocates nothing. */
    void request() {
        wanted = true;
        monitor.watchdog.wake();
    }

    boolean isWanted() {
        return wanted;
    }

    /** Recovers if there is any cause to, and returns only once the heap has room. */
    void runIfWanted() {
        if (!wanted && canary.get() != null) {
            return;
        }
        long start = System.nanoTime();
        do {
            wanted = false;
            failLostStreams();
            FullHeap.pause();
        } while (!hasRoom(System.nanoTime() - start > PATIENCE_NANOS));
        canary = new SoftReference<>(new Object());
        monitor.update(Coordinator::resume);
    }

    private boolean hasRoom(boolean lastResort) {
        try {
            FullHeap.requireRoom();
            return true;
        } catch (OutOfMemoryError full) {
            if (lastResort) {
                monitor.dropWork(full, true);
            }
            return false;
        }
    }

    private void failLostStreams() {
        ChannelState state = monitor.lostChannels();
        while (state != null) {
            ChannelState next = state.nextLost;
            state.nextLost = null;
            VirtualMachineError cause = state.lostTo;
            if (cause != null) {
                state.listener.onLost(cause);
            }
            state = next;
        }
    }
}
