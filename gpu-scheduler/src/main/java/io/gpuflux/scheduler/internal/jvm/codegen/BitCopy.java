package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Type;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;

/**
 * Turns a block of floats into their bits, or back, by copying them through two views of one buffer. C2 does not
 * vectorise a loop that does so. For doubles the two copies measured no faster than that scalar loop.
 *
 * <p>It is for one thread.
 */
public final class BitCopy {
    private final IntBuffer ints;

    private final FloatBuffer floats;

    public BitCopy(int rows) {
        ByteBuffer bytes = ByteBuffer.allocate(rows * Integer.BYTES).order(ByteOrder.nativeOrder());
        ints = bytes.asIntBuffer();

        floats = bytes.asFloatBuffer();
    }

    /** Returns the loop that reads its first operand, a column or a register, and writes its second. */
    static Loop loop(Type from, boolean column) {
        return new Loop() {
            @Override
            public void run(Object[] arrays, long[] scalars, int[] operands, int offset, int rows) {
                BitCopy buffer = (BitCopy) arrays[Schedule.BIT_COPY];
                buffer.copy(from, arrays[operands[0]], column ? offset : 0, arrays[operands[1]], rows);
            }
        };
    }

    private void copy(Type type, Object from, int offset, Object to, int rows) {
        if (type == Type.FLOAT) {
            floats.put(0, (float[]) from, offset, rows);
            ints.get(0, (int[]) to, 0, rows);
        } else {
            ints.put(0, (int[]) from, offset, rows);
            floats.get(0, (float[]) to, 0, rows);
        }
    }
}
