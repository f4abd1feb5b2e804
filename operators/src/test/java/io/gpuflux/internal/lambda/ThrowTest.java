package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.doubles;
import static io.gpuflux.internal.lambda.Oracle.evaluate;
import static io.gpuflux.internal.lambda.Oracle.ints;
import static io.gpuflux.internal.lambda.Oracle.translate;
import static io.gpuflux.internal.lambda.RefusalTest.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.internal.expr.Expression;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.assertj.core.util.Preconditions;
import org.junit.jupiter.api.Test;
import reactor.core.Exceptions;

/** A {@code throw} becomes a check, whose exception the lambda itself makes. */
class ThrowTest {
    record Positive(double value) {
        Positive {
            if (!(value > 0)) {
                throw new IllegalArgumentException("not positive: " + value);
            }
        }
    }

    @Test
    void inBranchesLoopsSwitchesAndConstructors() {
        double[] limits = {1, 10, 100};
        doubles(x -> {
            for (int i = 0; i < limits.length; i++) {
                if (x < limits[i]) {
                    return i;
                }
            }
            throw new IllegalArgumentException(String.format("%s is above %s", x, List.of(limits[2])));
        });
        ints(x -> switch (x) {
            case 0, 1 -> 10 / x;
            case 2 -> throw new IndexOutOfBoundsException(x);
            default -> x;
        });
        doubles(x -> new Positive(x).value());
        doubles(x -> {
            throw new IllegalArgumentException("always " + x);
        });
    }

    @Test
    void inHelpersAndLibrariesChecks() {
        Double absent = null;
        doubles(x -> {
            if (x < 0) {
                fail("negative: " + x);
            }
            return x;
        });
        doubles(x -> {
            Preconditions.checkArgument(x < 2, "%s is too large", x);
            return x;
        });
        doubles(x -> {
            if (x > 1) {
                requirePresent(absent);
                return absent;
            }
            return x;
        });
        ints(x -> Objects.checkIndex(x, 3));
        doubles(x -> Objects.requireNonNull(x > 0 ? Double.valueOf(x) : null, "none for " + x));
        assertThatThrownBy(() -> evaluate(
                        translate((Oracle.Doubles) x -> x > 0 ? x : Objects.requireNonNull(absent, "gain")), 0.0))
                .isInstanceOf(NullPointerException.class)
                .hasMessage("gain");
    }

    @Test
    void theExceptionIsTheRealOneAndItsWayRunsOnlyThen() {
        List<Double> logged = new ArrayList<>();
        IOException cause = new IOException();
        Expression expression = translate((Oracle.Indexed) (x, i) -> {
            if (x < 0) {
                logged.add(x);
                throw new UncheckedIOException("channel " + i, cause);
            }
            return x;
        });
        assertThat(logged).isEmpty();

        assertThatThrownBy(() -> evaluate(expression, -4.0, 7))
                .hasMessage("channel 7")
                .hasCause(cause)
                .satisfies(e -> assertThat(e.getStackTrace()[0].getFileName()).isEqualTo("ThrowTest.java"));
        assertThat(logged).containsExactly(-4.0);
    }

    @Test
    void eachInstanceOfALambdaThrowsWithItsOwnValues() {
        Expression low = translate(below(new double[] {1}, "low"));
        Expression high = translate(below(new double[] {5}, "high"));

        assertThat(high.nodes()).isSameAs(low.nodes());
        assertThatThrownBy(() -> evaluate(low, 9.0)).hasMessage("low");
        assertThatThrownBy(() -> evaluate(high, 9.0)).hasMessage("high");
    }

    @Test
    void afterACapturedArrayHasChangedTheClassIsStillRight() {
        double[] limit = {1};
        Expression expression = translate(below(limit, "low"));
        limit[0] = 100;

        assertThatIllegalArgumentException()
                .isThrownBy(() -> evaluate(expression, 9.0))
                .withMessageContainingAll("ThrowTest.java:", "may have changed");
    }

    @Test
    void anAssertionHoldsWhereItIsEnabled() {
        Expression expression = translate((Oracle.Doubles) x -> {
            assert x > 0 : "not positive";
            return x;
        });

        assertThat(expression.checks()).hasSize(ThrowTest.class.desiredAssertionStatus() ? 1 : 0);
        if (ThrowTest.class.desiredAssertionStatus()) {
            assertThatThrownBy(() -> evaluate(expression, 0.0))
                    .satisfies(e -> assertThat(Exceptions.unwrap(e))
                            .isInstanceOf(AssertionError.class)
                            .hasMessage("not positive"));
        }
    }

    @Test
    void anExceptionThatMayNotBeThrownIsAnAllocation() {
        assertThat(refusal(x -> {
                    RuntimeException made = new IllegalStateException();
                    if (x < 0) {
                        throw made;
                    }
                    return x;
                }))
                .contains("allocates an instance of java.lang.IllegalStateException");
    }

    private static Oracle.Doubles below(double[] limit, String name) {
        return x -> {
            if (x > limit[0]) {
                throw new IllegalArgumentException(name);
            }
            return x;
        };
    }

    private static void fail(String message) {
        throw new IllegalArgumentException(message);
    }

    private static void requirePresent(Object value) {
        if (value == null) {
            fail("absent");
        }
    }
}
