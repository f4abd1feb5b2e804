package io.gpuflux.bench;

import com.aparapi.Kernel;
import com.aparapi.Range;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Arrays through a kernel of Aparapi's, many to a launch so that the launch costs little. */
final class OnAparapi implements Contender {
    private static final int VALUES_IN_A_LAUNCH = 1 << 19;
    private static final int GROUP = 256;

    private final List<double[]> arrays;
    private final Batched kernel;
    private final int inLength;
    private final int outLength;
    private final Range range;

    /** Aparapi reads these classes' bytecode, and calls them from other packages. */
    public abstract static class Batched extends Kernel {
        final double[] in;
        final double[] out;
        final int outputs;
        final int[] dimensions = new int[1];

        Batched(int inLength, int outLength) {
            int arrays = Math.max(1, VALUES_IN_A_LAUNCH / inLength);
            outputs = arrays * outLength;
            in = new double[arrays * inLength];
            out = new double[outputs];
        }

        /** Aparapi falls back on Java threads without a word; only OpenCL gives anything but 0 here. */
        @OpenCLMapping(mapTo = "get_work_dim")
        protected int workDimensions() {
            return 0;
        }
    }

    public static final class Score extends Batched {
        Score(int length) {
            super(length, length);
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

    /** A work-item for each row of each vector. The matrix stays on the device. */
    public static final class Product extends Batched {
        final int[] offsets;
        final int[] indexes;
        final double[] values;
        final int rows;
        final int columns;

        Product(Csr matrix) {
            super(matrix.columns(), matrix.rows());
            offsets = matrix.offsets();
            indexes = matrix.indexes();
            values = matrix.values();
            rows = matrix.rows();
            columns = matrix.columns();
        }

        @Override
        public void run() {
            int i = getGlobalId();
            if (i < outputs) {
                int row = i % rows;
                int x = i / rows * columns;
                int end = offsets[row + 1];
                double sum = 0;
                for (int entry = offsets[row]; entry < end; entry++) {
                    sum += values[entry] * in[x + indexes[entry]];
                }
                out[i] = sum;
            }
            if (i == 0) {
                dimensions[0] = workDimensions();
            }
        }
    }

    static OnAparapi scores(List<double[]> arrays) {
        return new OnAparapi(arrays, new Score(arrays.get(0).length));
    }

    static OnAparapi products(Csr matrix, List<double[]> vectors) {
        return new OnAparapi(vectors, new Product(matrix));
    }

    private OnAparapi(List<double[]> arrays, Batched kernel) {
        this.arrays = arrays;
        this.kernel = kernel;
        inLength = arrays.get(0).length;
        outLength = kernel.outputs / (kernel.in.length / inLength);
        range = Range.create((kernel.outputs + GROUP - 1) / GROUP * GROUP, GROUP);
        kernel.setExplicit(true);
        kernel.execute(range).get(kernel.dimensions);
        if (kernel.dimensions[0] == 0) {
            throw new IllegalStateException("Aparapi did not run on OpenCL");
        }
    }

    @Override
    public void run(Consumer<Object> results) {
        int inALaunch = kernel.in.length / inLength;
        for (int first = 0; first < arrays.size(); first += inALaunch) {
            int count = Math.min(inALaunch, arrays.size() - first);
            for (int i = 0; i < count; i++) {
                System.arraycopy(arrays.get(first + i), 0, kernel.in, i * inLength, inLength);
            }
            kernel.put(kernel.in).execute(range).get(kernel.out);
            for (int i = 0; i < count; i++) {
                results.accept(Arrays.copyOfRange(kernel.out, i * outLength, (i + 1) * outLength));
            }
        }
    }

    @Override
    public void close() {
        kernel.dispose();
    }
}
