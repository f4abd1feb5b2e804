package io.gpuflux.internal.io;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.Members;
import io.gpuflux.scheduler.internal.plan.ItemAccess;
import io.gpuflux.scheduler.internal.support.LruCache;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The generated code that reads some columns of items. Any thread may use it. */
final class ItemReader {
    /** The JIT neither compiles a longer method well nor inlines all that it calls. */
    private static final int COLUMNS_IN_A_LOOP = 32;

    /** So few items stay in the cache from one loop to the next. */
    private static final int ROWS_IN_A_CALL = 256;

    private static final int READERS_PER_CLASS = 64;

    /** A pipeline that is assembled for each request finds the loops that the JIT has compiled already. */
    private static final ClassValue<LruCache<List<ItemColumn>, ItemReader>> CACHE = new ClassValue<>() {
        @Override
        protected LruCache<List<ItemColumn>, ItemReader> computeValue(Class<?> type) {
            return new LruCache<>(READERS_PER_CLASS);
        }
    };

    /** What the generated classes implement. */
    interface ColumnLoop {
        void read(Object[] items, int from, int to, Object[] columns, ItemLoad load);
    }

    /** Null if a back end cannot read the items itself. */
    final @Nullable ItemAccess access;

    private final List<ItemColumn> columns;

    @GuardedBy("this")
    private @Nullable List<ColumnLoop> loops;

    private ItemReader(List<ItemColumn> columns) {
        this.columns = columns;
        access = PathAccess.of(columns);
    }

    /** A reader is cached with the class that is unloaded first of all those that it holds, if there is such a class. */
    static ItemReader of(List<ItemColumn> columns) {
        List<Class<?>> held = Stream.concat(columns.stream().flatMap(ItemColumn::classes), Stream.of(ItemReader.class))
                .distinct()
                .toList();
        return held.stream()
                .filter(owner -> held.stream().allMatch(other -> Members.outlives(other, owner)))
                .findFirst()
                .map(owner -> CACHE.get(owner).get(columns, ItemReader::new))
                .orElseGet(() -> new ItemReader(columns));
    }

    void read(Object[] items, int rows, Object[] arrays, ItemLoad load) {
        List<ColumnLoop> all = loops();
        for (int from = 0; from < rows; from += ROWS_IN_A_CALL) {
            for (ColumnLoop loop : all) {
                loop.read(items, from, Math.min(rows, from + ROWS_IN_A_CALL), arrays, load);
            }
        }
    }

    private synchronized List<ColumnLoop> loops() {
        if (loops == null) {
            List<ColumnLoop> written = new ArrayList<>();
            for (int first = 0; first < columns.size(); first += COLUMNS_IN_A_LOOP) {
                written.add(
                        ColumnLoopWriter.write(columns, first, Math.min(columns.size(), first + COLUMNS_IN_A_LOOP)));
            }
            loops = written;
        }
        return loops;
    }
}
