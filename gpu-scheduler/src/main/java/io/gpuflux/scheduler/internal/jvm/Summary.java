package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.expr.Element;
import java.util.Arrays;
import java.util.List;

/**
 * The sum, minimum and maximum of a batch's finite samples. C2 vectorises no reduction of doubles, so a large batch
 * keeps one of each for every row of a block, and folds those at the end. The order of the sum depends on the batch
 * alone.
 */
final class Summary {
    /** With fewer blocks, clearing and folding the partial results costs more than they save. */
    static final int FEWEST_BLOCKS = 8;

    private static final double[] NONE = {};

    private final Scratch scratch;
    private final double[] sums;
    private final double[] minima;
    private final double[] maxima;

    private double sum;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;

    Summary(int rows, Scratch scratch) {
        this.scratch = scratch;
        boolean partial = rows >= FEWEST_BLOCKS * Block.MOST_ROWS;
        sums = partial ? register(sum) : NONE;
        minima = partial ? register(min) : NONE;
        maxima = partial ? register(max) : NONE;
    }

    void add(double[] samples, int size, boolean allFinite) {
        if (allFinite && sums.length > 0) {
            accumulate(samples, sums, minima, maxima, size);
        } else {
            fold(samples, size);
        }
    }

    /** Ends the summary. */
    Tally tally(int[] special, int firstCode, int[] counts) {
        if (sums.length > 0) {
            for (int row = 0; row < Block.MOST_ROWS; row++) {
                sum += sums[row];
                // Math's methods are slow in a chain, and are needed only to order the zeros.
                min = minima[row] > min ? min : Math.min(min, minima[row]);
                max = maxima[row] < max ? max : Math.max(max, maxima[row]);
            }
            List.of(sums, minima, maxima).forEach(register -> scratch.giveBackRegister(Element.DOUBLE, register));
        }
        return new Tally(special, firstCode, counts, sum, min, max);
    }

    private double[] register(double value) {
        double[] register = (double[]) scratch.borrowRegister(Element.DOUBLE);
        Arrays.fill(register, value);
        return register;
    }

    private static void accumulate(double[] samples, double[] sums, double[] minima, double[] maxima, int size) {
        for (int row = 0; row < size; row++) {
            // All is read before anything is written, since C2 must allow for the arrays being one.
            double sample = samples[row];
            double total = sums[row] + sample;
            double least = Math.min(minima[row], sample);
            double greatest = Math.max(maxima[row], sample);
            sums[row] = total;
            minima[row] = least;
            maxima[row] = greatest;
        }
    }

    private void fold(double[] samples, int size) {
        double total = sum;
        double least = min;
        double greatest = max;
        for (int row = 0; row < size; row++) {
            double sample = samples[row];
            if (sample > least && sample < greatest) {
                total += sample;
            } else if (Double.isFinite(sample)) {
                total += sample;
                least = sample > least ? least : Math.min(least, sample);
                greatest = sample < greatest ? greatest : Math.max(greatest, sample);
            }
        }
        sum = total;
        min = least;
        max = greatest;
    }
}
