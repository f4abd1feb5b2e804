package io.gpuflux.scheduler.internal.backend;

/**
 * A healthy device cannot take some work, and trying again there will not help.
 *
 * <p>It stays inside the scheduler: if no other device can take the work either, users get {@link #reported()}.
 */
public final class UnfitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final RuntimeException reported;

    public UnfitException(RuntimeException reported) {
        super(reported.getMessage(), reported);
        this.reported = reported;
    }

    public RuntimeException reported() {
        return reported;
    }
}
