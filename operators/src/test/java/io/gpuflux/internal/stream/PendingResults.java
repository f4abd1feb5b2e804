package io.gpuflux.internal.stream;

import java.util.List;

/** Inputs for the tests of outlets. */
public final class PendingResults {
    private PendingResults() {}

    /** Returns one piece of samples whose event times are also their times of arrival. */
    public static PendingResult arrivingAtTheirTimes(long... times) {
        Arrivals arrivals = new Arrivals();
        for (int sample = 0; sample < times.length; sample++) {
            arrivals.add(sample, times[sample]);
        }
        Labels[] labels = {new Labels(new Object[times.length], times)};
        return new PendingResult(null, List.of(), 0, List.of(), labels, arrivals);
    }
}
