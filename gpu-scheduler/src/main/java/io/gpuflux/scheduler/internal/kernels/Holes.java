package io.gpuflux.scheduler.internal.kernels;

import io.gpuflux.scheduler.internal.clc.Template;
import java.util.HashMap;
import java.util.Map;

/** The values for a skeleton's holes. {@code W} is always the vector width, and {@code N} its suffix on types; {@code A} and {@code M} are the same for accumulators. */
record Holes(int width, Map<String, Object> values) {
    private static final int DOUBLES_IN_A_REGISTER = 4;

    static Holes at(int width) {
        int accumulated = Math.min(width, DOUBLES_IN_A_REGISTER);
        return new Holes(width, Map.of("W", width, "N", suffix(width), "A", accumulated, "M", suffix(accumulated)));
    }

    private static String suffix(int width) {
        return width == 1 ? "" : Integer.toString(width);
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
