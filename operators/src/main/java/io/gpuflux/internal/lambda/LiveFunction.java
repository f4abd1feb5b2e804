package io.gpuflux.internal.lambda;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Origin;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.IdentityHashMap;

/**
 * A lambda that reads live values, and so is translated again for each view of them. That is mostly a look-up in the
 * cache, which only reads the captured values. Its other arrays must stay as they were when the operator was made, so it
 * keeps a copy of each. Any thread may use it.
 */
public final class LiveFunction implements Origin {
    private final Serializable lambda;
    private final Signature signature;

    @GuardedBy("this")
    private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();

    LiveFunction(Serializable lambda, Signature signature) {
        this.lambda = lambda;
        this.signature = signature;
    }

    /** Returns what the lambda computes with a view's values, or throws if they cannot be translated. */
    public ItemFunction at(LiveView view) {
        ItemFunction function = Lambdas.translate(lambda, signature, new CaptureReader(view, this::frozen));
        Expression expression = function.expression();
        return new ItemFunction(expression.with(expression.captures().from(this)), function.columns());
    }

    private synchronized Object frozen(Object array) {
        return copies.computeIfAbsent(array, first -> {
            int length = Array.getLength(array);
            Object copy = Array.newInstance(array.getClass().componentType(), length);
            System.arraycopy(array, 0, copy, 0, length);
            return copy;
        });
    }
}
