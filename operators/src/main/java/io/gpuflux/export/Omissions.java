package io.gpuflux.export;

import java.util.HashSet;
import java.util.Set;

/**
 * Logs what is left out of a metric: one line when a cause appears, and none while it lasts, however many series and
 * collections it affects. Any thread may call it.
 */
final class Omissions {
    private final System.Logger log;
    private final String metric;
    private Set<String> lastCauses = Set.of();
    private Set<String> causes = new HashSet<>();

    Omissions(Class<?> exporter, String metric) {
        this.log = System.getLogger(exporter.getName());
        this.metric = metric;
    }

    synchronized void beginCollection() {
        lastCauses = causes;
        causes = new HashSet<>();
    }

    void report(String what, Throwable failure) {
        StackTraceElement[] trace = failure.getStackTrace();
        report(what, failure + (trace.length == 0 ? "" : " at " + trace[0]));
    }

    /** The detail is that of the first case. It may quote a key, so control characters are replaced. */
    synchronized void report(String what, String detail) {
        if (causes.add(what) && !lastCauses.contains(what)) {
            String line = "The metric " + metric + " leaves out " + what + ": " + detail;
            log.log(System.Logger.Level.WARNING, line.replaceAll("\\p{Cntrl}+", " "));
        }
    }
}
