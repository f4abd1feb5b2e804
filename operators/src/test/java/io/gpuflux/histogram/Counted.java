package io.gpuflux.histogram;

import io.gpuflux.internal.histogram.Accumulator;
import io.gpuflux.internal.histogram.KeyedAccumulator;
import io.gpuflux.internal.histogram.KeyedSnapshot;
import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Type;
import java.lang.reflect.Array;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes histograms with no scheduler, by interpreting the bins' expression. */
public final class Counted {
    public static final List<Bins> LAYOUTS = List.of(
            Bins.even(-4, 4, 1),
            Bins.even(-10, 50, 30),
            Bins.even(-100, 100, 3000),
            Bins.even(-Double.MAX_VALUE, Double.MAX_VALUE, 1),
            Bins.edges(-3, 0, 0.5, 1, 8, 100),
            Bins.edges(Double.NEGATIVE_INFINITY, 0, Double.POSITIVE_INFINITY),
            Bins.upperBounds(),
            Bins.upperBounds(-1, 0, 1, 2.5, 10),
            Bins.exponential(-10),
            Bins.exponential(0),
            Bins.exponential(10),
            Bins.exponential(2).zeroThreshold(1.1),
            Bins.exponential(),
            Bins.exponential().maxBuckets(3));

    private static final double[] AWKWARD = {
        0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, Double.MIN_VALUE, -Double.MIN_VALUE, 1e300, -1e300, 1e-300
    };

    private Counted() {}

    public static Histogram of(Bins bins, double... values) {
        return of(bins, Element.DOUBLE, values);
    }

    public static Histogram of(Bins bins, Element element, Object values) {
        Accumulator accumulator = Accumulator.of(bins);
        add(accumulator, bins, element, values);
        return accumulator.snapshot();
    }

    @SafeVarargs
    public static <K> KeyedHistograms<K> keyed(Bins bins, int maxKeys, Map.Entry<K, Double>... samples) {
        KeyedAccumulator<K, Accumulator> accumulator =
                new KeyedAccumulator<>(maxKeys, grown -> Accumulator.of(bins, grown));
        for (Map.Entry<K, Double> sample : samples) {
            add(accumulator.forKey(sample.getKey()), bins, Element.DOUBLE, new double[] {sample.getValue()});
        }
        Map<K, Histogram> byKey = new LinkedHashMap<>();
        accumulator.byKey().forEach((key, series) -> byKey.put(key, series.snapshot()));
        return new KeyedSnapshot<>(byKey, accumulator.other().snapshot());
    }

    public static int[] codes(Bins bins, Element element, Object values) {
        Expression code = Accumulator.binning(bins).code(element.type());
        Interpreter interpreter = new Interpreter(code.nodes(), code.captures());
        int[] codes = new int[Array.getLength(values)];
        for (int i = 0; i < codes.length; i++) {
            interpreter.run(0, element.get(values, i));
            codes[i] = (int) interpreter.value(code.result());
        }
        return codes;
    }

    /** Returns up to 200 samples: round numbers, which hit edges, others of any spread, and sometimes awkward ones. */
    public static double[] samples(Random random) {
        double spread = Math.pow(10, random.nextDouble(-3, 1));
        int kinds = random.nextInt(1, 4);
        return random.ints(random.nextInt(1 + random.nextInt(200)), 0, kinds)
                .mapToDouble(kind -> switch (kind) {
                    case 0 -> Math.exp(1 + spread * random.nextGaussian());
                    case 1 -> random.nextInt(-24, 24) / 2.0;
                    default -> AWKWARD[random.nextInt(AWKWARD.length)];
                })
                .toArray();
    }

    private static void add(Accumulator accumulator, Bins bins, Element element, Object values) {
        int[] codes = codes(bins, element, values);
        Type type = element.type();
        for (int i = 0; i < codes.length; i++) {
            long bits = element.get(values, i);
            accumulator.add(codes[i], type.isFloating() ? Arithmetic.real(type, bits) : bits);
        }
    }
}
