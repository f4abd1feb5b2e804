package io.gpuflux.internal.lambda;

import static io.gpuflux.internal.lambda.Oracle.evaluate;
import static io.gpuflux.internal.lambda.Oracle.translate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.UnsupportedLambdaException;
import io.gpuflux.function.DoubleMap;
import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.io.IOException;
import java.io.Serializable;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A translation is held to the lambda itself, which must refuse stale class files and nothing else. */
public class TrialTest {
    public interface OfItem<T> extends Serializable {
        double apply(T item);
    }

    public interface Step<S> extends Serializable {
        S apply(S state, double x);
    }

    public enum Kind {
        A,
        B
    }

    public record Sum(double total) {}

    public record Reading(String name, Kind kind, Sum sum, double[] values) {}

    private static final String SOURCE = """
            import io.gpuflux.internal.lambda.*;
            import io.gpuflux.internal.lambda.TrialTest.*;
            public class Scores {
                public static java.io.Serializable[] lambdas() {
                    Helper.score(0);
                    return new java.io.Serializable[] {
                        (Oracle.Doubles) x -> Helper.score(x),
                        (OfItem<Reading>) r -> r.kind() == Kind.A ? Helper.score(r.sum().total()) : r.values()[1],
                        (Step<Sum>) (s, x) -> new Sum(s.total() + Helper.score(x))};
                }
            }
            class Helper {
                static double score(double x) { BODY }
            }
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "return x * x * x;",
                "return x > 400 ? 400 : x * x;",
                "if (x < 0) throw new IllegalArgumentException(); return x * x;"
            })
    void aClassFileThatIsNotTheLoadedCodeIsRefused(String loaded) throws Exception {
        try (URLClassLoader loader = compile(loaded)) {
            Serializable[] lambdas = Javac.lambdas(loader, "Scores");
            compile("return x * x;").close();

            assertThatThrownBy(() -> translate(lambdas[0]))
                    .isInstanceOf(UnsupportedLambdaException.class)
                    .hasMessageContainingAll("is not what its class files say", "Restart");
            assertThatThrownBy(
                            () -> Lambdas.translateItem(lambdas[1], Reading.class, Type.DOUBLE, MathLibrary.PORTABLE))
                    .hasMessageContaining("for a made-up Reading");
            assertThatThrownBy(() -> Lambdas.translateScan(
                            new Sum(0), lambdas[2], (OfItem<Sum>) Sum::total, Type.DOUBLE, MathLibrary.JAVA))
                    .hasMessageContaining("is not what its class files say");

            // As after a hot swap, the files are now newer than what was read.
            compile(loaded).close();
            assertThat(evaluate(translate(lambdas[0]), 500.0))
                    .isEqualTo(Arithmetic.bits(((Oracle.Doubles) lambdas[0]).apply(500)));
        }
    }

    @Test
    void aRefusedClassIsReadAgain() throws Exception {
        try (URLClassLoader loader = compile("return x;")) {
            Serializable lambda = Javac.lambdas(loader, "Scores")[0];
            compile("return Math.random();").close();
            assertThatThrownBy(() -> translate(lambda)).hasMessageContaining("Math.random");

            compile("return x;").close();

            assertThat(evaluate(translate(lambda), 2.0)).isEqualTo(Arithmetic.bits(2.0));
        }
    }

    @Test
    void aConstantToWhichPortableMathGivesOtherBitsIsNoDifference() throws Exception {
        double argument = 1;
        while (MathLibrary.PORTABLE.fold(Op.TAN, Arithmetic.bits(argument), 0) == Arithmetic.bits(Math.tan(argument))) {
            argument++;
        }
        String lastBit = "return Double.doubleToRawLongBits(Math.tan(" + argument + ")) & 1;";
        long portable = MathLibrary.PORTABLE.fold(Op.TAN, Arithmetic.bits(argument), 0) & 1;

        try (URLClassLoader loader = compile(lastBit)) {
            Serializable lambda = Javac.lambdas(loader, "Scores")[0];
            var first = Lambdas.translate(lambda, List.of(Type.DOUBLE), false, Type.DOUBLE, MathLibrary.PORTABLE);
            var second = Lambdas.translate(lambda, List.of(Type.DOUBLE), false, Type.DOUBLE, MathLibrary.PORTABLE);

            assertThat(evaluate(first, 0.0)).isEqualTo(Arithmetic.bits((double) portable));
            assertThat(second.nodes()).isSameAs(first.nodes());
        }
    }

    @Test
    void anArrayThatAnotherThreadIsWritingIsNoDifference() throws InterruptedException {
        double[] gain = {1};
        AtomicBoolean done = new AtomicBoolean();
        Thread writer = new Thread(() -> {
            while (!done.get()) {
                gain[0] = 3 - gain[0];
            }
        });
        writer.start();
        try {
            for (int i = 0; i < 2000; i++) {
                assertThat(evaluate(translate((Oracle.Doubles) x -> x * gain[0]), 1.0))
                        .isIn(Arithmetic.bits(1.0), Arithmetic.bits(2.0));
            }
        } finally {
            done.set(true);
            writer.join();
        }
    }

    @Test
    void noConstructorOrMethodThatWasNotTranslatedRuns() {
        Lambdas.translateItem((OfItem<Numbered>) item -> item.value, Numbered.class, Type.DOUBLE, MathLibrary.JAVA);
        Lambdas.translateItem((OfItem<Watched>) Watched::value, Watched.class, Type.DOUBLE, MathLibrary.JAVA);

        Lambdas.translateItem((OfItem<Counted>) item -> item.value, Counted.class, Type.DOUBLE, MathLibrary.JAVA);

        assertThat(new TrialValues(0).of(Sized.class)).isNull();
        assertThat(Tally.ALL.count).isZero();
        assertThat(Numbered.made).isZero();
        assertThat(Watched.read).isZero();
    }

    @Test
    void noObjectWithAFinalizerIsMadeUp() throws Exception {
        String source = """
                class Address { long value; Address(long value) { this.value = value; } }
                public class Pointer { Pointer(long address) {} protected void finalize() {} }
                """;
        try (URLClassLoader loader = Javac.compile(folder, "Pointer", source)) {
            assertThat(new TrialValues(0).of(loader.loadClass("Address"))).isNotNull();
            assertThat(new TrialValues(0).of(loader.loadClass("Pointer"))).isNull();
        }
    }

    @Test
    void anEnumsConstructorCanMakeAnOperatorOnItemsThatHoldTheEnum() {
        assertThat(Rule.LARGE.function.columns()).hasSize(1);
    }

    @SuppressWarnings("ImmutableEnumChecker")
    enum Rule {
        LARGE;

        final ItemFunction function =
                Lambdas.translateItem((OfItem<Judged>) Judged::amount, Judged.class, Type.DOUBLE, MathLibrary.JAVA);
    }

    record Judged(double amount, Rule rule) {}

    @SuppressWarnings("ImmutableEnumChecker")
    enum Tally {
        ALL;

        int count;
    }

    static class Counted {
        final double value;

        Counted(Tally tally, double value) {
            tally.count++;
            this.value = value;
        }
    }

    /** A library's lambda around the user's. */
    public static DoubleMap negated(DoubleMap inner) {
        return x -> -inner.apply(x);
    }

    static class Numbered {
        static int made;
        final double value = made++;
    }

    static class Sized {
        final double[] entries;

        Sized(int length) {
            entries = new double[length];
        }
    }

    static class Watched {
        static int read;

        double value() {
            return read++;
        }
    }

    @Test
    void inJShellRedefinitionsCountAndTheRemediesWork() throws Exception {
        Path script = Files.writeString(folder.resolve("session.jsh"), """
                import io.gpuflux.*; import io.gpuflux.function.*; import io.gpuflux.scheduler.*;
                var gpu = GpuOperators.on(GpuScheduler.builder().backend(Backend.JVM).build()).doubles();
                void show(String name, DoubleMap f) { String text; try { text = "" + reactor.core.publisher.Flux.just(new double[] {6}).transform(gpu.fusedMap(f)).blockLast()[0]; } catch (UnsupportedLambdaException e) { text = e.getMessage().replace('\\n', ' '); } System.out.println(name + ": " + text); }
                double score(double x) { return x * x; }
                DoubleMap f = x -> score(x);
                show("before", f);
                double score(double x) { return x * x * x; }
                show("same lambda", f);
                show("new lambda", x -> score(x));
                DoubleMap wrapped = io.gpuflux.internal.lambda.TrialTest.negated(f);
                show("wrapped", wrapped);
                double score(double x) { return x == 6 ? -1 : x * x * x; }
                show("wrapped again", wrapped);
                show("one value", f);
                Live<DoubleMap> live = Live.of(x -> score(x));
                DoubleMap following(Live<DoubleMap> live) { return x -> live.get().apply(x); }
                var follower = reactor.core.publisher.Flux.just(new double[] {6}).transform(gpu.fusedMap(following(live)));
                double score(double x) { return x + 1; }
                live.set(x -> score(x));
                System.out.println("live: " + follower.blockLast()[0]);
                double wave(double x) { return StrictMath.sin(x); }
                show("strict", x -> wave(x));
                double wave(double x) { return Math.sin(x); }
                show("mended", x -> wave(x));
                final double gain = 2;
                show("variable", x -> x * gain);
                DoubleMap times(double gain) { return x -> x * gain; }
                show("parameter", times(gain));
                show("capture", x -> x * Math.random());
                /exit
                """);
        Path output = folder.resolve("output");
        Process shell = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jshell")
                                .toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "-R-XX:TieredStopAtLevel=1",
                        "-J-Djava.util.prefs.userRoot=" + folder,
                        "--no-startup",
                        "--class-path",
                        Javac.CLASS_PATH,
                        script.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        shell.getOutputStream().close();
        assertThat(shell.waitFor()).isZero();

        assertThat(Files.readAllLines(output))
                .contains("before: 36.0", "same lambda: 216.0", "new lambda: 216.0", "one value: -1.0", "live: 7.0")
                .contains("wrapped: -216.0", "wrapped again: 1.0")
                .contains("parameter: 12.0", "mended: " + Math.sin(6))
                .anyMatch(line -> line.matches("strict: .*Use Math.sin.*"))
                .anyMatch(line -> line.matches("variable: .*reads the variable gain.*pass the value as a parameter.*"))
                .anyMatch(line -> line.matches("capture: .*capture the result.*make the lambda inside a method.*"))
                .noneMatch(line -> line.contains("final"));
    }

    private URLClassLoader compile(String body) throws IOException {
        return Javac.compile(folder, "Scores", SOURCE.replace("BODY", body));
    }
}
