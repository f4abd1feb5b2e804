package io.gpuflux.conformance.measure;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** An item with a column of every kind. Its peer may be null. */
record Request(
        String route, long epochMillis, int status, long nanos, double load, Kind kind, Peer peer, float[] phases) {
    enum Kind {
        READ,
        WRITE,
        PROBE
    }

    record Peer(int hops, Double weight) {}

    private static final double[] AWKWARD = {0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, -1e100, 1e-100};

    /** Returns requests whose times rise by about a millisecond each, and fall back by up to the jitter. */
    static List<Request> random(Random random, int count, int routes, int jitter) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Request(
                        // Equal keys are not always the same object.
                        "/" + random.nextInt(routes),
                        i - 200 - random.nextInt(jitter + 1),
                        random.nextInt(8) == 0 ? 503 : 200,
                        (long) Math.exp(16 + random.nextGaussian()),
                        random.nextInt(30) == 0 ? AWKWARD[random.nextInt(AWKWARD.length)] : random.nextGaussian(),
                        Kind.values()[random.nextInt(3)],
                        random.nextInt(4) == 0 ? null : new Peer(random.nextInt(5), random.nextDouble()),
                        new float[] {random.nextFloat(), random.nextFloat()}))
                .toList();
    }

    static Request of(String route, long epochMillis, int status) {
        return new Request(route, epochMillis, status, 1, 1, Kind.READ, null, new float[2]);
    }
}
