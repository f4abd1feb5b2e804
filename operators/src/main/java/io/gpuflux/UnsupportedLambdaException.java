package io.gpuflux;

/**
 * Thrown when an operator is made from a lambda that cannot become a kernel. Every back end refuses the same lambdas.
 * The message lists each problem found, with its place in the source, the calls that led there and what to do instead.
 */
public final class UnsupportedLambdaException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Makes an exception whose message lists the problems. */
    public UnsupportedLambdaException(String message) {
        super(message);
    }
}
