package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.plan.ItemAccess;

/** A scalar loop that reads its columns from the items themselves. It has a generated class for each way to read them. */
final class ItemLoop extends Loop {
    private final LoopCode code;

    ItemLoop(LoopCode code) {
        this.code = code;
    }

    @Override
    public void run(Object[] arrays, long[] scalars, int[] operands, int offset, int rows) {
        ItemAccess access = (ItemAccess) arrays[Schedule.ITEM_ACCESS];
        Object loop = access.instance(
                this,
                () -> new ScalarLoopWriter(code, new Assembler<>(Loop.class), access::writer)
                        .write()
                        .define());
        ((Loop) loop).run(arrays, scalars, operands, offset, rows);
    }
}
