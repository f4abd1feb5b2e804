package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.Assembler.Local;
import io.gpuflux.scheduler.internal.plan.ItemAccess;
import io.gpuflux.scheduler.internal.support.HiddenClass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.objectweb.asm.Opcodes;

/** Writes a loop as javac would, a row at a time. It can write any operation, and C2 vectorises the simple ones. */
final class ScalarLoopWriter extends LoopWriter {
    /** For a loop that reads no item, or is only measured. */
    static final ItemWriter NO_ITEMS = (into, item) -> column -> {};

    /** What {@link ItemAccess#writer} is. */
    interface ItemWriter {
        IntConsumer open(HiddenClass<?> into, int item);
    }

    private final ItemWriter items;
    private final List<Local> flags = new ArrayList<>();
    private final List<CountWriter> counts = new ArrayList<>();

    ScalarLoopWriter(LoopCode loop, Assembler<Loop> code, ItemWriter items) {
        super(loop, code);
        this.items = items;
    }

    @Override
    int open() {
        for (int flag : loop.flags()) {
            code.push(flagType(flag), 0);
            flags.add(code.declare(Assembler.primitive(flagType(flag))));
        }
        for (Computation.Count count : loop.counts()) {
            code.entry(code.parameter(0), Schedule.COUNTERS);
            code.cast(Counters[].class);
            code.push(count.counters());
            code.op(Opcodes.AALOAD);
            counts.add(new CountWriter(code, code.declare(Counters.class)));
        }

        return 1;
    }

    @Override
    void close() {
        counts.forEach(CountWriter::close);
    }

    @Override
    void iteration() {
        Map<Integer, Local> leaves = leaves();
        List<Integer> roots = new ArrayList<>(loop.flags());
        List<Integer> gatedRoots = new ArrayList<>();
        loop.stores().forEach(store -> (store.gated() ? gatedRoots : roots).add(store.node()));
        for (Computation.Count count : loop.counts()) {
            count.roots().forEach((loop.gate() == Node.NONE ? roots : gatedRoots)::add);
        }
        if (loop.gate() != Node.NONE) {
            roots.add(loop.gate());
        }
        RowWriter writer = new RowWriter(code, nodes, new Placement(nodes, roots, gatedRoots), leaves, arrays);
        for (int flag = 0; flag < flags.size(); flag++) {
            raise(writer, loop.flags().get(flag), flags.get(flag));
        }
        store(writer, false);
        if (loop.gate() == Node.NONE) {
            count(writer);
        } else {
            writer.when(loop.gate(), () -> {
                writer.enterGated();
                store(writer, true);
                count(writer);
            });
        }
    }

    @Override
    void pushFlag(int flag) {
        code.load(flags.get(flag));
        Instructions.convert(code, flagType(loop.flags().get(flag)), Type.LONG);
    }

    /** Reads the row's inputs, and returns their locals and those of the arguments. */
    private Map<Integer, Local> leaves() {
        Map<Integer, Local> leaves = new HashMap<>(arguments);
        IntConsumer ofItem = null;
        for (int id = 0; id < nodes.size(); id++) {
            if (nodes.get(id) instanceof Node.Input input) {
                LoopCode.Operand array = loop.arrays().get(input.column());
                if (array.isItems()) {
                    ofItem = ofItem == null ? openItem(input.column()) : ofItem;
                    ofItem.accept(array.ofItem());
                } else {
                    pushPlace(input.column());
                    code.op(stored(input.column()), Opcodes.IALOAD);
                }
                leaves.put(id, code.declare(Assembler.primitive(input.type())));
            }
        }
        return leaves;
    }

    private IntConsumer openItem(int array) {
        pushPlace(array);
        code.op(Opcodes.AALOAD);
        return items.open(code.into, code.declare(Object.class).slot());
    }

    private void raise(RowWriter writer, int node, Local flag) {
        if (nodes.get(node).type() == Type.BOOLEAN) {
            writer.when(node, () -> {
                code.push(-1);
                code.store(flag);
            });
        } else {
            writer.push(node);
            code.load(flag);
            code.op(flag.type(), Opcodes.IOR);
            code.store(flag);
        }
    }

    private void store(RowWriter writer, boolean gated) {
        for (LoopCode.Store store : loop.stores()) {
            if (store.gated() == gated) {
                pushPlace(store.array());
                writer.push(store.node());
                code.op(stored(store.array()), Opcodes.IASTORE);
            }
        }
    }

    private void count(RowWriter writer) {
        for (int index = 0; index < counts.size(); index++) {
            Computation.Count count = loop.counts().get(index);
            CountWriter counter = counts.get(index);
            Runnable row = () -> {
                writer.push(count.code());
                Instructions.convert(code, nodes.get(count.code()).type(), Type.INT);
                counter.count();
                writer.push(count.sample());
                counter.summarise();
            };
            if (count.mask() == Node.NONE) {
                row.run();
            } else {
                writer.when(count.mask(), row);
            }
        }
    }

    private Class<?> stored(int array) {
        return loop.arrays().get(array).element().primitive();
    }

    private Type flagType(int node) {
        return nodes.get(node).type() == Type.LONG ? Type.LONG : Type.INT;
    }
}
