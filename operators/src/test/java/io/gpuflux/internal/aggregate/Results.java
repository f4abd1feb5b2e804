package io.gpuflux.internal.aggregate;

/** Finishes computations that are done in steps. */
public final class Results {
    private Results() {}

    public static <V> V of(Resumable<V> work) {
        V result = work.step();
        while (result == null) {
            result = work.step();
        }
        return result;
    }
}
