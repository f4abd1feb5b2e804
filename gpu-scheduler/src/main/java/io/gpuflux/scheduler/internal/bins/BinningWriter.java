package io.gpuflux.scheduler.internal.bins;

import static io.gpuflux.scheduler.internal.expr.Op.ABS;
import static io.gpuflux.scheduler.internal.expr.Op.ADD;
import static io.gpuflux.scheduler.internal.expr.Op.AND;
import static io.gpuflux.scheduler.internal.expr.Op.EQUAL;
import static io.gpuflux.scheduler.internal.expr.Op.LESS;
import static io.gpuflux.scheduler.internal.expr.Op.LESS_OR_EQUAL;
import static io.gpuflux.scheduler.internal.expr.Op.OR;
import static io.gpuflux.scheduler.internal.expr.Op.REINTERPRET;
import static io.gpuflux.scheduler.internal.expr.Op.SHIFT_RIGHT;
import static io.gpuflux.scheduler.internal.expr.Op.SHIFT_RIGHT_UNSIGNED;
import static io.gpuflux.scheduler.internal.expr.Op.SUBTRACT;
import static io.gpuflux.scheduler.internal.expr.Op.USUALLY;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Type;

/** The steps that the expressions of all layouts share. Like {@link Nodes}, it deals in the positions of nodes. */
final class BinningWriter {
    /** The bits of a long that a double may have no room for. */
    private static final long LOW_BITS = 0x7FF;

    final Nodes nodes = new Nodes();
    final Type type;
    final int sample;

    BinningWriter(Type type) {
        this.type = type;
        this.sample = nodes.input(type, 0);
    }

    int argument(int value) {
        return nodes.argument(Type.INT, value);
    }

    int argument(double value) {
        return nodes.argument(Type.DOUBLE, Arithmetic.bits(value));
    }

    /** Returns the code of any sample: {@code shortcut} unless {@code unusual} is negative. Integers take no shortcut. */
    int withShortcut(int unusual, int shortcut, int finiteCode) {
        int code = withNonFinite(finiteCode);
        // One test of a long's sign is the cheapest condition in every form of loop.
        int usual = nodes.apply(LESS_OR_EQUAL, nodes.constant(0L), unusual);
        return type.isFloating() ? nodes.apply(USUALLY, usual, shortcut, nodes.cast(Type.LONG, code)) : code;
    }

    /** Returns the sign bit of a double or a long, as a long that is 0 or 1. */
    int signBit(int value) {
        int bits = nodes.type(value) == Type.LONG ? value : nodes.apply(REINTERPRET, value);
        return nodes.apply(SHIFT_RIGHT_UNSIGNED, bits, nodes.constant(63));
    }

    /**
     * Returns the sample as a double. A long that no double equals is rounded down or up, so that comparing it with an
     * edge stays exact: {@code edge <= x} after rounding down, and {@code edge < x} after rounding up.
     */
    int asDouble(boolean roundUp) {
        if (type != Type.LONG) {
            return nodes.cast(Type.DOUBLE, sample);
        }
        int high = nodes.cast(Type.DOUBLE, nodes.apply(AND, sample, nodes.constant(~LOW_BITS)));
        int low = nodes.cast(Type.DOUBLE, nodes.cast(Type.INT, nodes.apply(AND, sample, nodes.constant(LOW_BITS))));
        int nearest = nodes.apply(ADD, high, low);
        int lowKept = nodes.apply(SUBTRACT, nearest, high);
        int wrongWay = roundUp ? nodes.apply(LESS, lowKept, low) : nodes.apply(LESS, low, lowKept);
        int signum = nodes.apply(OR, nodes.apply(SHIFT_RIGHT, sample, nodes.constant(63)), nodes.constant(1L));
        int neighbour = nodes.apply(roundUp ? ADD : SUBTRACT, nodes.apply(REINTERPRET, nearest), signum);
        return nodes.select(wrongWay, nodes.apply(REINTERPRET, neighbour), nearest);
    }

    /** Returns the code of a half-open bin, given its index as an int from -1 (underflow) to {@code bins}. */
    int halfOpenCode(int index, int bins) {
        int code = nodes.apply(ADD, index, nodes.constant(Binning.FIRST_BUCKET));
        code = nodes.select(nodes.apply(LESS, index, argument(bins)), code, nodes.constant(Binning.OVERFLOW));
        return nodes.select(nodes.apply(LESS, index, nodes.constant(0)), nodes.constant(Binning.UNDERFLOW), code);
    }

    /** Returns the code of any sample, given that of a finite one. */
    int withNonFinite(int finiteCode) {
        int code = finiteCode;
        if (type.isFloating()) {
            int x = nodes.cast(Type.DOUBLE, sample);
            int infinity = nodes.apply(ADD, signBit(x), nodes.constant((long) Binning.POSITIVE_INFINITY));
            int special = nodes.select(nodes.apply(EQUAL, x, x), infinity, nodes.constant((long) Binning.NAN));
            int finite = nodes.apply(LESS, nodes.apply(ABS, x), nodes.constant(Double.POSITIVE_INFINITY));
            code = nodes.select(finite, code, nodes.cast(nodes.type(code), special));
        }
        return code;
    }
}
