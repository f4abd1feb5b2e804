package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import java.util.List;
import java.util.function.Consumer;

/** Writes what a loop does with each row's results. Its constructor writes what comes before the first piece. */
public sealed interface TerminalWriter permits ValuesWriter, SurvivorsWriter, CountsWriter, BucketsWriter {
    interface Factory {
        TerminalWriter open(Assembler<?> code, Local pass);
    }

    /** The locals of a loop while it is in a piece. */
    record Piece(Local outputs, Local index, Local row, Local end) {}

    /** Returns the nodes that it needs for every row. */
    List<Integer> roots();

    /** Returns the nodes that it needs only after {@link RowWriter#enterGated}. */
    default List<Integer> gatedRoots() {
        return List.of();
    }

    /** Writes what it does for one piece, around a call of {@code rows}. */
    void piece(Piece piece, Rows rows);

    /** Writes the loop over a piece's rows. */
    interface Rows {
        void each(Consumer<RowWriter> action);
    }

    /** Writes what comes after the last piece. */
    default void close() {}
}
