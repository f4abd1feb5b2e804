package io.gpuflux.conformance.frames;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.ArrayOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** From bytes to frames, and from any kind of array to floats and doubles. */
class DecodeTest {
    @Tag("oclgrind")
    @OnEveryTarget
    void castsAreJavas(Target target) {
        GpuOperators gpu = target.operators();
        byte[] bytes = {0, 1, -1, 127, -128};
        short[] shorts = {0, 1, -1, 32767, -32768};
        casts(gpu.unsignedBytes(), bytes, value -> Byte.toUnsignedInt(value.byteValue()));
        casts(gpu.shorts(), shorts, UnaryOperator.identity());
        if (target.isOpenCl()) {
            // Each kind costs two builds, and ExactnessTest holds a device's casts to Java's.
            return;
        }
        casts(gpu.bytes(), bytes, UnaryOperator.identity());
        casts(gpu.unsignedShorts(), shorts, value -> Short.toUnsignedInt(value.shortValue()));
        casts(gpu.ints(), new int[] {0, -1, 16_777_217, Integer.MIN_VALUE}, UnaryOperator.identity());
        // By way of a double, the third would be rounded twice, and so downwards.
        casts(gpu.longs(), new long[] {-1, Long.MAX_VALUE, (1L << 60) + (1L << 36) + 1}, UnaryOperator.identity());
        casts(gpu.floats(), new float[] {-0f, Float.NaN, Float.MIN_VALUE, 0.1f}, UnaryOperator.identity());
        casts(gpu.doubles(), new double[] {-0.0, Double.NaN, 1e-40, 1e300, 0.1}, UnaryOperator.identity());
    }

    @OnJvmAndGpuShape
    void framesKeepTheirChannelsWhereverBuffersAreCut(Target target) {
        Random random = new Random(1);
        GpuOperators gpu = target.operators().batching(40, Duration.ofMillis(1));
        for (int length : new int[] {1, 7, 100}) {
            for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
                ByteBuffer all = ByteBuffer.allocate(30 * length * Short.BYTES).order(order);
                random.nextBytes(all.array());

                List<float[]> frames = Flux.fromIterable(cut(all, random, 5 * length))
                        .transform(gpu.shorts().decode(order, length))
                        .transform(gpu.shorts().toFloats())
                        .transform(gpu.floats().fusedMapIndexed((x, i) -> x + 100_000 * i))
                        .collectList()
                        .block();

                assertThat(frames).hasSize(30);
                for (float[] frame : frames) {
                    float[] expected = new float[length];
                    for (int i = 0; i < length; i++) {
                        expected[i] = (float) all.getShort() + 100_000 * i;
                    }
                    assertThat(frame).isEqualTo(expected);
                }
            }
        }
    }

    @Test
    void aStreamThatEndsInsideAFrameFailsAfterTheWholeOnes() {
        Flux<byte[]> buffers = Flux.just(new byte[] {0, 1, 0}, new byte[] {2, 0, 3, 0});

        StepVerifier.create(buffers.map(ByteBuffer::wrap)
                        .transform(Target.JVM.operators().shorts().decode(ByteOrder.BIG_ENDIAN, 2)))
                .assertNext(frame -> assertThat(frame).containsExactly(1, 2))
                .verifyErrorSatisfies(error -> assertThat(error)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessage("The stream ended 3 bytes into a frame of 4 bytes (2 values)"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Target.JVM.operators().shorts().decode(ByteOrder.BIG_ENDIAN, 0))
                .withMessage("length must be positive, not 0");
    }

    @Test
    void prefetchWeighsABufferByAllItsFrames() {
        AtomicInteger taken = new AtomicInteger();
        GpuOperators gpu = Target.JVM.operators().batching(1024, Duration.ofMillis(1));
        int cores = Runtime.getRuntime().availableProcessors();

        StepVerifier.create(
                        Flux.range(0, 10_000)
                                .map(i -> ByteBuffer.allocate(1024))
                                .doOnNext(buffer -> taken.incrementAndGet())
                                .transform(gpu.bytes().decode(ByteOrder.BIG_ENDIAN, 8)),
                        0)
                .thenAwait(Duration.ofMillis(50))
                .thenCancel()
                .verify();

        assertThat(taken.get()).isBetween(1, 2 * (cores + 3));
    }

    private static <A> void casts(ArrayOperators<A> operators, A values, UnaryOperator<Number> meaning) {
        float[] floats = Flux.just(values).transform(operators.toFloats()).blockLast();
        double[] doubles = Flux.just(values).transform(operators.toDoubles()).blockLast();

        assertThat(floats).hasSize(Array.getLength(values)).isNotSameAs(values);
        assertThat(doubles).hasSize(floats.length).isNotSameAs(values);
        for (int i = 0; i < floats.length; i++) {
            Number value = meaning.apply((Number) Array.get(values, i));
            assertThat((Object) floats[i]).isEqualTo(value.floatValue());
            assertThat((Object) doubles[i]).isEqualTo(value.doubleValue());
        }
    }

    private static List<ByteBuffer> cut(ByteBuffer all, Random random, int longest) {
        List<ByteBuffer> buffers = new ArrayList<>();
        for (int start = 0, size; start < all.limit(); start += size) {
            size = Math.min(all.limit() - start, random.nextInt(longest + 1));
            buffers.add(all.slice(start, size));
        }
        return buffers;
    }
}
