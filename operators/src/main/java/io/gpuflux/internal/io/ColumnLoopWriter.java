package io.gpuflux.internal.io;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemColumn.Kind;
import io.gpuflux.internal.lambda.ItemPath;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Writes the loop that reads some columns, as a hidden class. Each path is evaluated once for an item, into a local
 * variable that stays null or 0 where its owner is null. The class names none of the user's classes, which may be private.
 * It reaches their members through constant method handles, which the JIT turns into plain loads and calls.
 */
final class ColumnLoopWriter {
    private static final String NAME = Type.getInternalName(ColumnLoopWriter.class) + "$Loop";
    private static final String LOAD = Type.getInternalName(ItemLoad.class);
    private static final Type OBJECT = Type.getType(Object.class);
    private static final Type HANDLE = Type.getType(MethodHandle.class);

    // The slots of the parameters. The loop counts in the one that says where it starts.
    private static final int ITEMS = 1;
    private static final int ROW = 2;
    private static final int END = 3;
    private static final int COLUMNS = 4;
    private static final int ITEM_LOAD = 5;

    private final List<ItemColumn> columns;
    private final ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    private final MethodVisitor code;
    private final List<MethodHandle> handles = new ArrayList<>();
    private final Map<ItemPath, Integer> locals = new HashMap<>();
    private int nextLocal = ITEM_LOAD + 1;

    private ColumnLoopWriter(List<ItemColumn> columns) {
        this.columns = columns;
        file.visit(Opcodes.V17, Opcodes.ACC_FINAL, NAME, null, OBJECT.getInternalName(), new String[] {
            Type.getInternalName(ItemReader.ColumnLoop.class)
        });
        String descriptor = Type.getMethodDescriptor(ItemReader.ColumnLoop.class.getMethods()[0]);
        code = file.visitMethod(Opcodes.ACC_PUBLIC, "read", descriptor, null, null);
    }

    /** Returns the loop for a range of the columns. */
    static ItemReader.ColumnLoop write(List<ItemColumn> columns, int first, int end) {
        try {
            ColumnLoopWriter writer = new ColumnLoopWriter(columns);
            writer.loop(first, end);
            return writer.define();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The members of an item were made accessible", e);
        }
    }

    private void loop(int first, int end) throws ReflectiveOperationException {
        int firstArray = nextLocal;
        for (int column = first; column < end; column++) {
            code.visitVarInsn(Opcodes.ALOAD, COLUMNS);
            code.visitLdcInsn(column);
            code.visitInsn(Opcodes.AALOAD);
            code.visitTypeInsn(Opcodes.CHECKCAST, "[" + stored(column).getDescriptor());
            code.visitVarInsn(Opcodes.ASTORE, nextLocal++);
        }
        Label next = new Label();
        Label done = new Label();
        code.visitLabel(next);
        code.visitVarInsn(Opcodes.ILOAD, ROW);
        code.visitVarInsn(Opcodes.ILOAD, END);
        code.visitJumpInsn(Opcodes.IF_ICMPGE, done);
        for (int column = first; column < end; column++) {
            column(column, firstArray + column - first);
        }
        code.visitIincInsn(ROW, 1);
        code.visitJumpInsn(Opcodes.GOTO, next);
        code.visitLabel(done);
        end(code);
    }

    private void column(int number, int array) throws ReflectiveOperationException {
        ItemColumn column = columns.get(number);
        ItemPath path = column.path();
        int value = local(path);
        if (column.kind() == Kind.START) {
            code.visitVarInsn(Opcodes.ALOAD, ITEM_LOAD);
            code.visitVarInsn(Opcodes.ALOAD, value);
            code.visitLdcInsn(number);
            code.visitLdcInsn(indexOf(Kind.LENGTH, path));
            callLoad("append", "(Ljava/lang/Object;III)V");
            return;
        } else if (column.kind() == Kind.THREW || (column.kind() == Kind.LENGTH && indexOf(Kind.START, path) >= 0)) {
            // The load writes these itself.
            return;
        }
        int other = column.other() == null ? value : local(column.other());
        code.visitVarInsn(Opcodes.ALOAD, array);
        code.visitVarInsn(Opcodes.ILOAD, ROW);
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
        code.visitInsn(stored(number).getOpcode(Opcodes.IASTORE));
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

    /** Returns the variable that holds a path's value, and evaluates the path if this is its first use. */
    private int local(ItemPath path) throws ReflectiveOperationException {
        Integer known = locals.get(path);
        if (known != null) {
            return known;
        }
        Type type = erased(path.type());
        int local = nextLocal;
        nextLocal += type.getSize();
        locals.put(path, local);
        if (path instanceof ItemPath.Step step) {
            int owner = local(step.owner());
            Label done = new Label();
            zero(type);
            code.visitVarInsn(type.getOpcode(Opcodes.ISTORE), local);
            code.visitVarInsn(Opcodes.ALOAD, owner);
            code.visitJumpInsn(Opcodes.IFNULL, done);
            step(step, owner, done);
            code.visitVarInsn(type.getOpcode(Opcodes.ISTORE), local);
            code.visitLabel(done);
        } else {
            code.visitVarInsn(Opcodes.ALOAD, ITEMS);
            code.visitVarInsn(Opcodes.ILOAD, ROW);
            code.visitInsn(Opcodes.AALOAD);
            code.visitVarInsn(Opcodes.ASTORE, local);
        }
        return local;
    }

    /** Pushes a step's value, or jumps to a label if it has none. */
    private void step(ItemPath.Step step, int owner, Label absent) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        if (step instanceof ItemPath.Member member) {
            invoke(lookup.unreflectGetter(member.field()), owner);
        } else if (step instanceof ItemPath.Call call) {
            call(lookup.unreflect(call.method()), indexOf(Kind.THREW, call), owner, absent);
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

    /** Makes a call. If a column says whether it threw, the load is asked first, and is given what it throws. */
    private void call(MethodHandle method, int threw, int owner, Label absent) {
        if (threw < 0) {
            invoke(method, owner);
            return;
        }
        Label start = new Label();
        Label handler = new Label();
        Label returned = new Label();
        code.visitTryCatchBlock(start, handler, handler, "java/lang/Throwable");
        code.visitVarInsn(Opcodes.ALOAD, ITEM_LOAD);
        code.visitLdcInsn(threw);
        callLoad("allows", "(II)Z");
        code.visitJumpInsn(Opcodes.IFEQ, absent);
        code.visitLabel(start);
        invoke(method, owner);
        code.visitJumpInsn(Opcodes.GOTO, returned);
        code.visitLabel(handler);
        code.visitVarInsn(Opcodes.ALOAD, ITEM_LOAD);
        code.visitInsn(Opcodes.SWAP);
        code.visitLdcInsn(threw);
        callLoad("threw", "(Ljava/lang/Throwable;II)V");
        code.visitJumpInsn(Opcodes.GOTO, absent);
        code.visitLabel(returned);
    }

    /** Calls a method of the load, whose last argument is the row. */
    private void callLoad(String name, String descriptor) {
        code.visitVarInsn(Opcodes.ILOAD, ROW);
        code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, LOAD, name, descriptor, false);
    }

    private void invoke(MethodHandle handle, int argument) {
        MethodHandle erased = handle.asType(handle.type().erase());
        code.visitFieldInsn(Opcodes.GETSTATIC, NAME, "handle" + handles.size(), HANDLE.getDescriptor());
        handles.add(erased);
        code.visitVarInsn(Opcodes.ALOAD, argument);
        String descriptor = erased.type().toMethodDescriptorString();
        code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, HANDLE.getInternalName(), "invokeExact", descriptor, false);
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

    /** The handles are static fields and not dynamic constants: Java 17 compiles no method with an unresolved one. */
    private ItemReader.ColumnLoop define() throws ReflectiveOperationException {
        Handle classDataAt = new Handle(
                Opcodes.H_INVOKESTATIC,
                Type.getInternalName(MethodHandles.class),
                "classDataAt",
                MethodType.methodType(Object.class, MethodHandles.Lookup.class, String.class, Class.class, int.class)
                        .toMethodDescriptorString(),
                false);
        MethodVisitor statics = file.visitMethod(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null);
        for (int i = 0; i < handles.size(); i++) {
            file.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_FINAL, "handle" + i, HANDLE.getDescriptor(), null, null);
            statics.visitLdcInsn(new ConstantDynamic("_", HANDLE.getDescriptor(), classDataAt, i));
            statics.visitFieldInsn(Opcodes.PUTSTATIC, NAME, "handle" + i, HANDLE.getDescriptor());
        }
        end(statics);
        MethodVisitor constructor = file.visitMethod(0, "<init>", "()V", null, null);
        constructor.visitVarInsn(Opcodes.ALOAD, 0);
        constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, OBJECT.getInternalName(), "<init>", "()V", false);
        end(constructor);
        return (ItemReader.ColumnLoop) MethodHandles.lookup()
                .defineHiddenClassWithClassData(file.toByteArray(), List.copyOf(handles), true)
                .lookupClass()
                .getDeclaredConstructor()
                .newInstance();
    }

    private int indexOf(Kind kind, ItemPath path) {
        return columns.indexOf(new ItemColumn(kind, path));
    }

    private Type stored(int column) {
        return Type.getType(columns.get(column).element().primitive());
    }

    private static Type erased(Class<?> type) {
        return type.isPrimitive() ? Type.getType(type) : OBJECT;
    }

    private static void end(MethodVisitor method) {
        method.visitInsn(Opcodes.RETURN);
        method.visitMaxs(0, 0);
    }
}
