package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.subscriber.TestSubscriber;

class LateSubscriberTest {
    @Test
    void aDisposedSchedulerFailsOnlyTheSubscribersThatHaveNotCancelled() {
        GpuScheduler scheduler = GpuScheduler.builder().backend(Backend.JVM).build();
        List<Throwable> signalled = new ArrayList<>();
        Flux<double[]> stream = Flux.just(new double[1])
                .transform(Workload.map(GpuOperators.on(scheduler)))
                .doOnError(signalled::add);
        scheduler.close();

        TestSubscriber<double[]> cancelled = TestSubscriber.create();
        cancelled.cancel();
        stream.subscribe(cancelled);
        assertThat(signalled).isEmpty();

        stream.subscribe(TestSubscriber.builder().initialRequest(0).build());
        assertThat(signalled).singleElement().isInstanceOf(RejectedExecutionException.class);
    }
}
