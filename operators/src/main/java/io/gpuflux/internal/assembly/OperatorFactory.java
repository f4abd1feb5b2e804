package io.gpuflux.internal.assembly;

import io.gpuflux.Columns;
import io.gpuflux.GpuOperator;
import io.gpuflux.Selection;
import io.gpuflux.histogram.Bins;
import io.gpuflux.internal.histogram.Accumulator;
import io.gpuflux.internal.io.ArrayOutlet;
import io.gpuflux.internal.io.Inlets;
import io.gpuflux.internal.io.ItemOutlet;
import io.gpuflux.internal.io.SelectionOutlet;
import io.gpuflux.internal.lambda.Lambdas;
import io.gpuflux.internal.lambda.LiveCell;
import io.gpuflux.internal.lambda.ScanTranslation;
import io.gpuflux.internal.sparse.CsrMatrix;
import io.gpuflux.internal.stream.Chain;
import io.gpuflux.internal.stream.Grouper;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Stage;
import io.gpuflux.sparse.SparseMatrix;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import reactor.core.publisher.Flux;

/** Makes each operator, for any kind of array, from an inlet, a stage and an outlet. The typed facades only add types. */
public final class OperatorFactory<A> {
    private final Settings settings;
    private final ArrayKind<A> values;
    private final Element element;

    public OperatorFactory(Settings settings, ArrayKind<A> values) {
        this.settings = settings;
        this.values = values;
        this.element = values.element();
    }

    public <B> GpuOperator<A, B> map(Serializable function, ArrayKind<B> result) {
        Stage stage = mapStage(function, result.element().type());
        return operator("fusedMap", arraysIn(), List.of(stage), ArrayOutlet.of(result.arrayType()));
    }

    public GpuOperator<A, A> mapIndexed(Serializable function) {
        return positional("fusedMapIndexed", new Stage.Map(translate(function, types(1), true, element.type())));
    }

    public GpuOperator<Columns<A>, A> mapColumns(Serializable function, int columns) {
        Stage stage = new Stage.Map(translate(function, types(columns), false, element.type()));
        return operator("fusedMapColumns", Inlets.columns(element, columns), List.of(stage), arraysOut());
    }

    public GpuOperator<A, A> filter(Serializable predicate) {
        Stage stage = new Stage.Filter(translate(predicate, types(1), false, Type.BOOLEAN));
        return operator("filter", arraysIn(), List.of(stage), arraysOut());
    }

    public GpuOperator<A, A> scan(Record initial, Serializable step, Serializable output) {
        ScanTranslation scan = Lambdas.translateScan(
                Objects.requireNonNull(initial, "initial"),
                Objects.requireNonNull(step, "step"),
                Objects.requireNonNull(output, "output"),
                element.type(),
                settings.engine().math());
        return positional("fusedScan", new Stage.Scan(scan.step(), scan.output(), scan.initial()));
    }

    public GpuOperator<A, Selection<A>> select(Serializable predicate) {
        List<Stage> stages =
                List.of(new Stage.Filter(translate(predicate, types(1), true, Type.BOOLEAN)), new Stage.Select());
        return new ChainOperator<>(
                new Chain<>(settings, "select", arraysIn(), stages, new SelectionOutlet<>(values.arrayType())), true);
    }

    public <R> GpuOperator<A, A> tap(Function<Flux<A>, Flux<R>> branch, Consumer<? super R> results) {
        return TapBranch.operator(
                settings,
                arraysIn(),
                arraysOut(),
                Objects.requireNonNull(branch, "branch"),
                Objects.requireNonNull(results, "results"));
    }

    public GpuOperator<A, A> spmv(SparseMatrix matrix) {
        Csr csr = ((CsrMatrix) Objects.requireNonNull(matrix, "matrix")).csr();
        return positional("spmv(" + csr + ")", new Stage.Spmv(csr));
    }

    public GpuOperator<A, A> spmv(LiveCell<SparseMatrix> matrix) {
        Csr first = ((CsrMatrix) matrix.get()).csr();
        return positional("spmv(live)", new Stage.Spmv(first, matrix));
    }

    public <T> GpuOperator<T, A> pack(ToLongFunction<T> bits) {
        return operator("pack", Inlets.values(element, bits), List.of(), arraysOut());
    }

    public <T> GpuOperator<T, A> pack(ToLongFunction<T> bits, int length) {
        return operator("pack(" + length + ")", Inlets.gathered(element, bits, length), List.of(), arraysOut());
    }

    public <T> GpuOperator<T, Columns<A>> packColumns(List<ToLongFunction<T>> bits) {
        Outlet<Columns<A>> outlet = ArrayOutlet.ofColumns(values.arrayType());
        return operator("packColumns", Inlets.rows(element, bits, Inlet.Kept.NOTHING), List.of(), outlet);
    }

    public GpuOperator<ByteBuffer, A> decode(ByteOrder order) {
        Inlet<ByteBuffer> inlet = Inlets.bytes(element, Objects.requireNonNull(order, "order"));
        return operator("decode(" + order + ")", inlet, List.of(), arraysOut());
    }

    public GpuOperator<ByteBuffer, A> decode(ByteOrder order, int length) {
        Inlet<ByteBuffer> inlet = Inlets.frames(element, Objects.requireNonNull(order, "order"), length);
        return operator("decode(" + order + ", " + length + ")", inlet, List.of(), arraysOut());
    }

    public <B> GpuOperator<A, B> cast(String name, ArrayKind<B> result) {
        return operator(
                name, arraysIn(), List.of(castStage(result.element().type())), ArrayOutlet.of(result.arrayType()));
    }

    /** Returns Java's cast. An unsigned value is first widened to the int that it stands for. */
    private Stage castStage(Type result) {
        Nodes nodes = new Nodes();
        int value = nodes.input(element.type(), 0);
        if (values.unsigned()) {
            value = nodes.apply(Op.AND, value, nodes.constant((1 << (element.bytes() * Byte.SIZE)) - 1));
        }
        return new Stage.Map(nodes.build(nodes.cast(result, value), List.of()));
    }

    public <R> GpuOperator<A, R> unpack(ItemOutlet.Boxer<A, R> boxer) {
        return operator("unpack", arraysIn(), List.of(), ItemOutlet.of(values.arrayType(), boxer));
    }

    public <T, R> GpuOperator<T, R> mapItems(
            ToLongFunction<T> bits, Serializable function, ItemOutlet.Joiner<T, A, R> joiner) {
        return operator(
                "mapItems",
                Inlets.rows(element, List.of(bits), Inlet.Kept.ELEMENTS),
                List.of(mapStage(function, element.type())),
                ItemOutlet.joining(values.arrayType(), joiner));
    }

    public Stage mapStage(Serializable function, Type result) {
        return new Stage.Map(translate(function, types(1), false, result));
    }

    /** Makes a histogram operator with bins for each of the inlet's columns. */
    public <T, R> GpuOperator<T, R> histogram(String arguments, Inlet<T> inlet, List<Bins> bins, Outlet<R> outlet) {
        Stage stage = new Stage.Bin(
                bins.stream().map(Accumulator::binning).toList(), values.unsigned() ? element.bytes() * Byte.SIZE : 0);
        Grouper grouper = outlet.grouper();
        return operator(
                "histogram(" + arguments + ")",
                inlet,
                grouper == null ? List.of(stage) : List.of(grouper.stage(), stage),
                outlet);
    }

    /** Makes an operator of stats, whose outlet takes those of each array or of many. */
    public <R> GpuOperator<A, R> stats(String name, boolean ofEach, Outlet<R> outlet) {
        Stage summarize = new Stage.Summarize(ofEach);
        List<Stage> stages = values.unsigned() ? List.of(castStage(Type.DOUBLE), summarize) : List.of(summarize);
        return operator(name, arraysIn(), stages, outlet);
    }

    public <T, R> GpuOperator<T, R> operator(String name, Inlet<T> inlet, List<Stage> stages, Outlet<R> outlet) {
        return new ChainOperator<>(new Chain<>(settings, name, inlet, stages, outlet), false);
    }

    public Inlet<A> arraysIn() {
        return Inlets.arrays(element);
    }

    public Element element() {
        return element;
    }

    private GpuOperator<A, A> positional(String name, Stage stage) {
        return new ChainOperator<>(new Chain<>(settings, name, arraysIn(), List.of(stage), arraysOut()), true);
    }

    private Expression translate(Serializable lambda, List<Type> columns, boolean indexed, Type result) {
        return Lambdas.translate(
                lambda, columns, indexed, result, settings.engine().math());
    }

    private Outlet<A> arraysOut() {
        return ArrayOutlet.of(values.arrayType());
    }

    private List<Type> types(int columns) {
        return Collections.nCopies(columns, element.type());
    }
}
