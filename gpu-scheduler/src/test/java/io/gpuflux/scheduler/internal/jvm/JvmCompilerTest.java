package io.gpuflux.scheduler.internal.jvm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.jvm.codegen.Counters;
import io.gpuflux.scheduler.internal.jvm.codegen.Loop;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.jvm.codegen.Schedule;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Fusion;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class JvmCompilerTest {
    private final JvmCompiler compiler = new JvmCompiler();

    @Test
    void aNewCapturedValueSharesTheLoop() {
        JvmRunner runner = new JvmRunner(compiler);
        Batch batch = Batches.ofItems(new Object[][] {{new int[] {3}}}, 1, false);

        assertThat(loop(affine(2, 10))).isSameAs(loop(affine(2, 20))).isNotSameAs(loop(affine(3, 10)));
        assertThat(Batches.arrays(runner.run(affine(2, 10), Batches.bound(affine(2, 10), batch)))
                        .get(0))
                .isEqualTo(new int[] {16});
        assertThat(Batches.arrays(runner.run(affine(2, 20), Batches.bound(affine(2, 20), batch)))
                        .get(0))
                .isEqualTo(new int[] {26});
    }

    @Test
    void racingThreadsGetOneLoop() throws Exception {
        CyclicBarrier start = new CyclicBarrier(6);
        Callable<Loop> ask = () -> {
            Plan plan = affine(2, 1);
            start.await();
            compiler.prepare(plan);
            return loop(plan);
        };
        ExecutorService threads = Executors.newFixedThreadPool(6);
        Set<Loop> loops = new HashSet<>();
        for (Future<Loop> answer : threads.invokeAll(Collections.nCopies(6, ask))) {
            loops.add(answer.get());
        }
        threads.shutdown();

        assertThat(loops).hasSize(1);
    }

    @Test
    void aLoopThatLeavesTheCacheIsUnloaded() {
        WeakReference<Class<?>> unused = new WeakReference<>(loop(affine(-1, 0)).getClass());
        Loop used = loop(affine(-2, 0));
        for (int factor = 0; factor < JvmCompiler.CACHED_LOOPS; factor++) {
            loop(affine(factor, 0));
            assertThat(loop(affine(-2, 0))).isSameAs(used);
        }

        assertThat(collected(unused)).isTrue();
    }

    @Test
    void floatEntriesAreRoundedOnceAndKeepNoMatrixAlive() {
        JvmRunner runner = new JvmRunner(compiler);

        assertThat(collected(multiplyOnce(runner))).isTrue();
        Reference.reachabilityFence(runner);
    }

    @Test
    void scratchIsReusedWithinItsBudget() {
        Scratch scratch = new Scratch();
        Object small = scratch.arrays(Scratch.Use.VECTORS, Element.LONG, 1, 100)[0];
        scratch.trim();
        assertThat(scratch.arrays(Scratch.Use.VECTORS, Element.LONG, 1, 50)[0]).isSameAs(small);

        scratch.arrays(Scratch.Use.VECTORS, Element.BYTE, 1, (int) Scratch.BUDGET_BYTES);
        scratch.trim();
        assertThat(scratch.bytes()).isZero();
    }

    @Test
    void aFailureBetweenTwoFormsGivesNoRegisterBackTwice() {
        Plan plan = affine(2, 1);
        Batch batch = Batches.bound(plan, Oracle.batchOf((Object) new int[] {3}));
        Schedule good = compiler.compile(plan).bodies().get(0).plain();
        Schedule tooLarge = new Schedule(
                List.of(),
                0,
                Integer.MAX_VALUE - Schedule.FIRST_COLUMN - 2,
                good.registers(),
                Node.NONE,
                good.steps(),
                good.results(),
                Node.NONE,
                1,
                true);
        Scratch scratch = new Scratch();
        try (Block block = new Block(batch, 0, new int[0], new Counters[0], scratch)) {
            block.run(good, 1, List.of());
            assertThatThrownBy(() -> block.run(tooLarge, 1, List.of())).isInstanceOf(OutOfMemoryError.class);
        }

        Set<Object> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int register = 0; register < 8; register++) {
            assertThat(distinct.add(scratch.borrowRegister(Element.INT))).isTrue();
        }
    }

    @Test
    void anExpressionTooLargeForVectorsSaysSo() {
        Nodes nodes = new Nodes();
        int sum = nodes.input(Type.INT, 0);
        for (int term = 0; term < 4000; term++) {
            sum = nodes.apply(Op.ADD, sum, nodes.constant(1));
        }
        Plan large = Fusion.fuse(List.of(Element.INT), List.of(new Stage.Map(nodes.build(sum, List.of()))));
        JvmCompiler vectors = new JvmCompiler(LoopForm.AUTO_VECTORISED);

        assertThat(vectors.explain(large)).startsWith("scalar loops, since the expression is too large");
        assertThat(vectors.explain(affine(2, 1))).startsWith("small loops");
    }

    private WeakReference<Csr> multiplyOnce(JvmRunner runner) {
        Csr matrix = new Csr(1, new int[] {0, 1}, new int[] {0}, new double[] {0.1});
        Plan plan = Fusion.fuse(List.of(Element.FLOAT), List.of(new Stage.Spmv(matrix)));
        runner.run(plan, Batches.ofArrays(new Object[][] {{new float[] {1}}}, 1, false));
        assertThat(matrix.floatValues()).isEqualTo(new float[] {0.1f}).isSameAs(matrix.floatValues());
        return new WeakReference<>(matrix);
    }

    private static boolean collected(WeakReference<?> reference) {
        for (int attempt = 0; attempt < 5 && reference.get() != null; attempt++) {
            System.gc();
        }
        return reference.get() == null;
    }

    private Loop loop(Plan plan) {
        return compiler.compile(plan).bodies().get(0).plain().steps()[0].loop();
    }

    private static Plan affine(int constantFactor, int capturedTerm) {
        Nodes nodes = new Nodes();
        int scaled = nodes.apply(Op.MULTIPLY, nodes.input(Type.INT, 0), nodes.constant(constantFactor));
        int sum = nodes.apply(Op.ADD, scaled, nodes.argument(Type.INT, capturedTerm));
        return Fusion.fuse(List.of(Element.INT), List.of(new Stage.Map(nodes.build(sum, List.of()))));
    }
}
