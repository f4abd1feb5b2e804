package io.gpuflux.scheduler.internal.device.codegen;

import java.util.HashMap;
import java.util.Map;

/**
 * The values for the holes of a kernel's templates. {@code W} is always the vector width, and {@code N} its suffix on
 * types; {@code A} and {@code M} are the same for accumulators, which are no wider than a register.
 */
record Substitutions(Map<String, Object> values) {
    private static final int DOUBLES_IN_A_REGISTER = 4;

    static Substitutions at(int width) {
        int narrow = Math.min(width, DOUBLES_IN_A_REGISTER);
        return new Substitutions(
                Map.of("W", width, "N", ClTypes.suffix(width), "A", narrow, "M", ClTypes.suffix(narrow)));
    }

    /** Returns these and one more. A boolean is written as 1 or 0, for the preprocessor. */
    Substitutions with(String hole, Object value) {
        Map<String, Object> all = new HashMap<>(values);
        all.put(hole, value instanceof Boolean flag ? (flag ? 1 : 0) : value);
        return new Substitutions(all);
    }

    Substitutions withFilled(String hole, String template) {
        return with(hole, fill(template));
    }

    String fill(String template) {
        return ClTemplate.load(Substitutions.class, template).fill(values);
    }
}
