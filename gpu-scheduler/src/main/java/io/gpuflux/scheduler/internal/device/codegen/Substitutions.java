package io.gpuflux.scheduler.internal.device.codegen;

import java.util.HashMap;
import java.util.Map;

/** The values for a skeleton's holes. {@code W} is always the vector width, and {@code N} its suffix on types; {@code A} and {@code M} are the same for accumulators. */
record Substitutions(int width, Map<String, Object> values) {
    private static final int DOUBLES_IN_A_REGISTER = 4;

    static Substitutions at(int width) {
        int accumulated = Math.min(width, DOUBLES_IN_A_REGISTER);
        return new Substitutions(
                width, Map.of("W", width, "N", suffix(width), "A", accumulated, "M", suffix(accumulated)));
    }

    private static String suffix(int width) {
        return width == 1 ? "" : Integer.toString(width);
    }

    Substitutions with(Map<String, ?> more) {
        Map<String, Object> all = new HashMap<>(values);
        all.putAll(more);
        return new Substitutions(width, all);
    }

    String fill(String skeleton) {
        return ClTemplate.load(Substitutions.class, skeleton).fill(values);
    }
}
