package io.gpuflux.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** All that one run of the benchmark measured. */
final class Results {
    /** The timings of one heat. */
    record Race(String workload, List<Timing> timings) {
        Optional<Timing> find(String label) {
            return fastest(timing -> timing.label().equals(label));
        }

        Optional<Timing> fastest(Predicate<Timing> among) {
            return timings.stream().filter(among).min((a, b) -> Double.compare(a.nanos(), b.nanos()));
        }

        /** Returns how many times faster a contender is than the fastest baseline. */
        double ratio(Timing timing) {
            return fastest(other -> other.role() == Entrant.Role.BASELINE)
                            .map(Timing::nanos)
                            .orElse(Double.NaN)
                    / timing.nanos();
        }
    }

    final List<Race> races = new ArrayList<>();
    final List<FirstRuns> firstRuns = new ArrayList<>();
    final List<Probes.Figure> probed = new ArrayList<>();

    boolean isEmpty() {
        return races.stream().allMatch(race -> race.timings.isEmpty()) && firstRuns.isEmpty() && probed.isEmpty();
    }

    /** Returns the first heat of a workload that a contender ran in. */
    Optional<Race> race(String workload, String label) {
        return races.stream()
                .filter(race ->
                        race.workload.equals(workload) && race.find(label).isPresent())
                .findFirst();
    }

    Optional<FirstRuns> firstRuns(String label) {
        return firstRuns.stream().filter(runs -> runs.label().equals(label)).findFirst();
    }
}
