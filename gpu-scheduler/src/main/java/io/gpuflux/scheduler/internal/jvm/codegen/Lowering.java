package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Lowers a computation to a {@link Schedule}, in any form:
 *
 * <ol>
 *   <li>for vectors, {@link Predication} takes the branches out;
 *   <li>{@link Dataflow} finds what is uniform and what is rare;
 *   <li>{@link VectorFission} or {@link ScalarFission} splits the rest into loops;
 *   <li>{@link LoopCutter} makes each loop's code, and the values that cross between them get registers;
 *   <li>{@link Rerolling} gives one code to the loops that are rounds of one of the user's.
 * </ol>
 */
public final class Lowering {

    /** Copies a column into a register. */
    private static final Loop COPY = new Loop() {
        @Override
        public void run(Object[] arrays, long[] scalars, int[] operands, int offset, int rows) {
            System.arraycopy(arrays[operands[0]], offset, arrays[operands[1]], 0, rows);
        }
    };

    private final Dataflow flow;
    private final int columns;
    private final LoopForm form;
    private final Function<LoopCode, Loop> generator;

    private final int tables;
    private final List<Element> registers = new ArrayList<>();
    private final Map<Element, Deque<Integer>> free = new EnumMap<>(Element.class);
    private final Map<Integer, Integer> arrayOf = new HashMap<>();
    private final Map<Integer, Integer> scalarOf = new HashMap<>();
    private final Map<Integer, Integer> flagOf = new HashMap<>();
    private final Nodes uniform = new Nodes();
    private final List<Schedule.Step> steps = new ArrayList<>();
    private boolean takesOffset = true;

    private Lowering(Dataflow flow, List<Element> columns, LoopForm form, Function<LoopCode, Loop> generator) {
        this.flow = flow;
        this.columns = flow.computation.source() == Computation.Source.ITEMS ? 0 : columns.size();
        this.form = form;
        this.generator = generator;
        int tableCount = 0;
        for (int id = 0; id < flow.nodes.size(); id++) {
            Node node = flow.nodes.get(id);
            if (node instanceof Node.Lookup lookup) {
                tableCount = Math.max(tableCount, lookup.table() + 1);
            }
            if (flow.isUniform(id) && !(node instanceof Node.Constant)) {
                scalarOf.put(
                        id,
                        uniform.copyOnto(
                                node,
                                node.operands().stream()
                                        .mapToInt(this::uniformNode)
                                        .toArray()));
            }
        }
        this.tables = tableCount;
    }

    /** Returns the schedule of a computation on columns of these elements. The generator may cache its loops. */
    public static Schedule of(
            Computation computation, List<Element> columns, LoopForm form, Function<LoopCode, Loop> generator) {
        boolean vectors = form != LoopForm.SCALAR;
        Dataflow flow = new Dataflow(vectors ? Predication.of(computation) : computation, vectors);
        List<Group> groups =
                vectors ? VectorFission.of(flow, columns, form == LoopForm.VECTOR_API) : ScalarFission.of(flow);
        int counting = LoopCutter.countingLoops(computation);
        if (counting > 1 || vectors || groups.isEmpty()) {
            // The last loops count, and they must be scalar ones that always run.
            groups.addAll(Collections.nCopies(counting, new Group(List.of(), LoopCode.Kind.SCALAR)));
        }
        return new Lowering(flow, columns, form, generator)
                .schedule(Rerolling.of(LoopCutter.cut(flow, groups, columns)));
    }

    private Schedule schedule(List<LoopCut> cuts) {
        // The flags are numbered after all the uniform nodes.
        cuts.forEach(cut -> cut.constants().forEach(uniform::copyOnto));
        Map<Integer, Integer> lastReader = new HashMap<>();
        for (int index = 0; index < cuts.size(); index++) {
            for (int read : cuts.get(index).reads()) {
                lastReader.put(read, flow.isResult(read) ? cuts.size() : index);
            }
        }
        int positionNode = flow.nodes.indexOf(new Node.Position());
        int position = positionNode < 0 || flow.isUniform(positionNode) ? Node.NONE : allocate(positionNode);
        for (int index = 0; index < cuts.size(); index++) {
            int current = index;
            add(cuts.get(index), read -> lastReader.getOrDefault(read, 0) == current);
        }
        int[] results =
                flow.computation.results().stream().mapToInt(this::register).toArray();
        return new Schedule(
                IntStream.range(0, uniform.size()).mapToObj(uniform::get).toList(),
                uniform.size() + flagOf.size(),
                tables,
                List.copyOf(registers),
                position,
                steps.toArray(Schedule.Step[]::new),
                results,
                flagOf.getOrDefault(flow.computation.failed(), Node.NONE),
                form == LoopForm.VECTOR_API ? VectorApi.MOST_BYTES / Float.BYTES : 1,
                takesOffset);
    }

    /** Adds a loop's step. What it writes takes the registers of what it is the last to read, as they are in the cache. */
    private void add(LoopCut cut, IntPredicate dies) {
        List<Integer> operands = new ArrayList<>();
        for (int read : cut.reads()) {
            boolean isColumn = flow.nodes.get(read) instanceof Node.Input;
            takesOffset &= !isColumn || cut.code().arrays().get(operands.size()).column();
            operands.add(isColumn ? column(read) : register(read));
        }
        cut.tables().forEach(table -> operands.add(Schedule.FIRST_COLUMN + columns + table));
        int guard = Node.NONE;
        if (cut.mended() != Node.NONE) {
            guard = Objects.requireNonNull(flagOf.get(flow.flagOf(cut.mended())));
            arrayOf.put(cut.mended(), arrayOf.remove(flow.usualArm(cut.mended())));
            operands.add(register(cut.mended()));
        }
        for (int read : cut.reads()) {
            Integer dead = dies.test(read) ? arrayOf.remove(read) : null;
            if (dead != null) {
                freeRegisters(element(read)).push(dead);
            }
        }
        cut.writes().forEach(written -> operands.add(allocate(written)));
        cut.arguments().forEach(argument -> operands.add(uniformNode(argument)));
        cut.constants().forEach(constant -> operands.add(uniform.copyOnto(constant)));
        for (int flag : cut.flags()) {
            flagOf.put(flag, uniform.size() + flagOf.size());
            operands.add(flagOf.get(flag));
        }
        int[] places = operands.stream().mapToInt(Integer::intValue).toArray();
        steps.add(new Schedule.Step(
                generator.apply(cut.code()), places, guard, !cut.code().counts().isEmpty()));
    }

    /** Returns the register that holds a value. A column that is a result is copied, since a collector may write over it. */
    private int register(int value) {
        if (!arrayOf.containsKey(value)) {
            int[] operands = {column(value), allocate(value)};
            steps.add(new Schedule.Step(COPY, operands, Node.NONE, false));
        }
        return Objects.requireNonNull(arrayOf.get(value));
    }

    private int column(int input) {
        return flow.isOfItem(input)
                ? Schedule.ITEMS
                : Schedule.FIRST_COLUMN + ((Node.Input) flow.nodes.get(input)).column();
    }

    private int allocate(int value) {
        Integer array = freeRegisters(element(value)).poll();
        if (array == null) {
            array = Schedule.FIRST_COLUMN + columns + tables + registers.size();
            registers.add(element(value));
        }
        arrayOf.put(value, array);
        return array;
    }

    private Deque<Integer> freeRegisters(Element element) {
        return free.computeIfAbsent(element, first -> new ArrayDeque<>());
    }

    private Element element(int value) {
        return LoopCut.element(flow.nodes.get(value));
    }

    private int uniformNode(int id) {
        Integer known = scalarOf.get(id);
        return known != null ? known : uniform.copyOnto(flow.nodes.get(id));
    }
}
