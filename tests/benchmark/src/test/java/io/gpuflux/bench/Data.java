package io.gpuflux.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The values that the streaming workloads share: lognormal, like latencies. */
final class Data {
    static final int VALUES = 1 << 23;
    static final int ARRAY_LENGTH = 1 << 14;
    static final int KEYS = 1000;

    record Request(String route, long epochMillis, double latency) {}

    private Data() {}

    static double score(double x) {
        return 1 / (1 + Math.exp(-(Math.log(x) - 3) / 1.2));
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
