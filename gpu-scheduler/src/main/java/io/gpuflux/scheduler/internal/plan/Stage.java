package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Origin;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one operator asks of a device. */
public sealed interface Stage {
    /** Whether some stages leave the main line as it came. A plan of branches alone has no terminal for it. */
    static boolean passInput(List<Stage> stages) {
        return stages.stream().allMatch(Branch.class::isInstance);
    }

    /** Returns the user's functions that it applies, in order. */
    default Stream<Expression> functions() {
        return Stream.empty();
    }

    /** Returns the same stage with each of its {@link #functions} replaced. */
    default Stage rewritten(UnaryOperator<Expression> rewrite) {
        return this;
    }

    /** Replaces all columns by one. */
    record Map(Expression function) implements Stage {
        @Override
        public Stream<Expression> functions() {
            return Stream.of(function);
        }

        @Override
        public Stage rewritten(UnaryOperator<Expression> rewrite) {
            return new Map(rewrite.apply(function));
        }
    }

    /** Drops the rows for which a boolean expression is false. */
    record Filter(Expression predicate) implements Stage {
        @Override
        public Stream<Expression> functions() {
            return Stream.of(predicate);
        }

        @Override
        public Stage rewritten(UnaryOperator<Expression> rewrite) {
            return new Filter(rewrite.apply(predicate));
        }
    }

    /**
     * Keeps a state for each position of the arrays, and replaces the only column by an output of the next state.
     *
     * @param step takes the state's fields and then the value, and has a result for each field
     * @param output takes the fields
     * @param initial the bits of the fields before the first array
     */
    record Scan(Expression step, Expression output, List<Long> initial) implements Stage {
        @Override
        public Stream<Expression> functions() {
            return Stream.of(step, output);
        }

        @Override
        public Stage rewritten(UnaryOperator<Expression> rewrite) {
            return new Scan(rewrite.apply(step), rewrite.apply(output), initial);
        }

        public Type type(int field) {
            return step.nodes().get(step.results().get(field)).type();
        }

        /**
         * Returns the fields that are kept between arrays. One that no step reads only takes a value to the output, and
         * is left out, unless a live value could bring a step that does read it.
         */
        public List<Integer> carried() {
            return IntStream.range(0, initial.size())
                    .filter(field -> step.captures().origin() != null
                            || step.nodes().contains(new Node.Input(type(field), field)))
                    .boxed()
                    .toList();
        }
    }

    /**
     * Multiplies a matrix by each array.
     *
     * @param origin null if the matrix never changes
     */
    record Spmv(Csr matrix, @Nullable Origin origin) implements Stage {
        public Spmv(Csr matrix) {
            this(matrix, null);
        }
    }

    /**
     * Makes a side result of the rows as they are here, and leaves them to the next stage unchanged. Its terminals
     * follow those of the main line, in the order of the branches. No matrix stands in it, or after it.
     */
    record Branch(List<Stage> stages) implements Stage {
        public Branch {
            stages = List.copyOf(stages);
        }

        @Override
        public Stream<Expression> functions() {
            return stages.stream().flatMap(Stage::functions);
        }

        @Override
        public Stage rewritten(UnaryOperator<Expression> rewrite) {
            return new Branch(
                    stages.stream().map(stage -> stage.rewritten(rewrite)).toList());
        }
    }

    /**
     * Says that batches may bring {@link Cells}, by which every aggregate of the plan is to be made.
     *
     * @param by what the rows of a cell share, for people
     * @param beforehand whether the cells are ever known before a batch runs, unless a filter decides them
     */
    record Group(String by, boolean beforehand) implements Stage {}

    /** Makes one result of many rows. It is the last stage of the main line, or of a branch. */
    sealed interface Aggregate extends Stage {}

    /** Lists the rows that are left in each array, with their positions. */
    record Select() implements Aggregate {}

    /** Counts the rows. */
    record Count() implements Aggregate {}

    /**
     * Takes the {@link Moments} of the only column.
     *
     * @param ofEach whether each array has its own
     */
    record Summarize(boolean ofEach) implements Aggregate {}

    /**
     * Counts each column into its own bins.
     *
     * @param unsignedBits if not 0, the columns are ints of which only this many low bits count
     */
    record Bin(List<Binning> binnings, int unsignedBits) implements Aggregate {
        public Bin(List<Binning> binnings) {
            this(binnings, 0);
        }

        public Bin {
            binnings = List.copyOf(binnings);
        }
    }
}
