package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.GpuScheduler;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;

/** Takes warnings from any thread, under any lock. A logger may block, so only {@link #flush} calls it. */
final class RateLimitedLog {
    private static final long QUIET_NANOS = Duration.ofSeconds(10).toNanos();

    private record Entry(String message, Throwable cause) {}

    private static final class Repeats {
        long loggedAt;
        long left;
    }

    private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
    private final Map<String, Repeats> repeats = new HashMap<>();
    private final LongSupplier clock;
    private final Runnable wakeWriter;

    RateLimitedLog(LongSupplier clock, Runnable wakeWriter) {
        this.clock = clock;
        this.wakeWriter = wakeWriter;
    }

    /** Logs a message, one of a bounded set, at most once in ten seconds, with a count of those left out. */
    void warnSparingly(String message, Throwable cause) {
        synchronized (this) {
            long now = clock.getAsLong();
            Repeats earlier = repeats.get(message);
            if (earlier != null && now - earlier.loggedAt < QUIET_NANOS) {
                earlier.left++;
                return;
            }
            String count = earlier == null || earlier.left == 0
                    ? ""
                    : " (and " + earlier.left + " more times since this was last logged)";
            Repeats fresh = new Repeats();
            fresh.loggedAt = now;
            repeats.put(message, fresh);
            entries.add(new Entry(message + count, cause));
        }
        wakeWriter.run();
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    void flush() {
        for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
            System.getLogger(GpuScheduler.class.getName()).log(Level.WARNING, entry.message(), entry.cause());
        }
    }
}
