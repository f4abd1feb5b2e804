package io.gpuflux.samples.kafka.worker;

import io.gpuflux.GpuOperators;
import io.gpuflux.SampleOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.GpuScheduler;
import java.time.Duration;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/** What the workers compute: latencies in microseconds, counted in milliseconds. Change this to count something else. */
public record Latencies(Duration window, Window checkpoints) {
    /** A fixed scale, so that every partial has the same buckets: eight to a doubling. */
    public static final int SCALE = 3;

    public Function<Flux<Samples<String>>, Flux<Checkpoint<String>>> on(GpuScheduler scheduler) {
        SampleOperators gpu = GpuOperators.on(scheduler).samples();
        return gpu.<String>fusedMap(micros -> micros / 1000)
                .andThen(gpu.<String>partialHistograms(Bins.exponential(SCALE), window, checkpoints));
    }
}
