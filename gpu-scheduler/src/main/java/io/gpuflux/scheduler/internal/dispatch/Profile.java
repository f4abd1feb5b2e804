package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.LruCache;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One kind of work, and what it was measured to cost in all the channels that do it. It refers to none of their data. */
final class Profile {
    /** Finds the profile of a plan, and keeps the most recently used. Any thread may use it. */
    static final class Cache {
        static final int CAPACITY = 256;

        private record Shape(int rows, int columns, int entries, int longestRow) {}

        private record Key(Plan.Code code, Tuning tuning, List<Shape> matrices, List<Integer> spans) {}

        private final LruCache<Key, Profile> profiles = new LruCache<>(CAPACITY);

        private final List<Device> devices;

        Cache(List<Device> devices) {
            this.devices = devices;
        }

        Profile of(Plan plan, Tuning tuning) {
            List<Shape> shapes = plan.matrices().stream()
                    .map(csr -> new Shape(csr.rows(), csr.columns(), csr.entries(), csr.longestRow()))
                    .toList();
            List<Integer> spans =
                    plan.binnings().stream().map(Binning::likelySpan).toList();
            return profiles.get(new Key(plan.code(), tuning, shapes, spans), absent -> new Profile(unfit(plan)));
        }

        private Map<Device, String> unfit(Plan plan) {
            Map<Device, String> reasons = new LinkedHashMap<>();
            devices.forEach(device -> device.whyInexact(plan).ifPresent(reason -> reasons.put(device, reason)));
            return Collections.unmodifiableMap(reasons);
        }
    }

    /** Whether the JVM has ever built or run it. It may be read without the scheduler's lock. */
    volatile boolean builtOnFallback;

    /** Whether GPUs were last measured to outrun the host's cores. It may be read without the scheduler's lock. */
    volatile boolean gpusLead;

    /** The devices that cannot give Java's results for it, each with the reason. */
    final Map<Device, String> unfit;

    private final Map<Integer, Router> bySize = new HashMap<>();

    Profile(Map<Device, String> unfit) {
        this.unfit = unfit;
    }

    /** Returns the router for batches whose weight is within a factor of two of this one. */
    Router router(long weight) {
        return bySize.computeIfAbsent(Long.numberOfLeadingZeros(weight), size -> new Router());
    }
}
