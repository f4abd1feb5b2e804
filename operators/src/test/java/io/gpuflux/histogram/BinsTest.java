package io.gpuflux.histogram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class BinsTest {
    @Test
    void badBinsAreRefusedNamingTheValue() {
        refused(() -> Bins.even(3, 3, 1), "3.0 and 3.0");
        refused(() -> Bins.even(4, 3, 1), "4.0 and 3.0");
        refused(() -> Bins.even(Double.NaN, 3, 1), "NaN");
        refused(() -> Bins.even(0, Double.POSITIVE_INFINITY, 1), "Infinity");
        refused(() -> Bins.even(0, 1, 0), "is 0");
        refused(() -> Bins.even(0, 1, (1 << 24) + 1), "is 16777217");
        refused(() -> Bins.edges(1), "is 1");
        refused(() -> Bins.edges(1, 5, 4), "Edge 2 is 4.0");
        refused(() -> Bins.edges(-0.0, 0.0), "Edge 1 is 0.0");
        refused(() -> Bins.edges(Double.NaN, 1), "Edge 0 is NaN");
        refused(() -> Bins.upperBounds(1, 1), "Bound 1 is 1.0");
        refused(() -> Bins.upperBounds(1, Double.POSITIVE_INFINITY), "Bound 1 is Infinity");
        refused(() -> Bins.exponential(11), "is 11");
        refused(() -> Bins.exponential(-11), "is -11");
        refused(() -> Bins.exponential().maxBuckets(1), "is 1");
        refused(() -> Bins.exponential().zeroThreshold(-0.5), "is -0.5");
        refused(() -> Bins.exponential().zeroThreshold(Double.NaN), "is NaN");
    }

    @Test
    void tooManyEdgesAreRefused() {
        double[] edges = new double[(1 << 24) + 2];
        refused(() -> Bins.edges(edges), "is 16777218");
        refused(() -> Bins.upperBounds(edges), "is 16777218");
    }

    @Test
    void binsAreValues() {
        assertThat(Counted.LAYOUTS).doesNotHaveDuplicates();
        assertThat(Bins.edges(0, 1)).isNotEqualTo(Bins.upperBounds(0, 1));
        same(Bins.even(-0.0, 1, 4), Bins.even(0, 1, 4));
        same(Bins.edges(-0.0, 1), Bins.edges(0, 1));
        same(Bins.exponential(), Bins.exponential(8).zeroThreshold(-0.0).maxBuckets(160));
    }

    @Test
    void edgesAreCopied() {
        double[] edges = {0, 1};
        Bins bins = Bins.edges(edges);
        edges[1] = 2;
        assertThat(bins).isEqualTo(Bins.edges(0, 1));
    }

    @Test
    void binsPrintAsTheyAreMade() {
        assertThat(Bins.even(0, 8, 64)).hasToString("even(0.0, 8.0, 64)");
        assertThat(Bins.upperBounds(1, 2.5)).hasToString("upperBounds(1.0, 2.5)");
        assertThat(Bins.exponential().zeroThreshold(0.5))
                .hasToString("exponential(8).maxBuckets(160).zeroThreshold(0.5)");
        assertThat(Bins.edges(IntStream.range(0, 1000).asDoubleStream().toArray())
                        .toString())
                .endsWith("11.0, ... 987 more ..., 999.0)");
    }

    private static void same(Bins a, Bins b) {
        assertThat(a).isEqualTo(b).hasSameHashCodeAs(b);
    }

    private static void refused(ThrowingCallable making, String naming) {
        assertThatIllegalArgumentException().isThrownBy(making).withMessageContaining(naming);
    }
}
