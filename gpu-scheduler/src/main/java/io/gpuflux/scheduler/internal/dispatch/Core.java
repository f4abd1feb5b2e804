package io.gpuflux.scheduler.internal.dispatch;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The parts of one scheduler. Its monitor is <em>the scheduler's lock</em>, which guards all state of dispatch. Nothing
 * waits, logs, calls a driver or calls back while holding it, so Reactor's non-blocking threads may take it.
 */
final class Core {
    final Setup setup;
    final List<Place> devices;
    final Place jvm;

    /** The devices, and then the JVM. */
    final List<Place> places;

    final Watchdog watchdog;
    final Journal journal;
    final Builds builds;
    final Traffic traffic;

    /** The lanes whose threads have neither ended nor been given up. */
    final Set<Lane> lanes = new HashSet<>();

    private boolean disposed;

    Core(Setup setup) {
        this.setup = setup;
        List<Place> all = new ArrayList<>();
        setup.devices().forEach(device -> all.add(new Place(all.size(), device)));
        devices = List.copyOf(all);
        jvm = new Place(all.size(), setup.fallback());
        all.add(jvm);
        places = List.copyOf(all);
        watchdog = new Watchdog(this);
        journal = new Journal(setup.timing().clock(), watchdog::wake);
        builds = new Builds(this);
        traffic = new Traffic(this);
    }

    long now() {
        return setup.timing().now();
    }

    /** Decides something under the lock, and then carries out its effects. */
    void locked(Consumer<Effects> decision) {
        Effects effects = new Effects(journal);
        synchronized (this) {
            decision.accept(effects);
        }
        effects.run();
    }

    /** The caller holds the lock. */
    boolean isDisposed() {
        return disposed;
    }

    /** Ends the lanes and the builds, after which the watchdog frees the devices. The caller holds the lock. */
    void dispose(Effects effects) {
        disposed = true;
        builds.expire(effects);
        lanes.forEach(lane -> effects.add(lane::wake));
        effects.add(watchdog::wake);
    }
}
