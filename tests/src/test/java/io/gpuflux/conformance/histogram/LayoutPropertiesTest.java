package io.gpuflux.conformance.histogram;

import static io.gpuflux.conformance.histogram.Streams.anyBatching;
import static io.gpuflux.conformance.histogram.Streams.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.ArrayOperators;
import io.gpuflux.histogram.Channels;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Holds every layout, type and kind of input to {@link Reference}, at any batching. */
class LayoutPropertiesTest {
    private static final int TRIALS = 12;

    @OnEveryTarget
    void arraysOfDoublesInEveryLayout(Target target) {
        for (int seed = 0; seed < 2 * TRIALS; seed++) {
            Random random = new Random(seed);
            double reach = SampleType.DOUBLES.reach(random);
            for (Reference layout : Reference.ofEachKind(random, reach)) {
                List<Number> samples = layout.samples(SampleType.DOUBLES, random.nextInt(400), reach, random);
                Histogram histogram = only(Streams.arrays(SampleType.DOUBLES, samples, random)
                        .transform(anyBatching(target, random).doubles().histogram(layout.bins())));
                layout.check("seed " + seed, histogram, samples);
            }
        }
    }

    @OnEveryTarget
    void arraysAndBuffersOfEveryType(Target target) {
        for (SampleType<?> type : SampleType.ALL) {
            IntStream.range(0, TRIALS).forEach(seed -> arraysAndBuffers(target, type, seed));
        }
    }

    /**
     * A channel for each layout covers them all in one kernel. Such kernels are slow to build, so devices leave out
     * doubles, which the first test covers, and bytes and shorts, which are binned as ints once the second has loaded them.
     */
    @OnEveryTarget
    void channelsOfEveryTypeInEveryLayout(Target target) {
        for (SampleType<?> type : SampleType.ALL) {
            if (!target.isOpenCl() || (type.bytes() >= Integer.BYTES && type != SampleType.DOUBLES)) {
                IntStream.range(0, 2 * TRIALS).forEach(seed -> channels(target, type, seed));
            }
        }
    }

    private static <A> void arraysAndBuffers(Target target, SampleType<A> type, int seed) {
        Random random = new Random(seed);
        double reach = type.reach(random);
        Reference layout = Reference.ofEachKind(random, reach).get(0);
        List<Number> samples = layout.samples(type, random.nextInt(400), reach, random);
        ArrayOperators<A> gpu = type.operators().apply(anyBatching(target, random));
        ByteOrder order = seed % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        Flux<A> decoded = pooled(type.toBytes(samples, order), random).transform(gpu.decode(order));

        String label = type.name() + ", seed " + seed;
        layout.check(
                label, only(Streams.arrays(type, samples, random).transform(gpu.histogram(layout.bins()))), samples);
        layout.check(label + ", decoded", only(decoded.transform(gpu.histogram(layout.bins()))), samples);
    }

    /** Emits one buffer again and again, refilled with a few bytes, so that values straddle it. */
    private static Flux<ByteBuffer> pooled(byte[] bytes, Random random) {
        ByteBuffer buffer = random.nextBoolean() ? ByteBuffer.allocate(64) : ByteBuffer.allocateDirect(64);
        int longest = random.nextBoolean() ? 4 : 60;
        return Flux.generate(() -> 0, (from, sink) -> {
            int length = Math.min(bytes.length - from, random.nextInt(longest));
            if (from == bytes.length) {
                sink.complete();
            } else {
                sink.next(buffer.clear().put(3, bytes, from, length).position(3).limit(3 + length));
            }
            return from + length;
        });
    }

    private static <A> void channels(Target target, SampleType<A> type, int seed) {
        Random random = new Random(seed);
        double reach = type.reach(random);
        List<Reference> layouts = Reference.ofEachKind(random, reach);
        int pixels = random.nextInt(200);
        int width = layouts.size() + random.nextInt(3);
        List<Integer> counted = random.ints(0, width)
                .distinct()
                .limit(layouts.size())
                .sorted()
                .boxed()
                .toList();
        Channels channels = Channels.interleaved(width);
        List<List<Number>> columns = new ArrayList<>();
        for (int i = 0; i < layouts.size(); i++) {
            channels = channels.count(counted.get(i), layouts.get(i).bins());
            columns.add(layouts.get(i).samples(type, pixels, reach, random));
        }
        int rowPixels = random.nextInt(1, 20);
        int padding = random.nextInt(3) * random.nextInt(5);
        channels = seed % 2 == 0 && padding == 0 ? channels : channels.rows(rowPixels, rowPixels * width + padding);

        List<Number> stream = new ArrayList<>();
        for (int pixel = 0; pixel < pixels; pixel++) {
            for (int i = 0; pixel > 0 && pixel % rowPixels == 0 && i < padding; i++) {
                stream.add(type.odd(random, true));
            }
            for (int channel = 0; channel < width; channel++) {
                int column = counted.indexOf(channel);
                stream.add(
                        column < 0
                                ? type.odd(random, true)
                                : columns.get(column).get(pixel));
            }
        }
        List<Histogram> histograms = only(Streams.arrays(type, stream, random)
                .transform(type.operators().apply(anyBatching(target, random)).histogram(channels)));

        assertThat(histograms).hasSameSizeAs(layouts);
        for (int i = 0; i < layouts.size(); i++) {
            layouts.get(i).check(type.name() + ", seed " + seed, histograms.get(i), columns.get(i));
        }
    }
}
