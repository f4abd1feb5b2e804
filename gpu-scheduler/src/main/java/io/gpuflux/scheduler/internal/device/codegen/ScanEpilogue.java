package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.plan.Recurrence;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Ends a step of a recurrence: it leaves the columns on the device for the body, and moves the state on.
 *
 * @param firstField the number of the input that holds the state's first field
 */
record ScanEpilogue(Recurrence recurrence, int pass, int firstField) implements Epilogue {
    /** Returns the scratch buffer of one of the columns. */
    static String buffer(int column) {
        return "scanned" + column;
    }

    @Override
    public String kind() {
        return "columns";
    }

    @Override
    public String row(BodyWriter kernel) {
        StringBuilder code = new StringBuilder();
        List<Integer> results = recurrence.results();
        for (int column = 0; column < results.size(); column++) {
            kernel.addParameter("global uchar *restrict " + buffer(column));
            code.append(kernel.substitutions()
                    .with("type", ClTypes.name(recurrence.resultElements().get(column), 1))
                    .with("to", buffer(column))
                    .with("value", kernel.value(results.get(column)))
                    .fill("frame-store.cl"));
        }
        List<Integer> next = recurrence.next();
        for (int field = 0; field < next.size(); field++) {
            code.append("in" + (firstField + field) + " = " + kernel.value(next.get(field)) + ";\n");
        }
        return code.toString();
    }

    @Override
    public Map<String, Long> scratch(BatchLayout batch) {
        Map<String, Long> buffers = new TreeMap<>();
        recurrence
                .resultElements()
                .forEach(element -> buffers.put(buffer(buffers.size()), batch.paddedRows(pass) * element.bytes()));
        return buffers;
    }
}
