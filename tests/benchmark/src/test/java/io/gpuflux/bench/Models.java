package io.gpuflux.bench;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;

/** Models of 24 features with random parameters, in plain Java. */
final class Models {
    static final int FEATURES = 24;

    private Models() {}

    static double sigmoid(double z) {
        return 1 / (1 + Math.exp(-z));
    }

    static double[] gaussians(Random random, int length, double scale) {
        return DoubleStream.generate(() -> scale * random.nextGaussian())
                .limit(length)
                .toArray();
    }

    record Logistic(double[] weights, double bias) {
        static Logistic random() {
            return new Logistic(gaussians(new Random(2), FEATURES, 0.3), -0.5);
        }

        double score(double[] x) {
            double z = bias;
            for (int i = 0; i < weights.length; i++) {
                z += weights[i] * x[i];
            }
            return sigmoid(z);
        }
    }

    /** Boosted trees, each complete and laid out as a heap, so that a node's children need not be looked up. */
    record Forest(int[] features, double[] thresholds, double[] leaves) {
        static final int TREES = 20;
        static final int DEPTH = 4;
        static final int SPLITS = (1 << DEPTH) - 1;
        static final int LEAVES = 1 << DEPTH;

        static Forest random() {
            Random random = new Random(3);
            return new Forest(
                    random.ints(TREES * SPLITS, 0, FEATURES).toArray(),
                    gaussians(random, TREES * SPLITS, 0.7),
                    gaussians(random, TREES * LEAVES, 0.4));
        }

        double score(double[] x) {
            double z = 0;
            for (int tree = 0; tree < TREES; tree++) {
                int node = 0;
                for (int level = 0; level < DEPTH; level++) {
                    int split = tree * SPLITS + node;
                    node = 2 * node + (x[features[split]] < thresholds[split] ? 1 : 2);
                }
                z += leaves[tree * LEAVES + node - SPLITS];
            }
            return sigmoid(z);
        }
    }

    /** One hidden layer of rectified units. {@code byFeature} is the transpose of {@code byUnit}. */
    record Network(double[][] byUnit, double[][] byFeature, double[] biases, double[] output) {
        static final int UNITS = 48;

        static Network random() {
            Random random = new Random(4);
            double[][] byUnit = new double[UNITS][];
            Arrays.setAll(byUnit, unit -> gaussians(random, FEATURES, 0.3));
            double[][] byFeature = new double[FEATURES][];
            Arrays.setAll(
                    byFeature,
                    i -> Arrays.stream(byUnit)
                            .mapToDouble(weights -> weights[i])
                            .toArray());
            return new Network(byUnit, byFeature, gaussians(random, UNITS, 0.1), gaussians(random, UNITS, 0.2));
        }

        /** A dot product for each unit, as the formula is usually written. */
        double score(double[] x) {
            double z = 0;
            for (int unit = 0; unit < UNITS; unit++) {
                double[] weights = byUnit[unit];
                double sum = 0;
                for (int i = 0; i < FEATURES; i++) {
                    sum += weights[i] * x[i];
                }
                z += output[unit] * Math.max(0, sum + biases[unit]);
            }
            return sigmoid(z);
        }

        /** The same sums for all units at once, in a loop that C2 vectorises, with an array that is used again. */
        double score(double[] x, double[] sums) {
            Arrays.fill(sums, 0);
            for (int i = 0; i < FEATURES; i++) {
                double[] weights = byFeature[i];
                double feature = x[i];
                for (int unit = 0; unit < UNITS; unit++) {
                    sums[unit] += weights[unit] * feature;
                }
            }
            double z = 0;
            for (int unit = 0; unit < UNITS; unit++) {
                z += output[unit] * Math.max(0, sums[unit] + biases[unit]);
            }
            return sigmoid(z);
        }
    }
}
