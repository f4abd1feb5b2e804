package io.gpuflux.scheduler.internal.dispatch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * What one device has built, is building and has failed to build, for all channels. The device keeps the code itself.
 * What it drops counts as never built, so only a batch that was queued by then has its worker wait for the new build.
 */
final class BuildTable {
    /** The most builds that may be under way. Each holds its source until one of the device's few threads is free. */
    static final int MOST_BUILDS = 512;

    private static final int ATTEMPTS = 3;
    private static final long FIRST_PAUSE = Duration.ofSeconds(10).toNanos();
    private static final int MOST_DOUBLINGS = 6;

    /** The state of one kind of work's code. */
    static final class Entry {
        boolean built;
        int buildsRunning;

        /** Whether a batch has run. The first may have to compile: a runtime at launch, the JVM its loops. */
        boolean warm;

        /** The failures since a batch last ran. */
        int failures;

        @Nullable
        Throwable failure;

        private long retryAt;

        /** Null unless the device has built it, and may drop it. */
        private Device.@Nullable Code code;

        boolean needsBuild(long now) {
            return !built && buildsRunning == 0 && (failures < ATTEMPTS || now - retryAt >= 0);
        }

        private void succeeded(Device.@Nullable Code made) {
            built = true;
            // A run of the code that was dropped may have ended since.
            warm &= made == null || made.equals(code);
            code = made;
        }

        private void forgetIfDropped() {
            if (code != null && code.isDropped()) {
                code = null;
                built = false;
                warm = false;
            }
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

    /** One request to the device. */
    static final class Build {
        final Profile profile;
        final long start;
        final CompletableFuture<@Nullable Void> end = new CompletableFuture<>();

        /** The device takes builds in turn, so one's time starts anew whenever an earlier one ends. */
        long timedFrom;

        private final Entry entry;
        private boolean running = true;

        private Build(Profile profile, Entry entry, long start) {
            this.profile = profile;
            this.entry = entry;
            this.start = start;
            timedFrom = start;
        }
    }

    private final Map<Profile, Entry> entries = new WeakHashMap<>();

    /** Oldest first. A build stays until its future is complete, so that a full heap cannot leave that undone. */
    private final List<Build> builds = new ArrayList<>();

    private int running;

    Entry entry(Profile profile) {
        Entry entry = entries.computeIfAbsent(profile, absent -> new Entry());
        entry.forgetIfDropped();
        return entry;
    }

    boolean anyWarm() {
        return entries.values().stream().anyMatch(entry -> entry.warm);
    }

    boolean isFull() {
        return running >= MOST_BUILDS;
    }

    List<Build> running() {
        return unanswered().stream().filter(build -> build.running).toList();
    }

    /** Returns the builds whose futures are not complete. */
    List<Build> unanswered() {
        builds.removeIf(build -> !build.running && build.end.isDone());
        return List.copyOf(builds);
    }

    Build start(Profile profile, long now) {
        Build build = new Build(profile, entry(profile), now);
        builds.add(build);
        build.entry.buildsRunning++;
        running++;
        return build;
    }

    /** Records a build's success, or with what it failed. Returns false if it had already been given up. */
    boolean end(Build build, Device.@Nullable Code code, @Nullable Throwable thrown, long now) {
        if (!forget(build)) {
            return false;
        }
        boolean timedOut = thrown instanceof TimeoutException;
        if (thrown == null) {
            build.entry.succeeded(code);
        } else {
            build.entry.failed(thrown, thrown instanceof UnfitException || timedOut, now);
        }
        if (!timedOut) {
            builds.subList(builds.indexOf(build), builds.size()).forEach(later -> later.timedFrom = now);
        }
        return true;
    }

    /** Stops waiting for a build, and holds nothing against it. Returns false if it had ended already. */
    @CanIgnoreReturnValue
    boolean forget(Build build) {
        if (!build.running) {
            return false;
        }
        build.running = false;
        build.entry.buildsRunning--;
        running--;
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
