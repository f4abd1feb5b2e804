package io.gpuflux.bench;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.util.function.Consumer;

/** Score and bins in C, from src/test/c. A run is one call, in which OpenMP uses every core. */
final class OnC implements Contender {
    static {
        NativePeer.C.bind(OnC.class);
    }

    private final Memory values =
            NativePeer.copy(Data.arrays(Data.VALUES, Data.VALUES).get(0));

    private static native void countScores(Pointer values, int length, int threads, long[] counts);

    @Override
    public void run(Consumer<Object> results) {
        EvenCounts counts = new EvenCounts(1);
        countScores(values, Data.VALUES, AllCores.COUNT, counts.counts);
        results.accept(counts);
    }
}
