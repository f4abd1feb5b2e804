package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Takes one batch's frames through a plan's recurrences, in order, on a copy of the state. The state is passed on as soon
 * as the last frame has left the last recurrence. So while this worker makes the batch's results, which is most of the
 * work, another can start on the next batch. It is for one thread.
 */
final class Scans {
    private final Batch batch;
    private final Map<Integer, CompiledRecurrence> recurrences;
    private final Scratch scratch;
    private final List<Object> fields = new ArrayList<>();
    private long stepsLeft;
    private boolean failed;

    Scans(Batch batch, Map<Integer, CompiledRecurrence> recurrences, Scratch scratch) {
        this.batch = batch;
        this.recurrences = recurrences;
        this.scratch = scratch;
    }

    /** Goes to the state before the batch. */
    void rewind() {
        fields.clear();
        stepsLeft = (long) recurrences.size() * batch.pieces();
    }

    /** Whether Java would have thrown for some row so far. */
    boolean failed() {
        return failed;
    }

    /** Returns what a body reads of its next frames: the frames themselves, unless it has a recurrence. */
    Batch before(int body, Batch frames) {
        CompiledRecurrence compiled = recurrences.get(body);
        if (compiled == null) {
            return frames;
        }
        List<Column> state = state(compiled, frames);
        List<Column> results = results(compiled.recurrence().resultElements(), frames);
        List<Column> read = new ArrayList<>(frames.columns());
        read.addAll(state);
        read.addAll(hoisted(compiled.perChannel(), frames));
        List<Column> written = new ArrayList<>(results);
        written.addAll(state);
        CompiledBody step = compiled.perFrame();
        failed |= step.runPieceByPiece(frames.withColumns(read), collectors(step, written), scratch);
        stepsLeft -= frames.pieces();
        if (stepsLeft == 0) {
            batch.transition().leave(batch, fields);
        }
        return frames.withColumns(results);
    }

    /** Each field is a column whose pieces are all one array, so a frame reads what the frame before it wrote. */
    private List<Column> state(CompiledRecurrence compiled, Batch frames) {
        List<Column> state = new ArrayList<>();
        int field = compiled.recurrence().firstField();
        for (Element element : compiled.recurrence().fieldElements()) {
            if (field == fields.size()) {
                fields.add(element.newArray(frames.length(0)));
                Object before = batch.transition().before().fields().get(field);
                element.copy(before, frames.offset(), fields.get(field), 0, frames.length(0));
            }
            state.add(inEveryFrame(element, fields.get(field++), frames));
        }
        return state;
    }

    private List<Column> hoisted(CompiledBody perChannel, Batch frames) {
        List<Column> columns = new ArrayList<>();
        for (Terminal terminal : perChannel.body.terminals()) {
            Element element = perChannel.body.element(((Terminal.Values) terminal).value());
            columns.add(inEveryFrame(element, element.newArray(frames.length(0)), frames));
        }
        Batch channels = Batch.ofSlice(
                List.of(), frames.captures(), frames.offset(), frames.length(0), false, new Batch.SlicedArray());
        failed |= perChannel.run(channels, 0, collectors(perChannel, columns), scratch);
        return columns;
    }

    private List<Column> results(List<Element> elements, Batch frames) {
        List<Column> columns = new ArrayList<>();
        for (int column = 0; column < elements.size(); column++) {
            Element element = elements.get(column);
            int first = Collections.frequency(elements.subList(0, column), element) * frames.pieces();
            Object[] arrays = new Object[frames.pieces()];
            Arrays.setAll(
                    arrays, frame -> scratch.array(Scratch.Use.SCANNED, element, first + frame, frames.length(0)));
            columns.add(new Column(element, arrays, frames.offset()));
        }
        return columns;
    }

    private static Column inEveryFrame(Element element, Object array, Batch frames) {
        Object[] pieces = new Object[frames.pieces()];
        Arrays.fill(pieces, array);
        return new Column(element, pieces, frames.offset());
    }

    private static List<Collector> collectors(CompiledBody body, List<Column> columns) {
        List<Collector> collectors = new ArrayList<>();
        for (Terminal terminal : body.body.terminals()) {
            collectors.add(new ValuesCollector(((Terminal.Values) terminal).value(), columns.get(collectors.size())));
        }
        return collectors;
    }
}
