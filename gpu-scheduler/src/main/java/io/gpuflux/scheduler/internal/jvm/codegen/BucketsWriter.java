package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.ArrayList;
import java.util.List;

/** Appends each row's codes and values to {@link Pass#codes} and {@link Pass#values}. */
public final class BucketsWriter implements TerminalWriter {
    private final Assembler<?> code;
    private final Local pass;
    private final Local filled;
    private final List<Integer> roots = new ArrayList<>();
    private final List<Local> arrays = new ArrayList<>();

    public BucketsWriter(Assembler<?> code, List<Terminal.Histogram> terminals, Local pass) {
        this.code = code;
        this.pass = pass;
        filled = code.getField(pass, "filled", int.class);
        add(terminals.stream().map(Terminal.Histogram::code).toList(), code.getField(pass, "codes", int[][].class));
        add(
                terminals.stream().map(Terminal.Histogram::summand).toList(),
                code.getField(pass, "values", double[][].class));
    }

    private void add(List<Integer> nodes, Local columns) {
        roots.addAll(nodes);
        for (int column = 0; column < nodes.size(); column++) {
            code.entry(columns, column);
            arrays.add(code.declare(columns.type().componentType()));
        }
    }

    @Override
    public List<Integer> roots() {
        return roots;
    }

    @Override
    public void piece(Piece piece, Rows rows) {
        rows.each(row -> {
            for (int i = 0; i < roots.size(); i++) {
                int root = roots.get(i);
                code.setEntry(arrays.get(i), filled, () -> row.push(root));
            }
            code.increment(filled);
        });
    }

    @Override
    public void close() {
        code.putField(pass, "filled", filled);
    }
}
