package io.gpuflux.samples;

import io.gpuflux.sparse.SparseMatrix;
import java.util.Arrays;
import java.util.Random;

/** A square of noisy sensors, a few of which slip, and the matrix that takes each one's neighbours' mean from it. */
final class SensorGrid {
    static final int SIDE = 64;
    static final int SENSORS = SIDE * SIDE;

    private static final int REACH = 2;
    private static final double NOISE = 0.5;
    private static final double SLIP = 30 * NOISE;
    private static final int SLIPS = 6;

    /** A reading times its sensor's gain, plus its offset, is a temperature. */
    final float[] gain = new float[SENSORS];

    final float[] offset = new float[SENSORS];

    private final Random random = new Random(1);
    private final int[] rowOffsets = new int[SENSORS + 1];
    private final int[] columns;
    private final float[] weights;

    SensorGrid() {
        int most = SENSORS * (2 * REACH + 1) * (2 * REACH + 1);
        int[] columns = new int[most];
        float[] weights = new float[most];
        int entry = 0;
        for (int sensor = 0; sensor < SENSORS; sensor++) {
            int x = sensor % SIDE;
            int y = sensor / SIDE;
            for (int v = Math.max(0, y - REACH); v <= Math.min(SIDE - 1, y + REACH); v++) {
                for (int u = Math.max(0, x - REACH); u <= Math.min(SIDE - 1, x + REACH); u++) {
                    columns[entry++] = v * SIDE + u;
                }
            }
            rowOffsets[sensor + 1] = entry;
            int neighbours = entry - rowOffsets[sensor] - 1;
            for (int i = rowOffsets[sensor]; i < entry; i++) {
                weights[i] = columns[i] == sensor ? 1 : -1f / neighbours;
            }
            gain[sensor] = random.nextFloat(0.009f, 0.011f);
            offset[sensor] = random.nextFloat(-5, 5);
        }
        this.columns = Arrays.copyOf(columns, entry);
        this.weights = Arrays.copyOf(weights, entry);
    }

    SparseMatrix matrix() {
        double[] values = new double[weights.length];
        Arrays.setAll(values, entry -> weights[entry]);
        return SparseMatrix.csr(SENSORS, SENSORS, rowOffsets, columns, values);
    }

    /** Returns one row of the matrix times a frame, in plain Java. */
    float residual(float[] frame, int sensor) {
        float sum = 0;
        for (int i = rowOffsets[sensor]; i < rowOffsets[sensor + 1]; i++) {
            sum += weights[i] * frame[columns[i]];
        }
        return sum;
    }

    /** Returns the readings of a wave that moves over the grid. At even intervals a sensor slips, and stays wrong. */
    short[][] frames(int count) {
        short[][] frames = new short[count][SENSORS];
        double[] error = new double[SENSORS];
        for (int time = 0; time < count; time++) {
            if (time > 0 && time % (count / SLIPS) == 0) {
                error[random.nextInt(SENSORS)] += random.nextBoolean() ? SLIP : -SLIP;
            }
            for (int sensor = 0; sensor < SENSORS; sensor++) {
                double field = 20 + Math.sin((sensor % SIDE + time) / 16.0);
                double measured = field + error[sensor] + NOISE * random.nextGaussian();
                frames[time][sensor] = (short) Math.round((measured - offset[sensor]) / gain[sensor]);
            }
        }
        return frames;
    }
}
