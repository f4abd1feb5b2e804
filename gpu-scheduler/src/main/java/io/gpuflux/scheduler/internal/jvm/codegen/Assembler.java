package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.support.HiddenClass;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Writes the one method of a {@link HiddenClass} of this package. */
final class Assembler<T> {
    /** HotSpot only ever interprets a method that is longer. */
    private static final int LONGEST_COMPILED_METHOD = 8000;

    /** To compute frames, ASM takes some bytes for each slot in each basic block, and it gives up at 10 MiB. */
    private static final long MOST_FRAME_SLOTS = 500_000;

    record Local(int slot, Class<?> type) {}

    final HiddenClass<T> into;

    private final MethodVisitor code;
    private final List<Local> parameters = new ArrayList<>();
    private int basicBlocks = 1;

    Assembler(Class<T> contract) {
        this(new HiddenClass<>(contract, true));
    }

    private Assembler(HiddenClass<T> into) {
        this.into = into;
        code = into.code();
        int slot = 1;
        for (Class<?> type : into.method().getParameterTypes()) {
            parameters.add(new Local(slot, type));
            slot += asm(type).getSize();
        }
    }

    /** Returns an assembler that takes a method of any size, only to say whether it is {@link #compilable}. */
    static <T> Assembler<T> measuring(Class<T> contract) {
        return new Assembler<>(new HiddenClass<>(contract, false));
    }

    /** Returns the class that holds a type on the operand stack. */
    static Class<?> primitive(Type type) {
        return Element.of(type == Type.BOOLEAN ? Type.INT : type).primitive();
    }

    Local parameter(int index) {
        return parameters.get(index);
    }

    /** Moves the top of the stack into a new local. */
    Local declare(Class<?> type) {
        Local local = allocate(type);
        store(local);
        return local;
    }

    /** Moves the object on top of the stack into a new local, as an array. */
    Local declareArray(Element element) {
        cast(element.primitive().arrayType());
        return declare(element.primitive().arrayType());
    }

    void load(Local... locals) {
        for (Local local : locals) {
            code.visitVarInsn(asm(local.type).getOpcode(Opcodes.ILOAD), local.slot);
        }
    }

    void store(Local local) {
        code.visitVarInsn(asm(local.type).getOpcode(Opcodes.ISTORE), local.slot);
    }

    void increment(Local local) {
        code.visitIincInsn(local.slot, 1);
    }

    /** Pushes an entry of an array. */
    void entry(Local array, Local index) {
        load(array, index);
        op(array.type.componentType(), Opcodes.IALOAD);
    }

    void entry(Local array, int index) {
        load(array);
        push(index);
        op(array.type.componentType(), Opcodes.IALOAD);
    }

    /** Stores what {@code value} pushes in an array. */
    void setEntry(Local array, Local index, Runnable value) {
        load(array, index);
        value.run();
        op(array.type.componentType(), Opcodes.IASTORE);
    }

    void push(int value) {
        if (value >= -1 && value <= 5) {
            code.visitInsn(Opcodes.ICONST_0 + value);
        } else if (value == (short) value) {
            code.visitIntInsn(Opcodes.SIPUSH, value);
        } else {
            code.visitLdcInsn(value);
        }
    }

    void push(Type type, long bits) {
        switch (type) {
            case BOOLEAN, INT -> push((int) bits);
            case LONG -> code.visitLdcInsn(bits);
            case FLOAT -> code.visitLdcInsn(Float.intBitsToFloat((int) bits));
            case DOUBLE -> code.visitLdcInsn(Double.longBitsToDouble(bits));
        }
    }

    void op(int opcode) {
        code.visitInsn(opcode);
    }

    /** Writes a type's form of an instruction, which is given in its form for ints. */
    void op(Class<?> type, int intOpcode) {
        code.visitInsn(asm(type).getOpcode(intOpcode));
    }

    void cast(Class<?> type) {
        code.visitTypeInsn(Opcodes.CHECKCAST, name(type));
    }

    void call(Class<?> owner, String name, Class<?>... parameterTypes) {
        try {
            Method method = owner.getDeclaredMethod(name, parameterTypes);
            int onInstance = owner.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
            int opcode = Modifier.isStatic(method.getModifiers()) ? Opcodes.INVOKESTATIC : onInstance;
            code.visitMethodInsn(opcode, name(owner), name, descriptor(method), owner.isInterface());
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Copies a field into a new local. */
    Local getField(Local owner, String name, Class<?> type) {
        load(owner);
        code.visitFieldInsn(Opcodes.GETFIELD, name(owner.type), name, type.descriptorString());
        return declare(type);
    }

    void putField(Local owner, String name, Local value) {
        load(owner, value);
        code.visitFieldInsn(Opcodes.PUTFIELD, name(owner.type), name, value.type.descriptorString());
    }

    void getStatic(Class<?> owner, String name) {
        try {
            code.visitFieldInsn(
                    Opcodes.GETSTATIC,
                    name(owner),
                    name,
                    owner.getField(name).getType().descriptorString());
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException(e);
        }
    }

    void jump(int opcode, Label target) {
        code.visitJumpInsn(opcode, target);
        basicBlocks++;
    }

    void mark(Label label) {
        code.visitLabel(label);
        basicBlocks++;
    }

    /** Writes a block that is skipped if the jump instruction, on what is on the stack, is taken. */
    void unless(int jumpOpcode, Runnable block) {
        Label after = new Label();
        jump(jumpOpcode, after);
        block.run();
        mark(after);
    }

    /** Writes {@code for (; index < end; index++) body}. */
    void loop(Local index, Local end, Runnable body) {
        loop(index, end, 1, body);
    }

    void loop(Local index, Local end, int stride, Runnable body) {
        Label head = new Label();
        mark(head);
        load(index, end);
        unless(Opcodes.IF_ICMPGE, () -> {
            body.run();
            code.visitIincInsn(index.slot, stride);
            jump(Opcodes.GOTO, head);
        });
    }

    /** Whether ASM can write the method, and HotSpot will compile it, if it ends so many bytes from here. */
    boolean compilable(int moreBytes) {
        Label end = new Label();
        mark(end);
        return end.getOffset() + moreBytes < LONGEST_COMPILED_METHOD
                && (long) basicBlocks * into.slots() <= MOST_FRAME_SLOTS;
    }

    /** Ends the method, and returns an instance of its class. */
    T define() {
        return into.define(MethodHandles.lookup());
    }

    Local allocate(Class<?> type) {
        return new Local(into.newLocal(asm(type)), type);
    }

    private static org.objectweb.asm.Type asm(Class<?> type) {
        return org.objectweb.asm.Type.getType(type);
    }

    private static String name(Class<?> type) {
        return asm(type).getInternalName();
    }

    private static String descriptor(Method method) {
        return org.objectweb.asm.Type.getMethodDescriptor(method);
    }
}
