package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Recurrence;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The state of a plan's scans, with a section for each field. It comes in with every batch and goes back with the
 * results, so a device keeps nothing that would be lost with it.
 */
final class StateLayout {
    private record Field(int pass, Element element, Section section) {}

    private final List<Field> fields = new ArrayList<>();

    StateLayout(Plan.Code code) {
        code.recurrences().forEach((pass, recurrence) -> {
            for (Element element : recurrence.fieldElements()) {
                fields.add(new Field(pass, element, new Section(Dimension.CHANNELS, element.bytes())));
            }
        });
    }

    /** Returns the sections, which stand in both the input and the output. */
    List<Section> sections() {
        return fields.stream().map(Field::section).toList();
    }

    /** Declares a recurrence's fields as the inputs from a number on, and loads those of a task's channels. */
    String load(Recurrence recurrence, int firstInput, BufferLayout input, int width) {
        StringBuilder code = new StringBuilder();
        for (int i = 0; i < recurrence.fields(); i++) {
            Field field = fields.get(recurrence.firstField() + i);
            String type = ClTypes.name(field.element, width);
            code.append(type + " in" + (firstInput + i) + " = ((global const " + type + " *) "
                    + input.address(field.section) + ")[w.task];\n");
        }
        return code.toString();
    }

    String store(Recurrence recurrence, int firstInput, BufferLayout output, int width) {
        StringBuilder code = new StringBuilder();
        for (int i = 0; i < recurrence.fields(); i++) {
            Field field = fields.get(recurrence.firstField() + i);
            code.append("((global " + ClTypes.name(field.element, width) + " *) " + output.address(field.section)
                    + ")[w.task] = in" + (firstInput + i) + ";\n");
        }
        return code.toString();
    }

    void write(Batch batch, BatchLayout sizes, ByteBuffer input) {
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            field.element
                    .writer(input.position(sizes.plan.input.layout.offset(field.section, sizes)))
                    .copy(batch.transition().before().fields().get(i), batch.offset(), sizes.channels(field.pass));
        }
    }

    /** Passes on the state that a batch has left. */
    void read(Readback from) {
        List<Object> arrays = new ArrayList<>();
        for (Field field : fields) {
            int channels = from.layout().channels(field.pass);
            Object array = field.element.newArray(channels);
            field.element.reader(from.view(field.section)).copy(array, 0, channels);
            arrays.add(array);
        }
        if (from.plan().hasState()) {
            from.batch().transition().leave(from.batch(), arrays);
        }
    }
}
