package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Body;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * Generates a {@link Loop}. The loop over the pieces is generated too, so that a short piece costs a few loads:
 *
 * <pre>{@code
 * arguments and tables into locals;
 * for (piece : input) {
 *     its arrays into locals;
 *     for (row : piece) { compute; if (failed) pass.flag(); hand the results to the terminal; }
 * }
 * }</pre>
 */
public final class LoopWriter implements RowWriter.Surroundings {
    /** More nodes than this seldom fit a method that HotSpot compiles. It also bounds the writers' recursion. */
    private static final int MOST_INLINE_NODES = 1000;

    /** How many rows go through the {@link Phases} together. */
    private static final int BLOCK_ROWS = 128;

    private final Assembler<Loop> code = new Assembler<>(Loop.class);
    private final Local pass = code.parameter(0);
    private final Local input = code.parameter(1);

    private final Local outputs = code.parameter(2);
    private final Local scalars = code.getField(pass, "scalars", long[].class);
    private final Local tables = code.getField(pass, "tables", Object[].class);
    private final Local position = code.allocate(int.class);
    private final Local blockStart = code.allocate(int.class);
    private final List<Local> columns = new ArrayList<>();
    private final Map<Integer, Local> carriers = new HashMap<>();
    private final Map<Integer, Local> leaves = new HashMap<>();
    private final Map<Integer, Local> tableLocals = new HashMap<>();
    private final List<Element> elements;
    private final Body body;
    private final List<Node> nodes;
    private final TerminalWriter terminal;
    private final List<Integer> roots;

    private LoopWriter(List<Element> elements, Body body, TerminalWriter.Factory writers) {
        this.elements = elements;
        this.body = body;
        nodes = body.nodes();
        terminal = writers.open(code, pass);
        roots = new ArrayList<>(terminal.roots());
        if (body.failed() != Node.NONE) {
            roots.add(body.failed());
        }
    }

    /** Returns the loop of a body whose columns are arrays of these elements. */
    public static Loop write(List<Element> elements, Body body, TerminalWriter.Factory writers) {
        if (body.nodes().size() <= MOST_INLINE_NODES) {
            Assembler<Loop> inline = new LoopWriter(elements, body, writers).inline();
            if (inline.compilable()) {
                return inline.define();
            }
        }
        return new LoopWriter(elements, body, writers).inSteps();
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
        Phases phases = new Phases(nodes, roots, terminal.gatedRoots());
        if (phases.last() == 0) {
            pieces((piece, action) -> rows(piece.end(), () -> finishRow(id -> true, this, action)));
        } else {
            inPhases(phases);
        }
        return code;
    }

    private void inPhases(Phases phases) {
        for (int phase = 0; phase < phases.last(); phase++) {
            for (int id : phases.results(phase)) {
                code.push(BLOCK_ROWS);
                Element element = Element.of(nodes.get(id).type());
                code.newArray(element);
                carriers.put(id, code.declareArray(element));
            }
        }
        pieces((piece, action) -> {
            Label next = new Label();
            code.mark(next);
            code.load(piece.row(), piece.end());
            code.unless(Opcodes.IF_ICMPGE, () -> {
                block(phases, piece, action);
                code.jump(Opcodes.GOTO, next);
            });
        });
    }

    /** Takes the piece's next rows through all phases, and moves on past them. */
    private void block(Phases phases, TerminalWriter.Piece piece, Consumer<RowWriter> action) {
        code.load(piece.row());
        code.store(blockStart);
        code.load(piece.row(), piece.end(), piece.row());
        code.op(Opcodes.ISUB);
        code.push(BLOCK_ROWS);
        code.call(Math.class, "min", int.class, int.class);
        code.op(Opcodes.IADD);
        Local end = code.declare(int.class);
        for (int phase = 0; phase < phases.last(); phase++) {
            List<Integer> results = phases.results(phase);
            Placement placement = new Placement(nodes, phases.nodesOf(phase), results, List.of());
            rows(end, () -> {
                RowWriter row = new RowWriter(code, nodes, placement, this);
                results.forEach(id -> code.setEntry(carrier(id), placeInBlock(), () -> row.push(id)));
            });
            code.load(blockStart);
            code.store(piece.row());
        }
        rows(end, () -> finishRow(phases.nodesOf(phases.last()), this, action));
    }

    private Loop inSteps() {
        Local steps = code.getField(pass, "steps", Segments.class);
        code.push(nodes.size());
        code.newArray(Element.LONG);
        Local frame = code.declare(long[].class);
        pieces((piece, action) -> rows(piece.end(), () -> {
            leaves.forEach((id, leaf) -> Segments.save(code, frame, id, nodes.get(id), () -> code.load(leaf)));
            code.load(steps, frame, scalars, tables);
            code.call(Segments.class, "run", long[].class, long[].class, Object[].class);
            finishRow(id -> false, new Segments.InFrame(code, nodes, frame, scalars, tables), action);
        }));
        Loop loop = code.define();
        Segments generated = new Segments(
                nodes,
                Stream.concat(roots.stream(), terminal.gatedRoots().stream()).toList());
        return (running, batch, arrays) -> {
            running.steps = generated;
            loop.run(running, batch, arrays);
        };
    }

    /** Writes the loop over the pieces, in which {@code rows} writes the loop that hands each row to an action. */
    private void pieces(BiConsumer<TerminalWriter.Piece, Consumer<RowWriter>> rows) {
        Local offset = ask("offset");
        Local pieces = ask("pieces");
        code.push(0);
        Local index = code.declare(int.class);
        code.loop(index, pieces, () -> {
            for (Element element : elements) {
                code.load(input);
                code.push(columns.size());
                code.load(index);
                code.call(Pass.class, "array", Batch.class, int.class, int.class);
                columns.add(code.declareArray(element));
            }
            TerminalWriter.Piece piece = new TerminalWriter.Piece(outputs, index, position, end(index, offset));
            code.load(offset);
            code.store(position);
            terminal.piece(piece, action -> rows.accept(piece, action));
        });
        terminal.close();
    }

    private Local ask(String property) {
        code.load(input);
        code.call(Batch.class, property);
        return code.declare(int.class);
    }

    private Local end(Local piece, Local offset) {
        code.load(offset, input, piece);
        code.call(Batch.class, "length", int.class);
        code.op(Opcodes.IADD);
        return code.declare(int.class);
    }

    private void rows(Local end, Runnable row) {
        code.loop(position, end, () -> {
            for (int id = 0; id < nodes.size(); id++) {
                if (nodes.get(id) instanceof Node.Input read) {
                    code.entry(columns.get(read.column()), position);
                    leaves.put(id, code.declare(Assembler.primitive(read.type())));
                } else if (nodes.get(id) instanceof Node.Position) {
                    leaves.put(id, position);
                }
            }
            row.run();
        });
    }

    private void finishRow(IntPredicate here, RowWriter.Surroundings surroundings, Consumer<RowWriter> action) {
        RowWriter row =
                new RowWriter(code, nodes, new Placement(nodes, here, roots, terminal.gatedRoots()), surroundings);
        if (body.failed() != Node.NONE) {
            row.when(body.failed(), () -> {
                code.load(pass);
                code.call(Pass.class, "flag");
            });
        }
        action.accept(row);
    }

    private Local carrier(int id) {
        return Objects.requireNonNull(carriers.get(id));
    }

    private Local placeInBlock() {
        code.load(position, blockStart);
        code.op(Opcodes.ISUB);
        return code.declare(int.class);
    }

    @Override
    public void value(int id) {
        if (carriers.containsKey(id)) {
            code.entry(carrier(id), placeInBlock());
        } else {
            code.load(Objects.requireNonNull(leaves.get(id)));
        }
    }

    @Override
    public void table(Node.Lookup lookup) {
        code.load(Objects.requireNonNull(tableLocals.get(lookup.table())));
    }
}
