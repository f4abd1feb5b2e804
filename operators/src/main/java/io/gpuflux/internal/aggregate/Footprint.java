package io.gpuflux.internal.aggregate;

/**
 * How much some open windows hold.
 *
 * @param series their pairs of pane and key; a pane without keys is one
 * @param bytes an estimate of the heap that they take
 */
public record Footprint(long series, long bytes) {
    public static final Footprint NONE = new Footprint(0, 0);

    public Footprint plus(Footprint other) {
        return new Footprint(series + other.series, bytes + other.bytes);
    }

    public Footprint minus(Footprint other) {
        return new Footprint(series - other.series, bytes - other.bytes);
    }
}
