package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.ItemAccess;
import io.gpuflux.scheduler.internal.plan.Loader;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.plan.Stage;
import io.gpuflux.scheduler.internal.support.HiddenClass;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.objectweb.asm.Opcodes;

/** The items here are arrays of two doubles, which are their columns. */
@ParameterizedClass
@EnumSource(LoopForm.class)
class ItemLoopTest {
    /** The last block is short, and no multiple of a vector. */
    private static final int ITEMS = 1061;

    private final JvmRunner runner;
    private final Entries access = new Entries();
    private final Object[] items = IntStream.range(0, ITEMS)
            .mapToObj(i -> new double[] {i, i * 0.25 + 1})
            .toArray();

    ItemLoopTest(LoopForm form) {
        runner = new JvmRunner(new JvmCompiler(form));
    }

    @Test
    void aLightBodyReadsItsItemsWithLoopsThatAreGeneratedOnce() {
        Plan plan = roots(8);
        double[] expected = new double[ITEMS];
        Arrays.setAll(expected, i -> i / (i * 0.25 + 1));
        for (int root = 0; root < 8; root++) {
            Arrays.setAll(expected, i -> Math.sqrt(expected[i]));
        }

        assertThat(Batches.arrays(run(plan)).get(0)).isEqualTo(expected);
        Map<Object, Object> generated = Map.copyOf(access.instances);
        assertThat(Batches.arrays(run(plan)).get(0)).isEqualTo(expected);
        assertThat(access.instances).isNotEmpty().isEqualTo(generated);
    }

    @Test
    void aHeavyBodyWantsColumns() {
        assertThat(run(roots(40))).isNull();
        assertThat(access.instances).isEmpty();
    }

    @Test
    void anItemThatFailsOrIsOfAnotherClassNeedsTheColumnsToBeFound() {
        items[ITEMS - 1] = new double[] {1, 0};
        assertThat(run(roots(1))).isNull();
        items[ITEMS - 1] = "text";
        assertThat(run(roots(1))).isNull();
        items[ITEMS - 1] = items[0];
        assertThat(run(roots(1))).isNotNull();
    }

    /** Divides the first column by the second, fails if that is zero, and takes so many square roots. */
    private static Plan roots(int count) {
        Nodes nodes = new Nodes();
        int divisor = nodes.input(Type.DOUBLE, 1);
        int value = nodes.apply(Op.DIVIDE, nodes.input(Type.DOUBLE, 0), divisor);
        for (int root = 0; root < count; root++) {
            value = nodes.apply(Op.SQRT, value);
        }
        int isZero = nodes.apply(Op.EQUAL, divisor, nodes.constant(0.0));
        Check check = new Check(isZero, details -> new ArithmeticException(), List.of(), List.of());
        return Fusion.fuse(
                List.of(Element.DOUBLE, Element.DOUBLE), List.of(new Stage.Map(nodes.build(value, List.of(check)))));
    }

    private Result run(Plan plan) {
        Loader loader = new Loader() {
            @Override
            public Loaded load(Plan unused, Batch batch, Workspace workspace) {
                throw new AssertionError("A runner loads nothing");
            }

            @Override
            public ItemAccess.Items items() {
                return new ItemAccess.Items(items, access);
            }
        };
        return runner.runUnread(plan, Batch.ofUnread(loader, plan.captures(), ITEMS, false));
    }

    private static final class Entries implements ItemAccess {
        final Map<Object, Object> instances = new HashMap<>();

        @Override
        public IntConsumer writer(HiddenClass<?> into, int item) {
            return column -> {
                into.code().visitVarInsn(Opcodes.ALOAD, item);
                into.code().visitTypeInsn(Opcodes.CHECKCAST, "[D");
                into.code().visitLdcInsn(column);
                into.code().visitInsn(Opcodes.DALOAD);
            };
        }

        @Override
        public Object instance(Object key, Supplier<?> maker) {
            return instances.computeIfAbsent(key, first -> maker.get());
        }
    }
}
