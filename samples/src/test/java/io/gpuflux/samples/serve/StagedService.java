package io.gpuflux.samples.serve;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Flux;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The real page and board on loopback, with a clock that the test sets, so that minutes of history take no time. */
final class StagedService implements AutoCloseable {
    private static final Bins BINS = Bins.exponential(ServeCommand.DEFAULT_SCALE);

    private final Board board = new Board(BINS);
    private final Keys keys;
    private final List<Samples<String>> blocks = new ArrayList<>();
    private final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final DisposableServer server;

    volatile long now;
    volatile long accepted;

    /** The state is not served until this has completed. */
    volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    StagedService(int maxKeys) {
        keys = new Keys(maxKeys);
        Routes routes = new Routes(new OriginCheck(Running.LOOPBACK, List.of()), Duration.ZERO);
        Page.addTo(routes, () -> {
            gate.get();
            return new Page.State(now, Board.SECONDS, List.of(), 0, 0, "plan", accepted, keys.usage(), board.view());
        });
        server = HttpServer.create()
                .bindAddress(() -> Running.LOOPBACK)
                .channelGroup(connections)
                .handle(routes::handle)
                .bindNow();
    }

    String url() {
        return "http://127.0.0.1:" + server.port() + "/";
    }

    /** Takes a key's values of one second. Seconds must come in order. */
    void add(long second, String key, double... values) {
        String[] names = new String[values.length];
        Arrays.fill(names, keys.admit(key));
        long[] times = new long[values.length];
        Arrays.fill(times, 1000 * second);
        blocks.add(Samples.of(names, times, values));
        accepted += values.length;
        now = second + 1;
    }

    /** Puts what has been added on the board. */
    Board.View count() {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            Flux.fromIterable(blocks)
                    .transform(GpuOperators.on(scheduler)
                            .samples()
                            .histogram(BINS, Window.eventTime(Duration.ofSeconds(1))))
                    .doOnNext(board::add)
                    .blockLast();
        }
        blocks.clear();
        return board.view();
    }

    @Override
    public void close() {
        gate.complete(null);
        server.disposeNow();
        connections.close().syncUninterruptibly();
    }
}
