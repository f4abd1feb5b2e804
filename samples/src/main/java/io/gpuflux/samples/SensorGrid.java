package io.gpuflux.samples;

import io.gpuflux.sparse.SparseMatrix;
import java.util.Arrays;
import java.util.Random;

/** A square of noisy sensors, a few of them faulty, and the matrix that takes each one's neighbours' mean from it. */
final class SensorGrid {
    static final int SIDE = 64;
    static final int SENSORS = SIDE * SIDE;
    static final double NOISE = 0.5;
    private static final int REACH = 2;
    private static final int FAULTY_EVERY = 101;

    private final int[] rowOffsets = new int[SENSORS + 1];
    private final int[] columns;
    private final double[] weights;

    SensorGrid() {
        int most = SENSORS * (2 * REACH + 1) * (2 * REACH + 1);
        int[] columns = new int[most];
        double[] weights = new double[most];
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
                weights[i] = columns[i] == sensor ? 1 : -1.0 / neighbours;
            }
        }
        this.columns = Arrays.copyOf(columns, entry);
        this.weights = Arrays.copyOf(weights, entry);
    }

    SparseMatrix matrix() {
        return SparseMatrix.csr(SENSORS, SENSORS, rowOffsets, columns, weights);
    }

    /** Returns one row of the matrix times a frame, in plain Java. */
    double residual(double[] frame, int sensor) {
        double sum = 0;
        for (int i = rowOffsets[sensor]; i < rowOffsets[sensor + 1]; i++) {
            sum += weights[i] * frame[columns[i]];
        }
        return sum;
    }

    static double[][] frames(int count) {
        Random random = new Random(1);
        double[][] frames = new double[count][SENSORS];
        for (int time = 0; time < count; time++) {
            for (int sensor = 0; sensor < SENSORS; sensor++) {
                double field = 20 + Math.sin((sensor % SIDE + time) / 16.0);
                double fault = sensor % FAULTY_EVERY == 0 ? 6 * NOISE : 0;
                frames[time][sensor] = field + fault + NOISE * random.nextGaussian();
            }
        }
        return frames;
    }
}
