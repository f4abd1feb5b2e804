package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch's output, once it is visible to the host. */
public record Readback(Plan plan, Batch batch, BatchLayout layout, ByteBuffer output) {
    /** Copies the results to the heap. Returns null if the batch must run again without counting. */
    public @Nullable Result read() {
        Section flag = layout.output.flag();
        if (flag.itemBytes > 0 && view(flag).getInt() != 0) {
            return new Result.Flagged();
        }
        List<Output> outputs = new ArrayList<>();
        for (TerminalEpilogue epilogue : layout.output.epilogues()) {
            Output read = epilogue.read(this);
            if (read == null) {
                return null;
            }
            outputs.add(read);
        }
        return new Result.Outputs(outputs);
    }

    /** Returns a new view that starts with a section. */
    ByteBuffer view(Section section) {
        return output.position(layout.output.layout().offset(section, layout))
                .slice()
                .order(output.order());
    }

    /** Returns the rows that a piece gives the terminals. */
    int rows(int piece) {
        return plan.outputLength(batch.length(piece));
    }
}
