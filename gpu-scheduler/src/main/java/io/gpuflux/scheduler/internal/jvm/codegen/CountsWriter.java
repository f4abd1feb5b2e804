package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * Counts each row into a {@link Counter} for each column. It calls nothing but intrinsics: with a real call in the loop,
 * however rare, HotSpot keeps the loop's state on the stack, and takes twice as long.
 */
public final class CountsWriter implements TerminalWriter {
    private final Assembler<?> code;
    private final List<Terminal.Histogram> terminals;
    private final int gate;
    private final List<Column> columns;

    public CountsWriter(Assembler<?> code, List<Terminal.Histogram> terminals, Local pass) {
        this.code = code;
        this.terminals = terminals;
        // The channels of one histogram operator come after the same filters.
        gate = terminals.get(0).mask();
        Local counters = code.getField(pass, "counters", Counter[].class);
        columns = IntStream.range(0, terminals.size())
                .mapToObj(column -> new Column(counters, column))
                .toList();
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
        return terminals.stream()
                .flatMap(terminal -> Stream.of(terminal.code(), terminal.sample()))
                .toList();
    }

    @Override
    public void piece(Piece piece, Rows rows) {
        rows.each(row -> {
            if (gate == Node.NONE) {
                count(row);
            } else {
                row.when(gate, () -> count(row));
            }
        });
    }

    private void count(RowWriter row) {
        row.enterGated();
        for (int column = 0; column < columns.size(); column++) {
            row.push(terminals.get(column).code());
            columns.get(column).count(code.declare(int.class));
            row.push(terminals.get(column).sample());
            columns.get(column).summarise(code.declare(double.class));
        }
    }

    @Override
    public void close() {
        columns.forEach(column -> code.putField(column.counter, "sum", column.sum));
    }

    private final class Column {
        private final Local counter;
        private final Local counts;
        private final Local first;
        private final Local sum;

        // No value between these changes an extreme.
        private final Local low;
        private final Local high;

        Column(Local counters, int column) {
            code.entry(counters, column);
            counter = code.declare(Counter.class);
            counts = code.getField(counter, "counts", int[].class);
            first = code.getField(counter, "first", int.class);
            sum = code.getField(counter, "sum", double.class);
            push(Double.POSITIVE_INFINITY);
            low = code.declare(double.class);
            push(Double.NEGATIVE_INFINITY);
            high = code.declare(double.class);
        }

        void count(Local bucket) {
            code.load(bucket, first);
            code.op(Opcodes.ISUB);
            Local slot = code.declare(int.class);
            Label stray = new Label();
            Label done = new Label();
            code.load(slot);
            code.jump(Opcodes.IFLT, stray);
            code.load(slot, counts);
            code.op(Opcodes.ARRAYLENGTH);
            code.jump(Opcodes.IF_ICMPGE, stray);
            code.setEntry(counts, slot, () -> {
                code.entry(counts, slot);
                code.push(1);
                code.op(Opcodes.IADD);
            });
            code.jump(Opcodes.GOTO, done);
            code.mark(stray);
            Local listed = code.getField(counter, "strayCount", int.class);
            code.setEntry(code.getField(counter, "strays", int[].class), listed, () -> code.load(bucket));
            code.increment(listed);
            code.putField(counter, "strayCount", listed);
            code.mark(done);
        }

        /** Two comparisons pass over all but new extremes and values that are not finite. */
        void summarise(Local value) {
            Label extreme = new Label();
            Label summed = new Label();
            Label done = new Label();
            for (Local[] ascending : new Local[][] {{low, value}, {value, high}}) {
                code.load(ascending);
                code.op(Opcodes.DCMPG);
                code.jump(Opcodes.IFGT, extreme);
            }
            code.jump(Opcodes.GOTO, summed);
            code.mark(extreme);
            code.load(value);
            code.call(Math.class, "abs", double.class);
            push(Double.POSITIVE_INFINITY);
            Instructions.compare(code, Op.LESS, Type.DOUBLE, false, done);
            widen("min", value, low, 0.0);
            widen("max", value, high, -0.0);
            code.mark(summed);
            code.load(sum, value);
            code.op(Opcodes.DADD);
            code.store(sum);
            code.mark(done);
        }

        /** Comparisons cannot tell the zeros apart, so a bound leaves both out while the other may still come. */
        private void widen(String extreme, Local value, Local bound, double innerZero) {
            code.load(code.getField(counter, extreme, double.class), value);
            code.call(Math.class, extreme, double.class, double.class);
            code.store(bound);
            code.putField(counter, extreme, bound);
            code.load(bound);
            Instructions.toBits(code, Type.DOUBLE);
            code.push(Type.LONG, Arithmetic.bits(innerZero));
            code.op(Opcodes.LCMP);
            code.unless(Opcodes.IFNE, () -> {
                push(Math.copySign(Double.MIN_VALUE, innerZero));
                code.store(bound);
            });
        }

        private void push(double constant) {
            code.push(Type.DOUBLE, Arithmetic.bits(constant));
        }
    }
}
