package io.gpuflux.internal.lambda;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** One thing that a kernel cannot do. It is recorded where it is caught, and the translation goes on to find more. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String advice;

    /** Takes what the code does, as a phrase whose subject is the lambda, and a sentence on what to do instead. */
    Refusal(String problem, String advice) {
        super(problem, null, false, false);
        this.advice = advice;
    }

    String advice() {
        return advice;
    }

    static Refusal write(String what) {
        return new Refusal(
                "writes to " + what,
                "Return the result. To remember values from one array to the next, use fusedScan.");
    }

    static Refusal lock() {
        return new Refusal(
                "uses synchronized", "Read the shared values before the operator is made, and capture them.");
    }

    static Refusal onItem(String problem) {
        return new Refusal(
                problem,
                "Move that into a method of the item that has no arguments, which is then called on the host, or into Reactor's own filter or map.");
    }

    static Refusal jdkCall(Method method, List<Value> arguments) {
        if (arguments.stream().anyMatch(Value.Item.class::isInstance)) {
            return onItem("calls " + Members.name(method) + ", which a kernel cannot run");
        } else if (method.getDeclaringClass().getPackageName().equals(AtomicReference.class.getPackageName())) {
            return new Refusal(
                    "calls " + Members.name(method) + ", which a kernel cannot run",
                    "For a value that changes while the stream runs, capture a Live and call its get(). To remember values from one array to the next, use fusedScan.");
        }
        return new Refusal(
                "calls " + Members.name(method) + ", which a kernel cannot run",
                "Of the JDK, only the numeric methods of Math and the boxes can be used. Call it before the operator is made and capture the result, or move it to an operator such as map or doOnNext.");
    }
}
