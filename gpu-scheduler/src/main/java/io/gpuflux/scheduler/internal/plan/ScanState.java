package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Element;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The state of all a plan's scans between two frames. Nothing changes it.
 *
 * @param fields an array for each field, with an entry for each channel, in the order of the stages
 */
public record ScanState(List<Object> fields) {
    /** That of a plan with no scan. */
    public static final ScanState NONE = new ScanState(List.of());

    /** Returns the state before the first frame, which has this length. */
    public static ScanState initial(Plan plan, int length) {
        List<Long> initial = initial(plan.stages()).toList();
        List<Object> fields = new ArrayList<>();
        plan.code().recurrences().forEach((body, recurrence) -> {
            int channels = plan.channels(body, length);
            for (Element element : recurrence.fieldElements()) {
                long bits = initial.get(fields.size());
                Object field = element.newArray(channels);
                for (int channel = 0; channel < channels; channel++) {
                    element.set(field, channel, bits);
                }
                fields.add(field);
            }
        });
        return new ScanState(List.copyOf(fields));
    }

    private static Stream<Long> initial(List<Stage> stages) {
        return stages.stream().flatMap(stage -> {
            if (stage instanceof Stage.Branch branch) {
                return initial(branch.stages());
            }
            return stage instanceof Stage.Scan scan ? scan.carried().stream().map(scan.initial()::get) : Stream.empty();
        });
    }

    /** Returns a state of the same shape, to be filled in. */
    ScanState blank() {
        return new ScanState(fields.stream()
                .map(field -> Array.newInstance(field.getClass().componentType(), Array.getLength(field)))
                .toList());
    }
}
