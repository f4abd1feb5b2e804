package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.ScanState;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a plan's stages one after another, as unfused operators would, to see what Java throws first. It is slow. */
final class Replay {
    /** Java's exception, and the position among the plan's stages of the one that threw it. */
    record Thrown(int stage, RuntimeException exception) {}

    private final Plan plan;
    private final Iterator<Object> fields;
    private final int firstPosition;
    private BitSet dropped = new BitSet();
    private long[][] columns;
    private Type type;

    private Replay(Plan plan, ScanState state, Object[] arrays, int from, int to) {
        this.plan = plan;
        this.fields = state.fields().iterator();
        this.firstPosition = from;
        this.type = plan.inputs().get(0).type();
        this.columns = new long[arrays.length][to - from];
        for (int column = 0; column < arrays.length; column++) {
            for (int row = from; row < to; row++) {
                columns[column][row - from] = plan.inputs().get(column).get(arrays[column], row);
            }
        }
    }

    /** Replays some rows of an array for each column. Before a matrix they must be all the rows. */
    static @Nullable Thrown firstThrown(Plan plan, ScanState state, Object[] arrays, int from, int to) {
        return new Replay(plan, state, arrays, from, to).run();
    }

    private @Nullable Thrown run() {
        for (int index = 0; index < plan.stages().size(); index++) {
            RuntimeException exception = run(plan.stages().get(index));
            if (exception != null) {
                return new Thrown(index, exception);
            }
        }
        return null;
    }

    private @Nullable RuntimeException run(Stage stage) {
        if (stage instanceof Stage.Map map) {
            return apply(map.function(), false);
        } else if (stage instanceof Stage.Filter filter) {
            return apply(filter.predicate(), true);
        } else if (stage instanceof Stage.Scan scan) {
            return step(scan);
        } else if (stage instanceof Stage.Branch branch) {
            return runAside(branch.stages());
        } else if (stage instanceof Stage.Spmv spmv) {
            multiply(spmv.matrix());
        }
        return null;
    }

    private @Nullable RuntimeException runAside(List<Stage> stages) {
        long[][] columnsBefore = columns;
        BitSet droppedBefore = dropped;
        Type typeBefore = type;
        dropped = (BitSet) dropped.clone();
        RuntimeException exception = null;
        for (int index = 0; index < stages.size() && exception == null; index++) {
            exception = run(stages.get(index));
        }
        columns = columnsBefore;
        dropped = droppedBefore;
        type = typeBefore;
        return exception;
    }

    private @Nullable RuntimeException apply(Expression function, boolean filters) {
        Interpreter interpreter = new Interpreter(function.nodes(), function.captures());
        long[] arguments = new long[columns.length];
        long[] values = new long[filters ? 0 : columns[0].length];
        for (int row = dropped.nextClearBit(0); row < columns[0].length; row = dropped.nextClearBit(row + 1)) {
            for (int column = 0; column < arguments.length; column++) {
                arguments[column] = columns[column][row];
            }
            interpreter.run(firstPosition + row, arguments);
            try {
                interpreter.verify(function.checks());
            } catch (RuntimeException javas) {
                return javas;
            }
            long value = interpreter.value(function.result());
            if (filters) {
                dropped.set(row, value == 0);
            } else {
                values[row] = value;
            }
        }
        if (!filters) {
            columns = new long[][] {values};
            type = function.type();
        }
        return null;
    }

    private @Nullable RuntimeException step(Stage.Scan scan) {
        Map<Integer, Object> state = new HashMap<>();
        scan.carried().forEach(field -> state.put(field, fields.next()));
        Interpreter step = new Interpreter(scan.step().nodes(), scan.step().captures());
        Interpreter output =
                new Interpreter(scan.output().nodes(), scan.output().captures());
        long[] arguments = new long[scan.initial().size() + 1];
        long[] values = new long[columns[0].length];
        for (int row = 0; row < values.length; row++) {
            int channel = firstPosition + row;
            state.forEach((field, array) ->
                    arguments[field] = Element.of(scan.type(field)).get(array, channel));
            arguments[arguments.length - 1] = columns[0][row];
            step.run(channel, arguments);
            output.run(
                    channel,
                    scan.step().results().stream().mapToLong(step::value).toArray());
            try {
                step.verify(scan.step().checks());
                output.verify(scan.output().checks());
            } catch (RuntimeException javas) {
                return javas;
            }
            values[row] = output.value(scan.output().result());
        }
        columns = new long[][] {values};
        return null;
    }

    private void multiply(Csr matrix) {
        long[] product = new long[matrix.rows()];
        for (int row = 0; row < product.length; row++) {
            double sum = 0;
            for (int entry = matrix.rowOffsets()[row]; entry < matrix.rowOffsets()[row + 1]; entry++) {
                double x = Arithmetic.real(type, columns[0][matrix.columnIndexes()[entry]]);
                sum = round(sum + round(round(matrix.values()[entry]) * x));
            }
            product[row] = type == Type.FLOAT ? Arithmetic.bits((float) sum) : Arithmetic.bits(sum);
        }
        columns = new long[][] {product};
    }

    private double round(double value) {
        return type == Type.FLOAT ? (float) value : value;
    }
}
