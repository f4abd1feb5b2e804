package io.gpuflux.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

class DiscardHookTest {
    @Test
    void aHookIsFoundAndNotCalled() {
        List<Object> discarded = new ArrayList<>();
        Mono<Boolean> found = Mono.create(sink -> sink.success(DiscardHook.isIn(Context.of(sink.contextView()))));

        assertThat(found.block()).isFalse();
        assertThat(found.doOnDiscard(Object.class, discarded::add).block()).isTrue();
        assertThat(discarded).isEmpty();
    }
}
