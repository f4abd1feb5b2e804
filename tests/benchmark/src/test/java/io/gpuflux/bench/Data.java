package io.gpuflux.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** The values that the streaming workloads share: lognormal, like latencies. */
final class Data {
    static final String VALUES_PROPERTY = "gpuflux.bench.values";
    static final int VALUES = Integer.getInteger(VALUES_PROPERTY, 1 << 23);
    static final int ARRAY_LENGTH = 1 << 14;
    static final int KEYS = 1000;

    record Request(String route, long epochMillis, double latency) {}

    /** The same requests in columns. */
    record Block(String[] keys, long[] epochMillis, double[] values) {}

    private Data() {}

    static double score(double x) {
        return 1 / (1 + Math.exp(-(Math.log(x) - 3) / 1.2));
    }

    /**
     * A model's input: the standardised logarithm, with both tails flattened. The branch is at the values' median, so
     * no processor can predict it.
     */
    static float feature(float x) {
        float z = ((float) Math.log(x) - 3) / 1.2f;
        return z < 0 ? (float) Math.exp(z) - 1 : (float) Math.sqrt(1 + 2 * z) - 1;
    }

    static List<double[]> arrays(int values, int length) {
        Random random = new Random(1);
        List<double[]> arrays = new ArrayList<>();
        for (int made = 0; made < values; made += length) {
            double[] array = new double[length];
            for (int i = 0; i < length; i++) {
                array[i] = latency(random);
            }
            arrays.add(array);
        }
        return arrays;
    }

    static List<float[]> floatArrays() {
        List<float[]> arrays = new ArrayList<>();
        for (double[] doubles : arrays(VALUES, ARRAY_LENGTH)) {
            float[] floats = new float[doubles.length];
            for (int i = 0; i < floats.length; i++) {
                floats[i] = (float) doubles[i];
            }
            arrays.add(floats);
        }
        return arrays;
    }

    /** Changes every value in place. */
    static List<double[]> changed(List<double[]> arrays, DoubleUnaryOperator change) {
        arrays.forEach(array -> Arrays.setAll(array, i -> change.applyAsDouble(array[i])));
        return arrays;
    }

    static List<Block> blocks() {
        List<Request> requests = Arrays.asList(requests());
        List<Block> blocks = new ArrayList<>();
        for (int first = 0; first < VALUES; first += ARRAY_LENGTH) {
            List<Request> rows = requests.subList(first, first + ARRAY_LENGTH);
            blocks.add(new Block(
                    rows.stream().map(Request::route).toArray(String[]::new),
                    rows.stream().mapToLong(Request::epochMillis).toArray(),
                    rows.stream().mapToDouble(Request::latency).toArray()));
        }
        return blocks;
    }

    static Request[] requests() {
        Random random = new Random(1);
        String[] routes = new String[KEYS];
        for (int key = 0; key < KEYS; key++) {
            routes[key] = "/api/route/" + key;
        }
        Request[] requests = new Request[VALUES];
        for (int i = 0; i < VALUES; i++) {
            requests[i] = new Request(routes[random.nextInt(KEYS)], i / 1000, latency(random));
        }
        return requests;
    }

    private static double latency(Random random) {
        return Math.exp(3 + 1.2 * random.nextGaussian());
    }
}
