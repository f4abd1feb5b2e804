package io.gpuflux.internal.stream;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Loader;
import java.util.List;

/** The columns that workers read from the items of a batch. Upstream's thread then only stores a reference to each. */
public interface ItemSource {
    List<ItemColumn> columns();

    /** Returns the elements of a plan's inputs. A plan needs one, so with no column there is one that nothing reads. */
    List<Element> elements();

    /** Returns the source of other columns, which a new live value may need. */
    ItemSource over(List<ItemColumn> others);

    /** Returns the loader of a batch whose rows are the first of these items. */
    Loader loader(Object[] items);
}
