package io.gpuflux.internal.lambda;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;

/** The refusals whose remedy depends on where the code comes from: Java, JShell, Kotlin, Scala or a language's library. */
final class Remedies {
    /** The class in which JShell wraps one snippet. */
    private static final Pattern SNIPPET = Pattern.compile("REPL\\.\\$JShell\\$[0-9A-Z]+");

    /** The boxes in which Kotlin and Scala keep a local variable that a lambda shares. */
    private static final Pattern SHARED_VARIABLE =
            Pattern.compile("kotlin\\.jvm\\.internal\\.Ref\\$\\w+Ref|scala\\.runtime\\.\\w+Ref");

    private Remedies() {}

    static boolean isJShells(Class<?> type) {
        return type.getName().startsWith("REPL.$JShell$");
    }

    /** Returns what follows all of a lambda's refusals. Many say to capture a value, which fails at JShell's prompt. */
    static String footnote(Class<?> lambda) {
        return isJShells(lambda)
                ? "\n  JShell's own variables are not local. To capture a value, make the lambda inside a method."
                : "";
    }

    /** Whether code belongs to Kotlin's or Scala's own library, which the user cannot change. */
    static boolean isLanguages(StackTraceElement place) {
        return place.getClassName().startsWith("kotlin.")
                || place.getClassName().startsWith("scala.");
    }

    /** Takes the calls that led to the read, innermost first. */
    static Refusal mutableField(Field field, List<StackTraceElement> trace) {
        Class<?> owner = field.getDeclaringClass();
        if (SNIPPET.matcher(owner.getName()).matches()) {
            return new Refusal(
                    "reads the variable " + field.getName()
                            + ", which JShell keeps in a mutable field however it is declared",
                    "Make the lambda inside a method, and pass the value as a parameter.");
        } else if (SHARED_VARIABLE.matcher(owner.getName()).matches()) {
            return new Refusal(
                    "reads a var that it captured",
                    "Copy it to a val before the lambda. If it must change, use a Live.");
        }
        String problem = "reads the mutable field " + owner.getSimpleName() + "." + field.getName();
        // A val may be a mutable field too: one that is lazy, or a Scala trait's.
        return trace.stream()
                        .anyMatch(place -> String.valueOf(place.getFileName()).matches(".*\\.(kts?|scala|sc)"))
                ? new Refusal(problem, "Copy it to a local val before the lambda. If it must change, use a Live.")
                : new Refusal(
                        problem,
                        "Copy it to a local variable before the lambda, or make it final. If it must change, use a Live.");
    }

    static Refusal instance(Class<?> type) {
        String problem = "allocates an instance of " + type.getName();
        if (SHARED_VARIABLE.matcher(type.getName()).matches()) {
            return new Refusal("shares a var with a lambda inside it", "Write that as a while loop.");
        } else if (!Members.extendsOnlyUsersClasses(type)) {
            return new Refusal(
                    problem, "Use a record or an array in its place, or move the work to an operator such as map.");
        }
        return new Refusal(
                problem, "Make it before the operator and capture it, or make all its fields final, as in a record.");
    }

    /** Takes a library's method that returns nothing, and is no check. */
    static Refusal sideEffect(Method method) {
        return method.getDeclaringClass().getName().startsWith("scala.")
                        && method.getName().startsWith("foreach")
                ? new Refusal("uses for or foreach, which Scala compiles to a lambda", "Write it as a while loop.")
                : new Refusal(
                        "calls " + Members.name(method) + ", which returns nothing",
                        "Move side effects to an operator such as doOnNext.");
    }

    static Refusal string() {
        return new Refusal(
                "allocates a string", "Make text only for an exception's message, or in an operator such as map.");
    }

    static Refusal lambda() {
        return new Refusal(
                "allocates a lambda",
                "Write it out as a loop or an if, or make it before the operator with an interface of io.gpuflux.function.");
    }

    /** Takes what was refused inside a method of a language's library, and the user's call of that. */
    static Refusal inLanguage(Refusal inner, StackTraceElement called) {
        String type = called.getClassName();
        return new Refusal(
                "calls " + type.substring(type.lastIndexOf('.') + 1) + "." + called.getMethodName() + ", which "
                        + inner.getMessage(),
                "Call it before the operator is made and keep the result in a local val, or write it out with arithmetic,"
                        + " if and while.");
    }

    static Refusal stale(String difference, Class<?> lambda) {
        return new Refusal(
                "is not what its class files say: " + difference,
                isJShells(lambda)
                        ? "Use /drop on the method or class that was redefined, and enter it and the lambda again."
                        : "A debugger or an agent has changed a class. Restart the program, or keep the agent off the code"
                                + " that the lambda runs.");
    }
}
