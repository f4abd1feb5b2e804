package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.Assembler.Local;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Body;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;

/**
 * Generates a {@link Loop}. The loop over the pieces is generated too, so that a short piece costs a few loads:
 *
 * <pre>{@code
 * arguments and tables into locals;
 * for (piece : input) {
 *     its arrays into locals;
 *     for (row : piece) { compute; if (failed) pass.flag(); hand the results to the sink; }
 * }
 * }</pre>
 */
final class LoopWriter implements RowWriter.Surroundings {
    /** More nodes than this seldom fit a method that HotSpot compiles. It also bounds the writers' recursion. */
    private static final int MOST_INLINE_NODES = 1000;

    private final Assembler<Loop> code = new Assembler<>(Loop.class);
    private final Local pass = code.parameter(0);
    private final Local input = code.parameter(1);
    private final Local length = code.parameter(2);
    private final Local outputs = code.parameter(3);
    private final Local scalars = code.getField(pass, "scalars", long[].class);
    private final Local tables = code.getField(pass, "tables", Object[].class);
    private final Map<Integer, Local> leaves = new HashMap<>();
    private final Map<Integer, Local> tableLocals = new HashMap<>();
    private final List<Element> elements;
    private final Body body;
    private final List<Node> nodes;
    private final Sink sink;
    private final List<Integer> roots;

    private LoopWriter(List<Element> elements, Body body, Sink.Factory sinks) {
        this.elements = elements;
        this.body = body;
        nodes = body.nodes();
        sink = sinks.open(code, body, pass);
        roots = new ArrayList<>(sink.roots());
        if (body.failed() != Node.NONE) {
            roots.add(body.failed());
        }
    }

    /** Returns the loop of a body whose columns are arrays of these elements. */
    static Loop write(List<Element> elements, Body body, Sink.Factory sinks) {
        if (body.nodes().size() <= MOST_INLINE_NODES) {
            Assembler<Loop> inline = new LoopWriter(elements, body, sinks).inline();
            if (inline.compilable()) {
                return inline.define();
            }
        }
        return new LoopWriter(elements, body, sinks).inSteps();
    }

    private Assembler<Loop> inline() {
        for (int id = 0; id < nodes.size(); id++) {
            if (nodes.get(id) instanceof Node.Argument argument) {
                code.entry(scalars, argument.slot());
                Instructions.fromBits(code, argument.type());
                leaves.put(id, code.declare(Assembler.primitive(argument.type())));
            } else if (nodes.get(id) instanceof Node.Lookup lookup && !tableLocals.containsKey(lookup.table())) {
                code.entry(tables, lookup.table());
                tableLocals.put(lookup.table(), code.declareArray(lookup.element()));
            }
        }
        pieces(() -> row(0, this));
        return code;
    }

    private Loop inSteps() {
        Local steps = code.getField(pass, "steps", Steps.class);
        code.push(nodes.size());
        code.newArray(Element.LONG);
        Local frame = code.declare(long[].class);
        pieces(() -> {
            leaves.forEach((id, leaf) -> Steps.save(code, frame, id, nodes.get(id), () -> code.load(leaf)));
            code.load(steps, frame, scalars, tables);
            code.call(Steps.class, "run", long[].class, long[].class, Object[].class);
            return row(nodes.size(), new Steps.InFrame(code, nodes, frame, scalars, tables));
        });
        Loop loop = code.define();
        Steps generated = new Steps(nodes, Stream.concat(roots.stream(), sink.gatedRoots().stream()).toList());
        return (running, batch, rows, arrays) -> {
            running.steps = generated;
            loop.run(running, batch, rows, arrays);
        };
    }

    private RowWriter row(int first, RowWriter.Surroundings surroundings) {
        Placement placement = new Placement(nodes, first, nodes.size(), roots, sink.gatedRoots());
        return new RowWriter(code, nodes, first, placement, surroundings);
    }

    private void pieces(Supplier<RowWriter> startRow) {
        Local offset = ask("offset");
        Local pieces = ask("pieces");
        code.push(0);
        Local piece = code.declare(int.class);
        code.loop(piece, pieces, () -> {
            List<Local> columns = new ArrayList<>();
            for (Element element : elements) {
                code.load(input);
                code.push(columns.size());
                code.load(piece);
                code.call(Batch.class, "array", int.class, int.class);
                columns.add(code.declareArray(element));
            }
            Local end = end(columns.get(0), offset);
            code.load(offset);
            Local index = code.declare(int.class);
            sink.piece(
                    new Sink.Piece(outputs, piece, index, end),
                    action -> code.loop(index, end, () -> {
                        readLeaves(columns, index);
                        finishRow(startRow.get(), action);
                    }));
        });
        sink.close();
    }

    private Local ask(String property) {
        code.load(input);
        code.call(Batch.class, property);
        return code.declare(int.class);
    }

    private Local end(Local array, Local offset) {
        code.load(array);
        code.op(Opcodes.ARRAYLENGTH);
        Local end = code.declare(int.class);
        code.load(length);
        code.push(Loop.WHOLE);
        code.unless(Opcodes.IF_ICMPEQ, () -> {
            code.load(offset, length);
            code.op(Opcodes.IADD);
            code.store(end);
        });
        return end;
    }

    private void readLeaves(List<Local> columns, Local index) {
        for (int id = 0; id < nodes.size(); id++) {
            if (nodes.get(id) instanceof Node.Input read) {
                code.entry(columns.get(read.column()), index);
                leaves.put(id, code.declare(Assembler.primitive(read.type())));
            } else if (nodes.get(id) instanceof Node.Position) {
                leaves.put(id, index);
            }
        }
    }

    private void finishRow(RowWriter row, Consumer<RowWriter> action) {
        if (body.failed() != Node.NONE) {
            row.when(body.failed(), () -> {
                code.load(pass);
                code.call(Pass.class, "flag");
            });
        }
        action.accept(row);
    }

    @Override
    public void value(int id) {
        code.load(Objects.requireNonNull(leaves.get(id)));
    }

    @Override
    public void table(Node.Lookup lookup) {
        code.load(Objects.requireNonNull(tableLocals.get(lookup.table())));
    }
}
