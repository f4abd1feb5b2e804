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
final class Monitor {
    final Setup setup;
    final List<DeviceQueue> devices;
    final DeviceQueue jvm;

    /** The devices, and then the JVM. */
    final List<DeviceQueue> places;

    final Watchdog watchdog;
    final RateLimitedLog journal;
    final BuildTable builds;
    final Coordinator traffic;

    /** The lanes whose threads have neither ended nor been given up. */
    final Set<Worker> lanes = new HashSet<>();

    private boolean disposed;

    Monitor(Setup setup) {
        this.setup = setup;
        List<DeviceQueue> all = new ArrayList<>();
        setup.devices().forEach(device -> all.add(new DeviceQueue(all.size(), device)));
        devices = List.copyOf(all);
        jvm = new DeviceQueue(all.size(), setup.fallback());
        all.add(jvm);
        places = List.copyOf(all);
        watchdog = new Watchdog(this);
        journal = new RateLimitedLog(setup.timing().clock(), watchdog::wake);
        builds = new BuildTable(this);
        traffic = new Coordinator(this);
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
