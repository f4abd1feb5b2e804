package io.gpuflux.scheduler.internal.kernels;

import io.gpuflux.scheduler.internal.clc.Template;
import java.util.HashMap;
import java.util.Map;

/** The values for a skeleton's holes. {@code W} is always the vector width, and {@code N} its suffix on types. */
record Holes(int width, Map<String, Object> values) {
    static Holes at(int width) {
        return new Holes(width, Map.of("W", width, "N", width == 1 ? "" : width));
    }

    Holes with(Map<String, ?> more) {
        Map<String, Object> all = new HashMap<>(values);
        all.putAll(more);
        return new Holes(width, all);
    }

    String fill(String skeleton) {
        return Template.load(Holes.class, skeleton).fill(values);
    }
}
