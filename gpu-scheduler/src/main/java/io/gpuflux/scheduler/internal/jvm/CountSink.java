package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.jvm.Assembler.Local;
import io.gpuflux.scheduler.internal.plan.Body;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** Counts each row into a {@link Counter} for each column, whose fields live in locals while the loop runs. */
final class CountSink implements Sink {
    private final Assembler<?> code;
    private final Body body;
    private final int gate;
    private final List<Column> columns;

    CountSink(Assembler<?> code, Body body, Local pass) {
        this.code = code;
        this.body = body;
        List<Integer> filters =
                body.codes().stream().map(this::filterOf).distinct().toList();
        gate = filters.size() == 1 ? filters.get(0) : Node.NONE;
        Local counters = code.getField(pass, "counters", Counter[].class);
        columns = IntStream.range(0, body.codes().size())
                .mapToObj(column -> new Column(counters, column))
                .toList();
    }

    /** Returns the condition without which a code is that of a dropped row, if there is one. */
    private int filterOf(int codeNode) {
        return body.nodes().get(codeNode) instanceof Node.Apply apply
                        && apply.op() == Op.SELECT
                        && body.nodes().get(apply.operands().get(2)) instanceof Node.Constant otherwise
                        && otherwise.bits() == Binning.DROPPED
                ? apply.operands().get(0)
                : Node.NONE;
    }

    @Override
    public List<Integer> roots() {
        return gate == Node.NONE ? results() : List.of(gate);
    }

    @Override
    public List<Integer> gatedRoots() {
        return gate == Node.NONE ? List.of() : results();
    }

    private List<Integer> results() {
        return Stream.concat(body.codes().stream(), body.values().stream()).toList();
    }

    @Override
    public void piece(Piece piece, Rows rows) {
        rows.each(row -> {
            if (gate == Node.NONE) {
                count(row, piece.row());
            } else {
                row.when(gate, () -> count(row, piece.row()));
            }
        });
    }

    private void count(RowWriter row, Local position) {
        row.enterGated();
        for (int column = 0; column < columns.size(); column++) {
            row.push(body.codes().get(column));
            columns.get(column).count(code.declare(int.class), position);
            row.push(body.values().get(column));
            columns.get(column).summarise(code.declare(double.class));
        }
    }

    @Override
    public void close() {
        columns.forEach(Column::writeBack);
    }

    private final class Column {
        private final Local counter;
        private final Local pairs;
        private final Local origin;
        private final Local sum;
        private final Local min;
        private final Local max;

        Column(Local counters, int column) {
            code.entry(counters, column);
            counter = code.declare(Counter.class);
            pairs = code.getField(counter, "pairs", int[].class);
            origin = code.getField(counter, "origin", int.class);
            sum = code.getField(counter, "sum", double.class);
            min = code.getField(counter, "min", double.class);
            max = code.getField(counter, "max", double.class);
        }

        /** Writes {@code slot = 2 * bucket + origin + position % 2}, and counts there if that is within the pairs. */
        void count(Local bucket, Local position) {
            code.load(bucket);
            code.push(1);
            code.op(Opcodes.ISHL);
            code.load(origin);
            code.op(Opcodes.IADD);
            code.load(position);
            code.push(1);
            code.op(Opcodes.IAND);
            code.op(Opcodes.IADD);
            Local slot = code.declare(int.class);
            Label stray = new Label();
            Label done = new Label();
            code.load(slot);
            code.jump(Opcodes.IFLT, stray);
            code.load(slot, pairs);
            code.op(Opcodes.ARRAYLENGTH);
            code.jump(Opcodes.IF_ICMPGE, stray);
            code.setEntry(pairs, slot, () -> {
                code.entry(pairs, slot);
                code.push(1);
                code.op(Opcodes.IADD);
            });
            code.jump(Opcodes.GOTO, done);
            code.mark(stray);
            code.load(counter, bucket);
            code.call(Counter.class, "stray", int.class);
            code.mark(done);
        }

        /** Two comparisons pass over all but NaNs and values at or past the extremes. */
        void summarise(Local value) {
            Label extreme = new Label();
            Label summed = new Label();
            Label done = new Label();
            for (Local[] ascending : new Local[][] {{min, value}, {value, max}}) {
                code.load(ascending);
                code.op(Opcodes.DCMPG);
                code.jump(Opcodes.IFGE, extreme);
            }
            code.jump(Opcodes.GOTO, summed);
            code.mark(extreme);
            code.load(value, value);
            code.op(Opcodes.DCMPG);
            code.jump(Opcodes.IFNE, done);
            replaceIfLess(value, min, min, value);
            replaceIfLess(max, value, max, value);
            code.load(counter, value);
            code.call(Counter.class, "noteSign", double.class);
            code.mark(summed);
            code.load(sum, value);
            code.op(Opcodes.DADD);
            code.store(sum);
            code.mark(done);
        }

        private void replaceIfLess(Local left, Local right, Local extreme, Local value) {
            code.load(left, right);
            code.op(Opcodes.DCMPG);
            code.unless(Opcodes.IFGE, () -> {
                code.load(value);
                code.store(extreme);
            });
        }

        void writeBack() {
            code.putField(counter, "sum", sum);
            code.putField(counter, "min", min);
            code.putField(counter, "max", max);
        }
    }
}
