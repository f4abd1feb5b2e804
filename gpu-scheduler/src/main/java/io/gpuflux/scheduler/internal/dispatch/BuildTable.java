package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.backend.UnfitException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * What one device has built, is building and has failed to build, for all channels. The device keeps the code itself:
 * if it drops some that is listed here, the next worker that needs it builds it again.
 */
final class BuildTable {
    private static final int ATTEMPTS = 3;
    private static final long FIRST_PAUSE = Duration.ofSeconds(10).toNanos();
    private static final int MOST_DOUBLINGS = 6;

    /** The state of one kind of work's code. */
    static final class Entry {
        boolean built;
        int buildsRunning;

        /** The failures since a batch last ran. */
        int failures;

        @Nullable
        Throwable failure;

        private long retryAt;

        boolean needsBuild(long now) {
            return !built && buildsRunning == 0 && (failures < ATTEMPTS || now - retryAt >= 0);
        }

        /** The first failures are tried again at once; later and hopeless ones after a pause that doubles. */
        void failed(Throwable thrown, boolean hopeless, long now) {
            built = false;
            failure = thrown;
            failures = Math.max(failures + 1, hopeless ? ATTEMPTS : 0);
            retryAt = now + (FIRST_PAUSE << Math.min(Math.max(0, failures - ATTEMPTS), MOST_DOUBLINGS));
        }

        /** Ends a pause, so that a new subscription is not refused for an earlier one's failures. */
        void allowRetry() {
            failures = failures < ATTEMPTS ? failures : 0;
        }
    }

    /**
     * A build that has not ended.
     *
     * @param end fails only if no other device may stand in
     */
    record Build(Profile profile, Entry entry, long start, CompletableFuture<@Nullable Void> end) {}

    private final Map<Profile, Entry> entries = new WeakHashMap<>();
    private final Set<Build> running = new HashSet<>();

    Entry entry(Profile profile) {
        return entries.computeIfAbsent(profile, absent -> new Entry());
    }

    List<Build> running() {
        return List.copyOf(running);
    }

    Build start(Profile profile, long now) {
        Build build = new Build(profile, entry(profile), now, new CompletableFuture<>());
        build.entry.buildsRunning++;
        running.add(build);
        return build;
    }

    /** Records a build's success, or with what it failed. Returns false if it had already been given up. */
    boolean end(Build build, @Nullable Throwable thrown, long now) {
        if (!running.remove(build)) {
            return false;
        }
        build.entry.buildsRunning--;
        if (thrown == null) {
            build.entry.built = true;
        } else {
            build.entry.failed(thrown, thrown instanceof UnfitException || thrown instanceof TimeoutException, now);
        }
        return true;
    }

    /** Forgets everything when the device is reset, so that no worker waits for a suspect driver to build. */
    void clear() {
        entries.clear();
    }

    /** Whether a build started after the last reset. */
    boolean isCurrent(Build build) {
        return build.entry.equals(entries.get(build.profile));
    }
}
