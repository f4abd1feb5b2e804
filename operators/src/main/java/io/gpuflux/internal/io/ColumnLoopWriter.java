package io.gpuflux.internal.io;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.ItemColumn.Kind;
import io.gpuflux.internal.lambda.ItemPath;
import io.gpuflux.scheduler.internal.support.HiddenClass;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Writes the loop that copies some columns out of items. */
final class ColumnLoopWriter {
    private static final String LOAD = Type.getInternalName(ItemLoad.class);
    private static final Type OBJECT = Type.getType(Object.class);

    // The slots of the parameters. The loop counts in the one that says where it starts.
    private static final int ITEMS = 1;
    private static final int ROW = 2;
    private static final int END = 3;
    private static final int COLUMNS = 4;
    private static final int ITEM_LOAD = 5;

    private final List<ItemColumn> columns;
    private final HiddenClass<ItemReader.ColumnLoop> loop = new HiddenClass<>(ItemReader.ColumnLoop.class, true);
    private final MethodVisitor code = loop.code();

    private ColumnLoopWriter(List<ItemColumn> columns) {
        this.columns = columns;
    }

    /** Returns the loop for a range of the columns. */
    static ItemReader.ColumnLoop write(List<ItemColumn> columns, int first, int end) {
        return new ColumnLoopWriter(columns).loop(first, end);
    }

    private ItemReader.ColumnLoop loop(int first, int end) {
        int firstArray = loop.slots();
        for (int column = first; column < end; column++) {
            code.visitVarInsn(Opcodes.ALOAD, COLUMNS);
            code.visitLdcInsn(column);
            code.visitInsn(Opcodes.AALOAD);
            code.visitTypeInsn(Opcodes.CHECKCAST, "[" + stored(column).getDescriptor());
            code.visitVarInsn(Opcodes.ASTORE, loop.newLocal(OBJECT));
        }
        Label next = new Label();
        Label done = new Label();
        code.visitLabel(next);
        code.visitVarInsn(Opcodes.ILOAD, ROW);
        code.visitVarInsn(Opcodes.ILOAD, END);
        code.visitJumpInsn(Opcodes.IF_ICMPGE, done);
        int item = loop.newLocal(OBJECT);
        code.visitVarInsn(Opcodes.ALOAD, ITEMS);
        code.visitVarInsn(Opcodes.ILOAD, ROW);
        code.visitInsn(Opcodes.AALOAD);
        code.visitVarInsn(Opcodes.ASTORE, item);
        PathWriter paths = new PathWriter(loop, item, this::call);
        for (int column = first; column < end; column++) {
            column(paths, column, firstArray + column - first);
        }
        code.visitIincInsn(ROW, 1);
        code.visitJumpInsn(Opcodes.GOTO, next);
        code.visitLabel(done);
        return loop.define(MethodHandles.lookup());
    }

    private void column(PathWriter paths, int number, int array) {
        ItemColumn column = columns.get(number);
        ItemPath path = column.path();
        // A handler of exceptions clears the stack, so the paths are evaluated before anything is pushed.
        int value = paths.local(path);
        if (column.other() != null) {
            paths.local(column.other());
        }
        if (column.kind() == Kind.START) {
            code.visitVarInsn(Opcodes.ALOAD, ITEM_LOAD);
            code.visitVarInsn(Opcodes.ALOAD, value);
            code.visitLdcInsn(number);
            code.visitLdcInsn(indexOf(Kind.LENGTH, path));
            callLoad("append", "(Ljava/lang/Object;III)V");
        } else if (!isWrittenByLoad(column)) {
            code.visitVarInsn(Opcodes.ALOAD, array);
            code.visitVarInsn(Opcodes.ILOAD, ROW);
            paths.push(column);
            code.visitInsn(stored(number).getOpcode(Opcodes.IASTORE));
        }
    }

    private boolean isWrittenByLoad(ItemColumn column) {
        return column.kind() == Kind.THREW || (column.kind() == Kind.LENGTH && indexOf(Kind.START, column.path()) >= 0);
    }

    /** Makes a call. If a column says whether it threw, the load is asked first, and is given what it throws. */
    private void call(ItemPath.Call call, Runnable invocation, Label absent) {
        int threw = indexOf(Kind.THREW, call);
        if (threw < 0) {
            invocation.run();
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
        invocation.run();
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

    private int indexOf(Kind kind, ItemPath path) {
        return columns.indexOf(new ItemColumn(kind, path));
    }

    private Type stored(int column) {
        return Type.getType(columns.get(column).element().primitive());
    }
}
