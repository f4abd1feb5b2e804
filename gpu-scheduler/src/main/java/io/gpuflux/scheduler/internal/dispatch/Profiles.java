package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.LruCache;
import java.util.List;

/** Finds the profile of a plan, once for each channel. It keeps the most recently used, and none of their data. */
final class Profiles {
    static final int CAPACITY = 256;

    private record Shape(int rows, int columns, int entries, int longestRow) {}

    private record Key(Plan.Code code, Tuning tuning, List<Shape> matrices, List<Integer> spans) {}

    private final LruCache<Key, Profile> profiles = new LruCache<>(CAPACITY);
    private final int places;

    Profiles(int places) {
        this.places = places;
    }

    Profile of(Plan plan, Tuning tuning) {
        Key key = new Key(
                plan.code(),
                tuning,
                plan.matrices().stream()
                        .map(csr -> new Shape(csr.rows(), csr.columns(), csr.entries(), csr.longestRow()))
                        .toList(),
                plan.binnings().stream().map(Binning::likelySpan).toList());
        return profiles.get(key, absent -> new Profile(places));
    }
}
