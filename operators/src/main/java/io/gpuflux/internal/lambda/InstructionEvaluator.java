package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Evaluates a method's instructions on symbolic values, except those that jump, return or throw. */
final class InstructionEvaluator {
    private static final String COVERAGE_PREFIX = "$jacoco";
    /** The descriptors of what the array loads give, in the order of their opcodes. */
    private static final String ENTRIES = "IJFDLBCS";
    /** The descriptors of the entries that {@code newarray} makes, in the order of its operand. */
    private static final String NEW_ARRAYS = "ZCFDBSIJ";

    private final Translation translation;
    private final Nodes nodes;
    private final SymbolicHeap heap;
    private final PrimitiveOperators operators;
    private final Class<?> owner;
    private final JdkIntrinsics.@Nullable Call jdkCall;

    InstructionEvaluator(Translation translation, Class<?> owner, JdkIntrinsics.@Nullable Call jdkCall) {
        this.translation = translation;
        this.nodes = translation.nodes;
        this.heap = translation.heap;
        this.operators = new PrimitiveOperators(translation);
        this.owner = owner;
        this.jdkCall = jdkCall;
    }

    void execute(AbstractInsnNode instruction, StackFrame frame) {
        int opcode = instruction.getOpcode();
        if (opcode <= Opcodes.NOP) {
            return;
        }
        if (opcode <= Opcodes.LDC) {
            frame.push(constant(instruction));
        } else if (instruction instanceof VarInsnNode variable) {
            if (opcode <= Opcodes.ALOAD) {
                frame.push(frame.locals[variable.var]);
            } else {
                frame.locals[variable.var] = frame.pop();
            }
        } else if (instruction instanceof IincInsnNode increment) {
            int old = ((Value.Scalar) frame.locals[increment.var]).node();
            frame.locals[increment.var] = new Value.Scalar(nodes.apply(Op.ADD, old, nodes.constant(increment.incr)));
        } else if (opcode <= Opcodes.SALOAD) {
            int index = frame.popNode();
            String entry = String.valueOf(ENTRIES.charAt(opcode - Opcodes.IALOAD));
            frame.push(heap.using(frame.pop(), frame.branch, entry, (array, rows) -> heap.entry(array, index, rows)));
        } else if (opcode <= Opcodes.SASTORE) {
            Value value = frame.pop();
            int index = frame.popNode();
            write(
                    frame,
                    "an array that it did not make",
                    (array, rows) -> translation.locals.setEntry(array, index, value, rows));
        } else if (opcode <= Opcodes.SWAP) {
            shuffle(opcode, frame);
        } else if (opcode <= Opcodes.DCMPG) {
            frame.push(operators.apply(opcode, frame));
        } else if (instruction instanceof FieldInsnNode field) {
            access(field, frame);
        } else if (instruction instanceof MethodInsnNode call) {
            invoke(call, frame);
        } else {
            onObjects(instruction, frame);
        }
    }

    /** Pops the operands of a conditional jump, and returns the node that is true when it is taken. */
    int condition(int opcode, StackFrame frame) {
        if (opcode <= Opcodes.IF_ICMPLE) {
            return operators.condition(opcode, frame);
        }
        boolean withNull = opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL;
        Value right = frame.pop();
        Value result = withNull ? heap.isNull(right, frame.branch) : heap.same(frame.pop(), right, frame.branch);
        int holds = translation.logic.isTrue(((Value.Scalar) result).node());
        return opcode == Opcodes.IFNULL || opcode == Opcodes.IF_ACMPEQ ? holds : translation.logic.not(holds);
    }

    /** Whether this starts a {@code throw new}. What follows only builds a message. */
    boolean makesException(AbstractInsnNode instruction) {
        try {
            return instruction.getOpcode() == Opcodes.NEW && Throwable.class.isAssignableFrom(named(instruction));
        } catch (Refusal | LinkageError reportedWhenExecuted) {
            return false;
        }
    }

    /** Returns how many of the JVM's slots a value takes. */
    int size(Value value) {
        return value instanceof Value.Scalar scalar
                        && (nodes.type(scalar.node()) == Type.LONG || nodes.type(scalar.node()) == Type.DOUBLE)
                ? 2
                : 1;
    }

    private Value constant(AbstractInsnNode instruction) {
        int opcode = instruction.getOpcode();
        if (opcode == Opcodes.ACONST_NULL) {
            return heap.read(new Access.Literal(null), "L");
        } else if (instruction instanceof LdcInsnNode load) {
            return pooled(load.cst);
        } else if (instruction instanceof IntInsnNode push) {
            return new Value.Scalar(nodes.constant(push.operand));
        } else if (opcode <= Opcodes.ICONST_5) {
            return new Value.Scalar(nodes.constant(opcode - Opcodes.ICONST_0));
        } else if (opcode <= Opcodes.LCONST_1) {
            return new Value.Scalar(nodes.constant(Type.LONG, opcode - Opcodes.LCONST_0));
        } else if (opcode <= Opcodes.FCONST_2) {
            return new Value.Scalar(nodes.constant((float) (opcode - Opcodes.FCONST_0)));
        }
        return new Value.Scalar(nodes.constant((double) (opcode - Opcodes.DCONST_0)));
    }

    private Value pooled(Object constant) {
        Primitive primitive = Primitive.boxedBy(constant.getClass());
        if (primitive != null) {
            return new Value.Scalar(nodes.constant(primitive.type, Primitive.bits(constant)));
        } else if (constant instanceof String text) {
            return heap.read(new Access.Literal(text.intern()), "L");
        } else if (constant instanceof ConstantDynamic dynamic
                && dynamic.getName().startsWith(COVERAGE_PREFIX)) {
            return Value.Opaque.PROBES;
        }
        translation.report(new Refusal("uses the constant " + constant, "Compute with numbers only."));
        return translation.standIn(constant instanceof ConstantDynamic dynamic ? dynamic.getDescriptor() : "L");
    }

    private void shuffle(int opcode, StackFrame frame) {
        if (opcode <= Opcodes.POP2) {
            popSlots(opcode - Opcodes.POP + 1, frame);
            return;
        }
        // The six dups copy one or two slots to a place zero, one or two slots further down.
        boolean swap = opcode == Opcodes.SWAP;
        List<Value> top = popSlots(swap ? 1 : (opcode - Opcodes.DUP) / 3 + 1, frame);
        List<Value> below = popSlots(swap ? 1 : (opcode - Opcodes.DUP) % 3, frame);
        frame.stack.addAll(top);
        frame.stack.addAll(below);
        frame.stack.addAll(swap ? List.of() : top);
    }

    private List<Value> popSlots(int slots, StackFrame frame) {
        int count = 0;
        for (int taken = 0; taken < slots; count++) {
            taken += size(frame.stack.get(frame.stack.size() - 1 - count));
        }
        return frame.pop(count);
    }

    private void access(FieldInsnNode access, StackFrame frame) {
        int opcode = access.getOpcode();
        if (opcode == Opcodes.PUTFIELD) {
            Value value = frame.pop();
            write(
                    frame,
                    "the field " + access.name,
                    (record, rows) -> translation.locals.setField(record, field(access), value, rows));
        } else if (opcode == Opcodes.PUTSTATIC) {
            frame.pop();
            translation.report(Refusal.write("the field " + access.name));
        } else if (access.name.equals("$assertionsDisabled")) {
            // Assertions in the JDK count as off. A class's own setting never changes.
            frame.push(
                    jdkCall != null
                            ? new Value.Scalar(nodes.constant(1))
                            : translation.attempt("Z", () -> assertionsDisabled(field(access))));
        } else {
            Value object = opcode == Opcodes.GETFIELD ? frame.pop() : new Value.Reference(CapturedValues.LAMBDA);
            frame.push(heap.using(
                    object, frame.branch, access.desc, (holder, rows) -> heap.field(holder, field(access), rows)));
        }
    }

    private Value assertionsDisabled(Field flag) {
        Access read = new Access.Member(CapturedValues.LAMBDA, Members.open(flag, flag.getDeclaringClass()));
        return new Value.Scalar(
                nodes.constant(Type.INT, Primitive.bits(translation.captured.object(translation.captured.read(read)))));
    }

    private Field field(FieldInsnNode access) {
        return Members.field(Members.load(access.owner, owner), access.name);
    }

    /** Pops an object and writes to it, which is refused unless the lambda made it. */
    private void write(StackFrame frame, String what, BiConsumer<LocalObject, Branch> action) {
        heap.using(frame.pop(), frame.branch, "V", (target, rows) -> {
            if (target instanceof Value.Local local) {
                action.accept(local.object(), rows);
            } else if (target != Value.Opaque.PROBES) {
                throw Refusal.write(what);
            }
            return Value.Opaque.MIXED;
        });
    }

    private void invoke(MethodInsnNode call, StackFrame frame) {
        int opcode = call.getOpcode();
        List<Value> arguments =
                frame.pop(Members.parameters(call.desc).size() + (opcode == Opcodes.INVOKESTATIC ? 0 : 1));
        if (call.name.startsWith(COVERAGE_PREFIX)) {
            frame.push(Value.Opaque.PROBES);
        } else if (call.name.equals("<init>")) {
            // The JDK's superclasses of what a lambda may make do nothing. Any other object has been refused.
            if (arguments.get(0) instanceof Value.Local && !call.owner.startsWith("java/lang/")) {
                pushResult(
                        call.desc,
                        frame,
                        translation.attempt(
                                "V",
                                () -> translation.inliner.inline(
                                        Members.constructor(Members.load(call.owner, owner), call.desc),
                                        arguments,
                                        frame.branch,
                                        null)));
            }
        } else {
            pushResult(call.desc, frame, translation.attempt(Members.result(call.desc), () -> {
                Method method = Members.method(Members.load(call.owner, owner), call.name, call.desc);
                if (method.getReturnType() == void.class
                        && isForeign(method.getDeclaringClass())
                        && !ThrowPaths.isCheck(method)) {
                    // Following a call to a logger would list every problem within the logging library.
                    throw Remedies.sideEffect(method);
                }
                return opcode == Opcodes.INVOKESTATIC || opcode == Opcodes.INVOKESPECIAL
                        ? translation.inliner.direct(method, arguments, frame.branch, jdkCall)
                        : translation.inliner.virtual(method, arguments, frame.branch);
            }));
        }
    }

    private boolean isForeign(Class<?> type) {
        return !Objects.equals(type.getProtectionDomain(), owner.getProtectionDomain());
    }

    private static void pushResult(String descriptor, StackFrame frame, Value result) {
        if (!descriptor.endsWith(")V") || result == Value.Opaque.THROWN) {
            frame.push(result);
        }
    }

    private void onObjects(AbstractInsnNode instruction, StackFrame frame) {
        switch (instruction.getOpcode()) {
            case Opcodes.ARRAYLENGTH ->
                frame.push(heap.using(frame.pop(), frame.branch, "I", (array, rows) -> heap.length(array)));
            case Opcodes.CHECKCAST -> frame.push(heap.cast(frame.pop(), () -> named(instruction), frame.branch));
            case Opcodes.INSTANCEOF -> frame.push(heap.isInstance(frame.pop(), () -> named(instruction), frame.branch));
            case Opcodes.MONITORENTER -> {
                frame.pop();
                translation.report(Refusal.lock());
            }
            case Opcodes.MONITOREXIT -> frame.pop();
            case Opcodes.INVOKEDYNAMIC -> {
                InvokeDynamicInsnNode dynamic = (InvokeDynamicInsnNode) instruction;
                frame.pop(Members.parameters(dynamic.desc).size());
                Value result = switch (dynamic.bsm.getOwner()) {
                    case "java/lang/invoke/StringConcatFactory" -> new Value.Unmade(Remedies.string());
                    case "java/lang/invoke/LambdaMetafactory" -> new Value.Unmade(Remedies.lambda());
                    default -> {
                        translation.report(new Refusal(
                                "uses the dynamic call " + dynamic.name, "Use if, or a switch on an int or an enum."));
                        yield translation.standIn(Members.result(dynamic.desc));
                    }
                };
                pushResult(dynamic.desc, frame, result);
            }
            case Opcodes.NEW ->
                frame.push(
                        translation.attempt("L", () -> translation.locals.newRecord(named(instruction), frame.branch)));
            default -> {
                List<Integer> lengths =
                        frame.pop(instruction instanceof MultiANewArrayInsnNode array ? array.dims : 1).stream()
                                .map(length -> ((Value.Scalar) length).node())
                                .toList();
                frame.push(translation.attempt(
                        "L", () -> translation.locals.newArray(arrayType(instruction), lengths, frame.branch)));
            }
        }
    }

    private Class<?> arrayType(AbstractInsnNode allocation) {
        if (allocation instanceof IntInsnNode primitives) {
            return Members.load("[" + NEW_ARRAYS.charAt(primitives.operand - Opcodes.T_BOOLEAN), owner);
        }
        return allocation instanceof MultiANewArrayInsnNode array
                ? Members.load(array.desc, owner)
                : named(allocation).arrayType();
    }

    private Class<?> named(AbstractInsnNode instruction) {
        return Members.load(((TypeInsnNode) instruction).desc, owner);
    }
}
