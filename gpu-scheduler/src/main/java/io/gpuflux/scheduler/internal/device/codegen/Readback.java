package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BatchLayout.Range;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings a batch's output to the host, and reads it. */
public record Readback(Plan plan, Batch batch, BatchLayout layout, ByteBuffer output) {
    /** Makes a range of the output visible to the host, after all that has been launched. */
    public interface Download {
        void range(long start, long bytes);
    }

    /** Brings back what the terminals need. Some of them need more once they have seen the first of it. */
    public void fetch(Download download) {
        List<Range> wanted = new ArrayList<>(layout.ranges(List.of(layout.output.flag())));
        wanted.addAll(layout.ranges(layout.plan.state.sections()));
        layout.output.epilogues().forEach(epilogue -> wanted.addAll(epilogue.wanted(layout)));
        if (!fetch(wanted, download)) {
            // The kernels must still end before their memory is given back, and their faults be seen.
            download.range(0, 0);
        }
        if (!isFlagged()) {
            fetch(
                    layout.output.epilogues().stream()
                            .flatMap(epilogue -> epilogue.wantedNext(this).stream())
                            .toList(),
                    download);
        }
    }

    /** Joins ranges that touch, since each is a call into the driver. Returns whether there were any bytes. */
    private static boolean fetch(List<Range> wanted, Download download) {
        List<Range> sorted = wanted.stream()
                .filter(range -> range.bytes() > 0)
                .sorted(Comparator.comparingLong(Range::start))
                .toList();
        for (int next = 0; next < sorted.size(); ) {
            long start = sorted.get(next).start();
            long end = start;
            for (; next < sorted.size() && sorted.get(next).start() == end; next++) {
                end += sorted.get(next).bytes();
            }
            download.range(start, end - start);
        }
        return !sorted.isEmpty();
    }

    private boolean isFlagged() {
        Section flag = layout.output.flag();
        return flag.itemBytes > 0 && view(flag).getInt() != 0;
    }

    /** Copies the results to the heap. Returns null if the batch must run again without counting. */
    public @Nullable Result read() {
        if (isFlagged()) {
            return new Result.Flagged();
        }
        layout.plan.state.read(this);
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
        return output.position(layout.offset(section)).slice().order(output.order());
    }

    /** Returns the rows that a piece gives the terminals. */
    int rows(int piece) {
        return plan.outputLength(batch.length(piece));
    }
}
