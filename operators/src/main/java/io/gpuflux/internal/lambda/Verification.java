package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a translation has its {@link Trial}, and what follows if it fails. That happens only when an operator is
 * made: later, a lambda's arrays and live values are no longer the translation's. Any thread may use it.
 */
final class Verification {
    /** A class may be redefined at any time, but an operator may be made for each request. So reuse tries a few rows. */
    private static final int ROWS_ON_REUSE = 4;

    private final Signature signature;
    private final Trial trial;

    /** What the trial runs, if not the translation itself, whose constants portable math may have given other bits. */
    private final @Nullable CachedTranslation withJavasMath;

    private Verification(Object lambda, Signature signature, Translation.Result tried, boolean isTwin) {
        this.signature = signature;
        this.trial = new Trial(lambda.getClass(), signature, tried.function().columns());
        this.withJavasMath = isTwin ? tried.cached() : null;
    }

    /**
     * Returns a translation that does what the lambda does, or refuses the lambda.
     *
     * @param cached gives a translation, from the cache if it can
     * @param afresh gives one from class files that are read again
     */
    static Translation.Result of(
            Object lambda,
            Signature signature,
            Supplier<Translation.Result> cached,
            Supplier<Translation.Result> afresh) {
        Translation.Result found = latest(lambda, cached, afresh);
        Verification earlier = found.cached().verification;
        Verification verification = earlier == null ? new Verification(lambda, signature, found, false) : earlier;
        int rows = earlier == null ? TrialValues.ROWS : ROWS_ON_REUSE;
        if (verification.difference(lambda, found, rows) != null) {
            // A debugger's hot swap leaves new class files too.
            found = afresh.get();
            boolean isPortable = signature.math() != MathLibrary.JAVA;
            Translation.Result tried =
                    isPortable ? Translation.of(lambda, withJavasMath(signature), CaptureReader.current()) : found;
            verification = new Verification(lambda, signature, tried, isPortable);
            String difference = verification.difference(lambda, found, TrialValues.ROWS);
            if (difference != null) {
                RefusalReport report = new RefusalReport();
                report.add(Remedies.stale(difference, lambda.getClass()), List.of());
                throw report.exception(lambda.getClass());
            }
        }
        found.cached().verification = verification;
        return found;
    }

    /** In JShell, redefinition is the rule, and one that no row of a trial shows must count too. */
    static Translation.Result latest(
            Object lambda, Supplier<Translation.Result> cached, Supplier<Translation.Result> afresh) {
        Translation.Result found = Remedies.isJShells(lambda.getClass()) ? null : cached.get();
        return found == null || found.cached().usesJShells() ? afresh.get() : found;
    }

    private @Nullable String difference(Object lambda, Translation.Result found, int rows) {
        Supplier<@Nullable Expression> rebound = () -> {
            ItemFunction function = withJavasMath == null
                    ? found.cached().bind(lambda, signature, CaptureReader.current())
                    : withJavasMath.bind(lambda, withJavasMath(signature), CaptureReader.current());
            return function == null ? null : function.expression();
        };
        Expression tried = withJavasMath == null ? found.function().expression() : rebound.get();
        return tried == null ? null : trial.difference(lambda, tried, rows, rebound);
    }

    private static Signature withJavasMath(Signature signature) {
        return new Signature(signature.parameters(), signature.result(), MathLibrary.JAVA);
    }
}
