package io.gpuflux.internal.stream;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Finds out whether anyone listens for discarded elements. */
final class DiscardHook {
    private DiscardHook() {}

    /** Reactor does not say, but it runs a stream of discarded elements only if there is a hook. This one yields none. */
    static boolean isIn(Context context) {
        AtomicBoolean ran = new AtomicBoolean();
        Operators.onDiscardMultiple(Stream.of(ran).filter(flag -> flag.getAndSet(true)), context);
        return ran.get();
    }
}
