package io.gpuflux.export;

import io.prometheus.metrics.model.snapshots.Label;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** Finds the labels that {@link Labels} accepts but that would fail a whole scrape, and bad names ahead of any scrape. */
final class PrometheusLabels {
    /** One key of each usual type. The text is a valid label name, in case the function makes it one. */
    private static final List<Object> TRIAL_KEYS = List.of("gpuflux_trial_key", 0, 0L);

    private PrometheusLabels() {}

    /**
     * Returns the function with its results checked.
     *
     * @throws IllegalArgumentException if it gives a made-up key a label with a bad name
     */
    static <K> Function<K, Labels> checked(Function<? super K, Labels> labels) {
        Objects.requireNonNull(labels, "labels");
        TRIAL_KEYS.forEach(key -> tryNames(labels, key));
        return key -> check(labels.apply(key));
    }

    /** The names are inside the function, and there is no real key until there are samples. */
    @SuppressWarnings("unchecked") // A key of another type fails the function's own cast.
    private static <K> void tryNames(Function<? super K, Labels> labels, Object key) {
        try {
            check(labels.apply((K) key));
        } catch (VirtualMachineError fatal) {
            throw fatal;
        } catch (Throwable failure) {
            // The client has no type for this refusal. Any other failure says only that the key was made up.
            if (failure instanceof IllegalArgumentException refusal
                    && String.valueOf(refusal.getMessage()).contains(" label name")) {
                throw refusal;
            }
        }
    }

    private static Labels check(Labels labels) {
        for (Label label : Objects.requireNonNull(labels, "The function returned null")) {
            if (label.getName().equals("le")) {
                throw new IllegalArgumentException("A histogram cannot have the label name le, which its buckets use");
            }
            Objects.requireNonNull(label.getValue(), () -> "The label " + label.getName() + " has no value");
        }
        return labels;
    }
}
