package io.gpuflux.internal.lambda;

import io.gpuflux.UnsupportedLambdaException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The refusals of one lambda, each once, in the order in which they were found. */
final class RefusalReport {
    private final Map<String, String> found = new LinkedHashMap<>();
    private final Set<String> languageCalls = new HashSet<>();

    /** Adds a refusal, given its place and the calls that led there, innermost first. */
    void add(Refusal refusal, List<StackTraceElement> trace) {
        int inLanguage = (int) trace.stream().takeWhile(Remedies::isLanguages).count();
        if (inLanguage > 0 && inLanguage < trace.size()) {
            // The user can change only the call, so one problem within it is enough.
            StackTraceElement called = trace.get(inLanguage - 1);
            List<StackTraceElement> callers = trace.subList(inLanguage, trace.size());
            if (languageCalls.add(callers.get(0) + " " + called.getMethodName())) {
                add(Remedies.inLanguage(refusal, called), callers);
            }
            return;
        }
        String heading = (trace.isEmpty() ? "" : place(trace.get(0)) + ": ") + refusal.getMessage();
        found.computeIfAbsent(
                heading,
                key -> key + ". " + refusal.advice()
                        + trace.stream().map(frame -> "\n       at " + frame).collect(Collectors.joining()));
    }

    boolean isEmpty() {
        return found.isEmpty();
    }

    UnsupportedLambdaException exception(Class<?> lambda) {
        String owner = lambda.getName().replaceFirst("\\$\\$Lambda.*", "");
        StringBuilder message = new StringBuilder("This function of " + owner + " cannot become a kernel:");
        int number = 1;
        for (String problem : found.values()) {
            message.append("\n  ").append(number++).append(". ").append(problem);
        }
        return new UnsupportedLambdaException(message + Remedies.footnote(lambda));
    }

    private static String place(StackTraceElement frame) {
        String file =
                frame.getFileName() == null ? frame.getClassName() + "." + frame.getMethodName() : frame.getFileName();
        return frame.getLineNumber() < 0 ? file : file + ":" + frame.getLineNumber();
    }
}
