package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Element;
import org.jspecify.annotations.Nullable;

/**
 * Reads a batch's columns from the objects that it holds. The worker that runs the batch calls it, so that many batches
 * are read at once. Each attempt reads again, into its own worker's arrays.
 */
public interface Loader {
    /** Reads all of a batch, or throws {@link BadItem}. */
    Loaded load(Plan plan, Batch batch, Workspace workspace);

    /** Returns the items, if a back end that generates bytecode may read them itself. */
    ItemAccess.@Nullable Items items();

    /** Says that an item cannot be read. Those before it can. */
    final class BadItem extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public final int row;

        public BadItem(int row, RuntimeException cause) {
            super(null, cause, false, false);
            this.row = row;
        }
    }

    /** What a worker lends. */
    interface Workspace {
        /** Returns an array of at least this length, with any content. It is the caller's until the next batch. */
        Object array(int slot, Element element, int length);

        /** Runs a plan that cannot fail on the JVM, on this thread. */
        Result run(Plan plan, Batch batch);
    }

    /** A batch that has been read. */
    interface Loaded {
        /** Returns the batch with its columns and its tables. */
        Batch batch();

        /** Returns what Java threw for a row, given the exception that the plan's checks made. */
        default Throwable cause(int row, Throwable found) {
            return found;
        }
    }
}
