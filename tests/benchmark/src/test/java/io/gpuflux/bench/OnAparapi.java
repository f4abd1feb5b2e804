package io.gpuflux.bench;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The score on Aparapi, with many arrays to a launch so that the launch costs little. */
final class OnAparapi implements Contender {
    private static final int ARRAYS_IN_A_LAUNCH = 32;

    private final List<double[]> arrays;
    private final Score kernel;
    private final Range range;

    /** Aparapi reads this class's bytecode, and calls it from other packages. */
    public static final class Score extends Kernel {
        final double[] in;
        final double[] out;
        final int[] dimensions = new int[1];

        Score(int size) {
            in = new double[size];
            out = new double[size];
        }

        /** Aparapi falls back on Java threads without a word; only OpenCL gives anything but 0 here. */
        @OpenCLMapping(mapTo = "get_work_dim")
        protected int workDimensions() {
            return 0;
        }

        @Override
        public void run() {
            int i = getGlobalId();
            out[i] = 1 / (1 + exp(-(log(in[i]) - 3) / 1.2));
            if (i == 0) {
                dimensions[0] = workDimensions();
            }
        }
    }

    OnAparapi(List<double[]> arrays) {
        this.arrays = arrays;
        this.kernel = new Score(ARRAYS_IN_A_LAUNCH * Data.ARRAY_LENGTH);
        this.range = Range.create(kernel.in.length, 256);
        kernel.setExplicit(true);
        kernel.execute(range).get(kernel.dimensions);
        if (kernel.dimensions[0] == 0) {
            throw new IllegalStateException("Aparapi did not run on OpenCL");
        }
    }

    @Override
    public void run(Consumer<Object> results) {
        int length = Data.ARRAY_LENGTH;
        for (int first = 0; first < arrays.size(); first += ARRAYS_IN_A_LAUNCH) {
            for (int i = 0; i < ARRAYS_IN_A_LAUNCH; i++) {
                System.arraycopy(arrays.get(first + i), 0, kernel.in, i * length, length);
            }
            kernel.put(kernel.in).execute(range).get(kernel.out);
            for (int i = 0; i < ARRAYS_IN_A_LAUNCH; i++) {
                results.accept(Arrays.copyOfRange(kernel.out, i * length, (i + 1) * length));
            }
        }
    }

    @Override
    public void close() {
        kernel.dispose();
    }
}
