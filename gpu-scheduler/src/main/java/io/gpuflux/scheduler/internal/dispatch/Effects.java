package io.gpuflux.scheduler.internal.dispatch;

import java.util.ArrayList;
import java.util.List;

/** What is decided under the scheduler's lock and must be done outside it: callbacks, builds and waking threads. */
final class Effects {
    private final List<Runnable> actions = new ArrayList<>(2);
    private final RateLimitedLog journal;

    Effects(RateLimitedLog journal) {
        this.journal = journal;
    }

    void add(Runnable action) {
        actions.add(action);
    }

    /** Runs every action, whatever the others throw. */
    void run() {
        for (Runnable action : actions) {
            try {
                action.run();
            } catch (Throwable thrown) {
                journal.warnSparingly("A callback of the scheduler's threw", thrown);
            }
        }
    }
}
