package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Type;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Writes the one method of an interface of this package, and loads it as a hidden class, which is unloaded once its
 * instance is unreachable.
 */
final class Assembler<T> {
    /** HotSpot only ever interprets a method that is longer. */
    private static final int LONGEST_COMPILED_METHOD = 8000;

    /** To compute frames, ASM takes some bytes for each slot in each basic block, and it gives up at 10 MiB. */
    private static final long MOST_FRAME_SLOTS = 500_000;

    private static final String OBJECT = name(Object.class);

    record Local(int slot, Class<?> type) {}

    private final Class<T> contract;
    private final ClassWriter writer;
    private final MethodVisitor code;
    private final List<Local> parameters = new ArrayList<>();
    private int nextSlot = 1;
    private int basicBlocks = 1;

    Assembler(Class<T> contract) {
        this(contract, new ClassWriter(ClassWriter.COMPUTE_FRAMES));
    }

    private Assembler(Class<T> contract, ClassWriter writer) {
        this.contract = contract;
        this.writer = writer;
        String[] interfaces = {name(contract)};
        writer.visit(Opcodes.V17, Opcodes.ACC_FINAL, name(contract) + "$Generated", null, OBJECT, interfaces);
        MethodVisitor constructor = writer.visitMethod(0, "<init>", "()V", null, null);
        constructor.visitVarInsn(Opcodes.ALOAD, 0);
        constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        constructor.visitInsn(Opcodes.RETURN);
        constructor.visitMaxs(0, 0);
        Method method = contract.getMethods()[0];
        code = writer.visitMethod(Opcodes.ACC_PUBLIC, method.getName(), descriptor(method), null, null);
        for (Class<?> type : method.getParameterTypes()) {
            parameters.add(allocate(type));
        }
    }

    /** Returns an assembler that takes a method of any size, only to say whether it is {@link #compilable}. */
    static <T> Assembler<T> measuring(Class<T> contract) {
        return new Assembler<>(contract, new ClassWriter(0));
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

    /** Whether ASM can write the method, and HotSpot will compile it, if it ends here. */
    boolean compilable() {
        Label end = new Label();
        mark(end);
        return end.getOffset() < LONGEST_COMPILED_METHOD && (long) basicBlocks * nextSlot <= MOST_FRAME_SLOTS;
    }

    /** Ends the method, and returns an instance of its class. */
    T define() {
        code.visitInsn(Opcodes.RETURN);
        code.visitMaxs(0, 0);
        try {
            Class<?> hidden = MethodHandles.lookup()
                    .defineHiddenClass(writer.toByteArray(), true)
                    .lookupClass();
            return contract.cast(hidden.getDeclaredConstructor().newInstance());
        } catch (ReflectiveOperationException | VerifyError e) {
            throw new IllegalStateException("Could not load a generated " + contract.getSimpleName(), e);
        }
    }

    Local allocate(Class<?> type) {
        Local local = new Local(nextSlot, type);
        nextSlot += asm(type).getSize();
        return local;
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
