package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import java.time.Instant;

/** The one implementation of {@link Windowed}. */
public record WindowValue<T>(T value, Instant start, Instant end, long late, long ahead) implements Windowed<T> {
    @Override
    public String toString() {
        return "[" + start + ", " + end + ") " + value + (late > 0 ? ", " + late + " late" : "")
                + (ahead > 0 ? ", " + ahead + " ahead" : "");
    }
}
