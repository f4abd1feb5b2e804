package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * Writes the part of a scalar loop that counts each row into {@link Counters}. It calls nothing but intrinsics: with a
 * real call in the loop, however rare, HotSpot keeps the loop's state on the stack, and takes twice as long.
 */
final class CountWriter {
    private final Assembler<?> code;
    private final Local counters;
    private final Local counts;
    private final Local first;
    private final Local sum;

    private final Local low;
    private final Local high;

    /** Writes what comes before the first row. */
    CountWriter(Assembler<?> code, Local counters) {
        this.code = code;
        this.counters = counters;
        counts = code.getField(counters, "counts", int[].class);
        first = code.getField(counters, "first", int.class);
        sum = code.getField(counters, "sum", double.class);

        low = code.getField(counters, "low", double.class);
        high = code.getField(counters, "high", double.class);
    }

    /** Counts the code, an int, that is on the stack. */
    void count() {
        Local bucket = code.declare(int.class);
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
        Local listed = code.getField(counters, "strayCount", int.class);
        code.setEntry(code.getField(counters, "strays", int[].class), listed, () -> code.load(bucket));
        code.increment(listed);
        code.putField(counters, "strayCount", listed);
        code.mark(done);
    }

    /** Sums the sample on the stack. Two comparisons pass over all but new extremes and samples that are not finite. */
    void summarise() {
        Local sample = code.declare(double.class);
        Label extreme = new Label();
        Label summed = new Label();
        Label done = new Label();
        code.load(low, sample);
        Instructions.compare(code, Op.LESS_OR_EQUAL, Type.DOUBLE, false, extreme);
        code.load(sample, high);
        Instructions.compare(code, Op.LESS_OR_EQUAL, Type.DOUBLE, true, summed);
        code.mark(extreme);
        // Only a finite number less itself is 0. C2 would share an absolute value with binning, and take it in every
        // row.
        code.load(sample, sample);
        code.op(Opcodes.DSUB);
        push(0);
        Instructions.compare(code, Op.EQUAL, Type.DOUBLE, false, done);
        widen("min", sample, low, 0.0);
        widen("max", sample, high, -0.0);
        code.mark(summed);
        code.load(sum, sample);
        code.op(Opcodes.DADD);

        code.store(sum);
        code.mark(done);
    }

    /** Writes what comes after the last row. */
    void close() {
        code.putField(counters, "sum", sum);

        code.putField(counters, "low", low);
        code.putField(counters, "high", high);
    }

    /** Comparisons cannot tell the zeros apart, so a bound leaves both out while the other may still come. */
    private void widen(String extreme, Local sample, Local bound, double innerZero) {
        code.load(code.getField(counters, extreme, double.class), sample);
        code.call(Math.class, extreme, double.class, double.class);
        code.store(bound);
        code.putField(counters, extreme, bound);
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
