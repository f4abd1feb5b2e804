package io.gpuflux.scheduler.internal.dispatch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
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

    private record Repeats(long loggedAt, long skipped) {}

    private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
    private final LongSupplier clock;
    private final Runnable wakeWriter;

    @GuardedBy("this")
    private final Map<String, Repeats> repeats = new HashMap<>();

    RateLimitedLog(LongSupplier clock, Runnable wakeWriter) {
        this.clock = clock;
        this.wakeWriter = wakeWriter;
    }

    /** Logs a message, one of a bounded set, at most once in ten seconds, with a count of those left out. */
    void warn(String message, Throwable cause) {
        synchronized (this) {
            long now = clock.getAsLong();
            Repeats earlier = repeats.get(message);
            if (earlier != null && now - earlier.loggedAt < QUIET_NANOS) {
                repeats.put(message, new Repeats(earlier.loggedAt, earlier.skipped + 1));
                return;
            }
            String count = earlier == null || earlier.skipped == 0
                    ? ""
                    : " (and " + earlier.skipped + " more times since this was last logged)";
            repeats.put(message, new Repeats(now, 0));
            entries.add(new Entry(message + count, cause));
        }
        wakeWriter.run();
    }

    /** Runs an action whose failure must not stop its thread. A full heap is left to the caller. */
    void runOrWarn(Runnable action, String message) {
        try {
            action.run();
        } catch (OutOfMemoryError | InternalError full) {
            throw full;
        } catch (Throwable thrown) {
            warn(message, thrown);
        }
    }

    void flush() {
        for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
            System.getLogger(GpuScheduler.class.getName()).log(Level.WARNING, entry.message(), entry.cause());
        }
    }
}
