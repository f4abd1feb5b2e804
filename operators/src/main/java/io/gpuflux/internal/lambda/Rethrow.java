package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Expression;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/**
 * Makes the exception of a {@code throw} in the user's code, by calling the lambda on the row that got there. So its class,
 * message, cause and stack trace are the real ones, however the code makes them. Any thread may use it.
 */
record Rethrow(
        Object lambda, Signature signature, boolean readsLive, Rethrow.Place place, List<StackTraceElement> trace)
        implements Check.Thrower {
    /**
     * Stands for one in a translation, which all instances of a lambda share. Its check's details are the arguments.
     *
     * @param type the internal name of the exception that the code there makes, if it makes one itself
     */
    record Place(@Nullable String type) implements Check.Thrower {
        @Override
        public RuntimeException exception(long[] details) {
            throw new IllegalStateException("A throw was not bound to its lambda");
        }
    }

    /** Returns the same function, with its throws left to one instance of the lambda. */
    static ItemFunction bind(ItemFunction function, Object lambda, Signature signature, boolean readsLive) {
        Expression code = function.expression();
        if (code.checks().stream().noneMatch(check -> check.thrower() instanceof Place)) {
            return function;
        }
        List<Check> checks = code.checks().stream()
                .map(check -> check.thrower() instanceof Place place
                        ? new Check(
                                check.failed(),
                                new Rethrow(lambda, signature, readsLive, place, check.trace()),
                                check.details(),
                                List.of())
                        : check)
                .toList();
        return new ItemFunction(code.withChecks(checks), function.columns());
    }

    /** An exception that is checked, or an {@link Error}, is wrapped as {@link Exceptions#propagate} does. */
    @Override
    public RuntimeException exception(long[] details) {
        if (signature.takesItem()) {
            return new ThrownOnItem(item -> thrownBy(call -> new Object[] {item}));
        }
        return Exceptions.propagate(thrownBy(call -> call.arguments(details)));
    }

    /** A plan compares its checks, which must not run the user's own {@code equals}. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
        return other instanceof Rethrow that && lambda == that.lambda && trace.equals(that.trace);
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(lambda);
    }

    private interface Arguments {
        Object[] of(LambdaCall call) throws ReflectiveOperationException;
    }

    private Throwable thrownBy(Arguments arguments) {
        return readsLive ? new ThrownWithLive(() -> callAgain(arguments)) : callAgain(arguments);
    }

    private Throwable callAgain(Arguments arguments) {
        try {
            LambdaCall call = new LambdaCall(lambda.getClass(), signature);
            call.invoke(lambda, arguments.of(call));
            return substitute(
                    "the lambda returned when it was called again. A value that it captured may have changed"
                            + " since the operator was made, or the last bit of a function of Math may have decided the branch");
        } catch (InvocationTargetException e) {
            Throwable thrown = e.getTargetException();
            // Reactor would leave the subscriber hanging on a fatal one.
            return Exceptions.isFatal(thrown) ? new IllegalStateException("A lambda threw " + thrown, thrown) : thrown;
        } catch (ReflectiveOperationException e) {
            return substitute("the lambda cannot be called again (" + e + ")");
        }
    }

    /** Returns an exception of the class that the code makes, where that takes a message. */
    private Throwable substitute(String reason) {
        String message =
                "The kernel reached the throw at " + trace.get(0) + ". Its own message is lost, because " + reason;
        Throwable substitute;
        try {
            substitute = place.type() == null
                    ? new IllegalStateException(message)
                    : (Throwable) Members.load(place.type(), lambda.getClass())
                            .getConstructor(String.class)
                            .newInstance(message);
        } catch (ReflectiveOperationException | Refusal unmade) {
            substitute = new IllegalStateException(message);
        }
        substitute.setStackTrace(trace.toArray(StackTraceElement[]::new));
        return Exceptions.isFatal(substitute) ? new IllegalStateException(message, substitute) : substitute;
    }
}
