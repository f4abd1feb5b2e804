package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One function in one type, expanded, and run by the interpreter. It is for one thread. */
final class Call {
    final Op op;
    final Type type;
    final Expression code;
    final Interpreter interpreter;

    Call(Op op, Type type) {
        this.op = op;
        this.type = type;
        Nodes nodes = new Nodes();
        int a = nodes.input(type, 0);
        int result = isBinary() ? nodes.apply(op, a, nodes.input(type, 1)) : nodes.apply(op, a);
        this.code = PortableMath.expand(nodes.build(result, List.of()));
        this.interpreter = new Interpreter(code.nodes(), code.captures());
    }

    static Stream<Call> all() {
        return Arrays.stream(Op.values())
                .filter(Op::isTranscendental)
                .flatMap(op -> Stream.of(new Call(op, Type.DOUBLE), new Call(op, Type.FLOAT)));
    }

    boolean isBinary() {
        return op == Op.POW || op == Op.ATAN2 || op == Op.HYPOT;
    }

    double rounded(double x) {
        return type == Type.FLOAT ? (float) x : x;
    }

    double apply(double a, double b) {
        interpreter.run(0, bits(a), bits(b));
        return Arithmetic.real(type, interpreter.value(code.result()));
    }

    double inJava(double a, double b) {
        return rounded(inJavasDoubles(rounded(a), rounded(b)));
    }

    double inJavasDoubles(double a, double b) {
        return Double.longBitsToDouble(MathLibrary.JAVA.fold(op, Arithmetic.bits(a), Arithmetic.bits(b)));
    }

    private long bits(double x) {
        return type == Type.FLOAT ? Arithmetic.bits((float) x) : Arithmetic.bits(x);
    }

    @Override
    public String toString() {
        return op + " of " + type.keyword();
    }
}
