package io.gpuflux.samples.serve;

import io.gpuflux.histogram.Samples;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Makes up a shop's latencies, in milliseconds. Every 45 seconds its database stalls, and checkout suffers with it. */
final class DemoTraffic implements Runnable {
    private static final int TICK_MILLIS = 50;
    private static final int CYCLE_SECONDS = 45;
    private static final int INCIDENT_START = 12;
    private static final int INCIDENT_SECONDS = 16;
    private static final List<Route> ROUTES = List.of(
            new Route("cache", 900, 0.8, 0.3, 0),
            new Route("catalog", 700, 9, 0.4, 0),
            new Route("checkout", 200, 40, 0.3, 0.3),
            new Route("database", 500, 4, 0.45, 0.6),
            new Route("login", 100, 25, 0.25, 0),
            new Route("search", 400, 18, 0.45, 0));

    private final Pipeline pipeline;
    private final Keys keys;
    private final Random random = new Random(1);

    private record Route(String name, int perTick, double median, double spread, double shareStalled) {}

    DemoTraffic(Pipeline pipeline, Keys keys) {
        this.pipeline = pipeline;
        this.keys = keys;
    }

    /** Runs until it is interrupted. */
    @Override
    public void run() {
        long start = System.nanoTime();
        try {
            for (long tick = 0; !pipeline.ended().isDone(); tick++) {
                for (Route route : ROUTES) {
                    pipeline.add(block(route, tick * TICK_MILLIS / 1e3));
                }
                Thread.sleep(Math.max(0, (tick + 1) * TICK_MILLIS - (System.nanoTime() - start) / 1_000_000));
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private Samples<String> block(Route route, double seconds) {
        double phase = (seconds % CYCLE_SECONDS - INCIDENT_START) / INCIDENT_SECONDS;
        double severity = phase > 0 && phase < 1 ? Math.sin(Math.PI * phase) : 0;
        int size = (int) (route.perTick() * (1 + 0.15 * Math.sin(seconds / 7) - 0.3 * severity));
        double[] values = new double[size];
        for (int i = 0; i < size; i++) {
            values[i] = route.median() * Math.exp(route.spread() * random.nextGaussian());
            if (random.nextDouble() < route.shareStalled() * severity) {
                values[i] += 900 * severity * severity * Math.exp(0.25 * random.nextGaussian());
            }
        }
        String[] names = new String[size];
        Arrays.fill(names, keys.admit(route.name()));
        long[] times = new long[size];
        Arrays.fill(times, System.currentTimeMillis());
        return Samples.of(names, times, values);
    }
}
