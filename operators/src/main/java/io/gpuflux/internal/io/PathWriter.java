package io.gpuflux.internal.io;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemColumn.Kind;
import io.gpuflux.internal.lambda.ItemPath;
import io.gpuflux.scheduler.internal.support.HiddenClass;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Writes the code that reads one item. Each path is evaluated once, into a local variable that stays null or 0 where its
 * owner is null. The code names none of the user's classes, which may be private. It reaches their members through
 * constant method handles, which the JIT turns into plain loads and calls.
 */
final class PathWriter {
    /** The most bytecode that a step takes with pushing its value, or that a test of a value takes. */
    static final int STEP_BYTES = 48;

    private static final Type OBJECT = Type.getType(Object.class);

    /** Writes what stands around a call on the host. */
    interface Calls {
        Calls UNGUARDED = (call, invocation, absent) -> invocation.run();

        /** Pushes the result of the invocation, or jumps to a label. */
        void write(ItemPath.Call call, Runnable invocation, Label absent);
    }

    private final HiddenClass<?> into;
    private final MethodVisitor code;
    private final int item;
    private final Calls calls;
    private final Map<ItemPath, Integer> locals = new HashMap<>();

    /** Starts on the item in a local variable. */
    PathWriter(HiddenClass<?> into, int item, Calls calls) {
        this.into = into;
        this.code = into.code();
        this.item = item;
        this.calls = calls;
    }

    /** Pushes a column that follows from its paths alone, so not a {@link Kind#START} or a {@link Kind#THREW}. */
    void push(ItemColumn column) {
        ItemPath path = column.path();
        int value = local(path);
        int other = column.other() == null ? value : local(column.other());
        code.visitVarInsn(erased(path.type()).getOpcode(Opcodes.ILOAD), value);
        switch (column.kind()) {
            case IS_NULL -> zeroIf(Opcodes.IFNONNULL, () -> code.visitInsn(Opcodes.ICONST_1));
            case SAME -> {
                code.visitVarInsn(Opcodes.ALOAD, other);
                zeroIf(Opcodes.IF_ACMPNE, () -> code.visitInsn(Opcodes.ICONST_1));
            }
            case LENGTH -> zeroIf(Opcodes.IFNULL, () -> length(path, value));
            default -> {}
        }
    }

    /** Returns the variable that holds a path's value, and evaluates the path if this is its first use. */
    int local(ItemPath path) {
        if (!(path instanceof ItemPath.Step step)) {
            return item;
        }
        Integer known = locals.get(path);
        if (known != null) {
            return known;
        }
        int owner = local(step.owner());
        Type type = erased(path.type());
        int local = into.newLocal(type);
        locals.put(path, local);
        Label done = new Label();
        zero(type);
        code.visitVarInsn(type.getOpcode(Opcodes.ISTORE), local);
        code.visitVarInsn(Opcodes.ALOAD, owner);
        code.visitJumpInsn(Opcodes.IFNULL, done);
        try {
            step(step, owner, done);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The members of an item were made accessible", e);
        }
        code.visitVarInsn(type.getOpcode(Opcodes.ISTORE), local);
        code.visitLabel(done);
        return local;
    }

    /** Pushes a step's value, or jumps to a label if it has none. */
    private void step(ItemPath.Step step, int owner, Label absent) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        if (step instanceof ItemPath.Member member) {
            invoke(lookup.unreflectGetter(member.field()), owner);
        } else if (step instanceof ItemPath.Call call) {
            MethodHandle method = lookup.unreflect(call.method());
            calls.write(call, () -> invoke(method, owner), absent);
        } else if (step instanceof ItemPath.Entry entry) {
            length(entry.owner(), owner);
            code.visitLdcInsn(entry.index());
            code.visitJumpInsn(Opcodes.IF_ICMPLE, absent);
            array(entry.owner(), owner);
            code.visitLdcInsn(entry.index());
            code.visitInsn(erased(entry.type()).getOpcode(Opcodes.IALOAD));
        } else {
            MethodType test = MethodType.methodType(boolean.class, Object.class);
            invoke(lookup.bind(step.type(), "isInstance", test), owner);
            code.visitJumpInsn(Opcodes.IFEQ, absent);
            code.visitVarInsn(Opcodes.ALOAD, owner);
        }
    }

    /** Pushes 0 if a jump is taken, and otherwise what some other code pushes. */
    private void zeroIf(int jump, Runnable otherwise) {
        Label zero = new Label();
        Label done = new Label();
        code.visitJumpInsn(jump, zero);
        otherwise.run();
        code.visitJumpInsn(Opcodes.GOTO, done);
        code.visitLabel(zero);
        code.visitInsn(Opcodes.ICONST_0);
        code.visitLabel(done);
    }

    private void invoke(MethodHandle handle, int argument) {
        MethodHandle erased = handle.asType(handle.type().erase());
        into.push(erased);
        code.visitVarInsn(Opcodes.ALOAD, argument);
        String descriptor = erased.type().toMethodDescriptorString();
        code.visitMethodInsn(
                Opcodes.INVOKEVIRTUAL, Type.getInternalName(MethodHandle.class), "invokeExact", descriptor, false);
    }

    private void array(ItemPath path, int local) {
        code.visitVarInsn(Opcodes.ALOAD, local);
        code.visitTypeInsn(
                Opcodes.CHECKCAST, "[" + erased(path.type().getComponentType()).getDescriptor());
    }

    private void length(ItemPath path, int local) {
        array(path, local);
        code.visitInsn(Opcodes.ARRAYLENGTH);
    }

    private void zero(Type type) {
        code.visitInsn(
                switch (type.getSort()) {
                    case Type.OBJECT -> Opcodes.ACONST_NULL;
                    case Type.LONG -> Opcodes.LCONST_0;
                    case Type.FLOAT -> Opcodes.FCONST_0;
                    case Type.DOUBLE -> Opcodes.DCONST_0;
                    default -> Opcodes.ICONST_0;
                });
    }

    private static Type erased(Class<?> type) {
        return type.isPrimitive() ? Type.getType(type) : OBJECT;
    }
}
