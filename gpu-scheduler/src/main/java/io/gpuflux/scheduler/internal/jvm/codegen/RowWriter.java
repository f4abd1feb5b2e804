package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/** Writes the computation of one row, in the form that javac would give it: conditions are jumps, not values. */
final class RowWriter {

    private final Assembler<?> code;
    private final List<Node> nodes;
    private final Placement placement;
    private final List<Local> arrays;
    private final Map<Integer, Local> computed;

    /** Starts a row, given the locals of its inputs and arguments by node, and those of the arrays that it looks up. */
    RowWriter(
            Assembler<?> code, List<Node> nodes, Placement placement, Map<Integer, Local> leaves, List<Local> arrays) {
        this.code = code;
        this.nodes = nodes;
        this.placement = placement;
        this.arrays = arrays;
        this.computed = new HashMap<>(leaves);
        enter(placement.row());
    }

    /** Must come before the first use of a gated root. */
    void enterGated() {
        enter(placement.gated());
    }

    /** Pushes a node's value. */
    void push(int id) {
        Node node = nodes.get(id);
        Local local = computed.get(id);
        if (local != null) {
            code.load(local);
        } else if (node instanceof Node.Constant constant) {
            code.push(constant.type(), constant.bits());
        } else if (node instanceof Node.Apply apply) {
            apply(id, apply);
        } else if (node instanceof Node.Lookup lookup) {
            code.load(arrays.get(lookup.table()));
            push(lookup.index());
            code.op(lookup.element().primitive(), Opcodes.IALOAD);
        } else {
            throw new IllegalStateException(node + " has no local");
        }
    }

    /** Writes a block that runs if a boolean node is true. */
    void when(int condition, Runnable block) {
        Label after = new Label();
        jump(condition, false, after);
        block.run();
        code.mark(after);
    }

    private void apply(int id, Node.Apply apply) {
        List<Integer> operands = apply.operands();
        if (apply.op().selects()) {
            choose(operands.get(0), () -> push(arm(id, 1)), () -> push(arm(id, 2)));
        } else if (isJump(apply)) {
            choose(id, () -> code.push(1), () -> code.push(0));
        } else {
            Type from = nodes.get(operands.get(0)).type();
            Type working = Instructions.workingType(apply.op(), from);
            for (int operand : operands) {
                push(operand);
                Instructions.convert(code, from, working);
            }
            Instructions.apply(code, apply.op(), working, apply.type(), operands.size());
            Instructions.convert(code, working, from);
        }
    }

    private void choose(int condition, Runnable ifTrue, Runnable ifFalse) {
        Label done = new Label();
        when(condition, () -> {
            ifTrue.run();
            code.jump(Opcodes.GOTO, done);
        });
        ifFalse.run();
        code.mark(done);
    }

    /** Jumps if a boolean node has the given outcome. */
    private void jump(int id, boolean outcome, Label target) {
        if (computed.containsKey(id) || !(nodes.get(id) instanceof Node.Apply apply) || !isJump(apply)) {
            push(id);
            code.jump(outcome ? Opcodes.IFNE : Opcodes.IFEQ, target);
            return;
        }
        int left = apply.operands().get(0);
        switch (apply.op()) {
            case NOT -> jump(left, !outcome, target);
            case SELECT, USUALLY ->
                choose(left, () -> jump(arm(id, 1), outcome, target), () -> jump(arm(id, 2), outcome, target));
            case AND, OR -> {
                boolean decisive = apply.op() == Op.OR;
                Label after = new Label();
                jump(left, decisive, decisive == outcome ? target : after);
                jump(arm(id, 1), outcome, target);
                code.mark(after);
            }
            default -> {
                push(left);
                push(apply.operands().get(1));
                Instructions.compare(code, apply.op(), nodes.get(left).type(), outcome, target);
            }
        }
    }

    /** Enters an operand's block, and returns the operand. */
    private int arm(int id, int operand) {
        enter(placement.arm(id, operand));
        return nodes.get(id).operands().get(operand);
    }

    private void enter(Placement.Block block) {
        for (int id : block.shared()) {
            push(id);
            computed.put(id, code.declare(Assembler.primitive(nodes.get(id).type())));
        }
    }

    private static boolean isJump(Node.Apply apply) {
        return apply.type() == Type.BOOLEAN && apply.op() != Op.XOR;
    }
}
