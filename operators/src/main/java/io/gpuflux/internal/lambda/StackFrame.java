package io.gpuflux.internal.lambda;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The local variables and operand stack of a method on one branch. A long or a double is one entry of the stack. */
final class StackFrame {
    final Value[] locals;
    final List<Value> stack = new ArrayList<>();
    Branch branch;

    StackFrame(int locals, Branch branch) {
        this.locals = new Value[locals];
        this.branch = branch;
        Arrays.fill(this.locals, Value.Opaque.MIXED);
    }

    StackFrame copy(Branch other) {
        StackFrame copy = new StackFrame(locals.length, other);
        System.arraycopy(locals, 0, copy.locals, 0, locals.length);
        copy.stack.addAll(stack);
        return copy;
    }

    void push(Value value) {
        stack.add(value);
    }

    void push(int node) {
        stack.add(new Value.Scalar(node));
    }

    Value pop() {
        return stack.remove(stack.size() - 1);
    }

    /** Removes the top entries, and returns them in the order in which they were pushed. */
    List<Value> pop(int count) {
        List<Value> top = stack.subList(stack.size() - count, stack.size());
        List<Value> popped = List.copyOf(top);
        top.clear();
        return popped;
    }

    /** Whether the last instruction threw for every row. */
    boolean hasThrown() {
        return !stack.isEmpty() && stack.get(stack.size() - 1) == Value.Opaque.THROWN;
    }

    int popNode() {
        return ((Value.Scalar) pop()).node();
    }
}
